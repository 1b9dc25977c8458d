from typing import Any, Iterator, Optional, Sequence

from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, code, edits, live, ref

from ._access import SAVE, access_of


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the operation that ONNX lacks, and the model's outputs that do without it."""
    access, kind = access_of(ctx, SAVE), ctx.captures.get("operation", "")
    operation = _first_operation(access.owner, kind) if access and kind else None
    if access is None or operation is None:
        return None
    origin = ctx.origin_of(operation.outputs[0])
    return ctx.finding(
        fixes=_export_parts(access.receiver, access.owner.outputs, kind, ctx) if access.receiver else [],
        excerpts=[origin.excerpt(ctx.say("not_in_onnx"))] if origin else [],
        kind=code(kind),
        model=access.owner_label,
        origin=origin,
    )


def _export_parts(model: Expr, outputs: Sequence[Any], kind: str, ctx: ErrorContext) -> Iterator[FixDraft]:
    """Yield fixes for the likeliest predictions: those with a value for each sample, and with the fewest inputs."""
    clean = [
        index for index, output in enumerate(outputs) if output.dynamic_axes and _first_operation(output, kind) is None
    ]
    for index in sorted(clean, key=lambda index: _input_count(outputs[index]))[:2]:
        change = edits.replace(model, f"{ref('cntk.combine')}([{model.operand}.outputs[{index}]])")
        yield ctx.fix("one_output", change, output=code(outputs[index].name or index))


def _first_operation(node: Any, kind: str) -> Optional[Any]:
    return next((found for found in live.operations(node, into_blocks=True) if found.op_name == kind), None)


def _input_count(output: Any) -> int:
    return len({each.uid for operation in live.operations(output) for each in operation.inputs if each.is_input})
