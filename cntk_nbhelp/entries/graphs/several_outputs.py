from typing import List, Optional

from cntk_nbhelp.ruleapi import Argument, ErrorContext, Expr, Finding, TextEdit, edits, live, ref, roles, uses


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a function with several outputs that stands where one tensor belongs."""
    failed = ctx.failing
    if failed is None or failed.is_subscript:
        return None
    acted_on = [Argument("", part.value, part) for part in (failed.owner, *failed.operands[:1]) if part]
    given = [*ctx.arguments, *acted_on]
    if failed.is_call_of("cntk.Trainer"):
        given = _criterion_parts(failed)  # A trainer's model may have several outputs.
    for parameter, function, written in given:
        if not (written and live.is_cntk(function, "Function")) or len(function.outputs) < 2:
            continue
        if failed.is_call and written in (failed.function, failed.receiver):
            continue
        # A layer that was never applied has no outputs to choose from, and indexing it can hang CNTK.
        if written.origin.is_call_of(*roles.LAYERS, *roles.RECURRENCES):
            if parameter.endswith(("dim", "shape", "size", "num_filters")):
                fix = ctx.fix("number", parameter=parameter)
                return ctx.finding(
                    "size", at=written, fixes=[fix], layer=written, function=failed.function, parameter=parameter
                )
            return ctx.finding("layer", at=written, fixes=[ctx.fix("recurrence", layer=written)], layer=written)
        if parameter == "loss" and _are_losses(written):
            fix = ctx.fix("add", _summed(written))
            return ctx.finding("losses", at=written, fixes=[fix], given=written, count=len(function.outputs))
        outputs = [
            f"{ctx.label(each, f'output {at}')} of shape {live.shape_text(each.shape)}"
            for at, each in enumerate(function.outputs)
        ]
        whole = failed if failed.is_attribute and failed.spelling == "output" else written
        fixes = [
            ctx.fix("use", edits.replace(whole, f"{written.operand}[{at}]"), output=output)
            for at, output in enumerate(outputs)
        ]
        return ctx.finding(at=written, fixes=fixes, given=written, count=len(outputs), outputs=outputs)
    return None


def _criterion_parts(trainer: Expr) -> List[Argument]:
    """Return the loss and the metric, where they are written as a pair."""
    criterion = trainer["criterion"]
    parts = criterion.origin.items if criterion else []
    return [Argument(name, part.value, part) for name, part in zip(("loss", "metric"), parts)]


def _are_losses(combined: Expr) -> bool:
    """Return whether each output is one number that can be trained on."""
    outputs = combined.value.outputs
    return all(live.element_count(each.shape) == 1 and not live.is_only_error_rate(each) for each in outputs)


def _summed(combined: Expr) -> TextEdit:
    """Return the edit that adds the losses: where they are combined, unless something else uses them side by side."""
    made = uses.unshared_definition(combined)
    listed = made.positional[0] if made.is_call_of("cntk.combine") and len(made.positional) == 1 else None
    if listed and not made.keywords and (listed.items or listed.is_a(list, tuple)):
        return edits.replace(made, f"{ref('cntk.plus')}(*{listed.operand})")
    return edits.replace(combined, f"{ref('cntk.plus')}(*{combined.operand}.outputs)")
