from typing import Any, List, Optional, Tuple

from cntk_nbhelp.facts.inputs import declared_shape, is_input
from cntk_nbhelp.facts.layer_table import FailedLayer, application_of, failed_layer
from cntk_nbhelp.facts.layers import output_layer
from cntk_nbhelp.facts.mixups import Choice, likely_choices, own_choice, ranked, size_mixups
from cntk_nbhelp.facts.operands import value_label
from cntk_nbhelp.facts.sizes import sample_shapes
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, code, edits, live, ref

Explanation = Tuple[str, List[FixDraft]]  # It has a sentence on why the weights have their size, and the fixes.


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a layer whose weights were sized by an earlier input, a fixed table or a model that was loaded."""
    failed, use = failed_layer(ctx), ctx.failing
    if failed is None or use is None or not failed.layer.block.is_block:
        return None
    operation, shapes = failed.misfit.operation, failed.misfit.shapes
    is_dense = operation.op_name == "Times"
    if is_dense:
        sized_for, given = shapes[1][: -live.settings(operation)["outputRank"]], failed.given
    elif operation.op_name == "Convolution" and len(shapes[0]) == len(shapes[1]) + 1:
        sized_for, given = (shapes[0][0 if live.settings(operation)["transpose"] else 1],), shapes[1][:1]
    else:
        return None
    if live.INFERRED in sized_for or sized_for == given:
        return None
    call, operand = failed.layer.call, value_label(ctx, failed.operand, failed.operand_code)
    cloned = use.receiver if use.is_method_call("clone") else None
    if cloned or call is None:
        reason, fixes = _pretrained(failed, operand, use, ctx)
    elif call["weights"]:
        reason, fixes = ctx.say("table"), [ctx.fix("classes", operand=operand)]
    else:
        reason, fixes = _shared(call, use, ctx)
    if is_dense and len(given) == len(sized_for) == 1 and failed.takes_operand:
        fixes = ranked(*map(own_choice, fixes), *_size_mixups(failed, sized_for[0], ctx))
    name, holder = failed.layer.label, cloned or use.function
    if use.is_call and not holder.is_call:
        name = code(holder.text) if holder.origin == call else f"{name} in {code(holder.text)}"
    now = given if is_dense else given[0]
    return ctx.finding(
        fixes=fixes,
        comparisons=[live.compare_shapes("The layer's input", ("its weights take", sized_for), ("given", given))],
        tables=[failed.table],
        layer=name,
        before=ctx.say("shape", shape=sized_for) if is_dense else ctx.say("channels", count=sized_for[0]),
        now=ctx.say("given" if failed.takes_operand else "leads_to", operand=operand, size=now),
        reason=reason,
        call=call,
    )


def _size_mixups(failed: FailedLayer, wanted: int, ctx: ErrorContext) -> List[Choice]:
    """Return the fixes for an operand that was given the wrong one of the user's sizes."""
    last = output_layer(ctx, failed.operand, failed.operand_code)
    size: Optional[Expr] = None
    if last:
        size = last.size
    elif is_input(failed.operand):
        size = declared_shape(ctx, failed.operand)
    replaced = [declared_shape(ctx, old) for old, _ in application_of(ctx)[1] if is_input(old)]
    return likely_choices(size_mixups(size, wanted, next(iter(replaced), None)))


def _pretrained(failed: FailedLayer, operand: str, use: Expr, ctx: ErrorContext) -> Explanation:
    """Return the reason and the fixes for a layer that is part of a loaded or cloned model."""
    original = live.shape_of(_original_input(use, ctx))
    shape, written = live.shape_of(failed.operand) or (), failed.operand_code
    reason = ctx.say("pretrained", original=original, operand=operand, shape=shape)
    resize = ctx.fix("resize" if original is None else "declare", operand=operand, original=original)
    source = _input_behind(failed.operand)
    declared = declared_shape(ctx, source) if source is not None else None
    if original and declared and shape not in sample_shapes(ctx, source):
        resize = ctx.fix("redeclare", edits.set_size(declared, original), operand=source, original=original)
    if original and source is None:
        resize = _made_to_fit(failed, original, use, ctx) or ctx.fix("resize", operand=operand)
    is_gray = len(shape) == 3 and shape[0] == 1
    if original and original[0] == 3 and is_gray and written and failed.takes_operand:
        thrice = f"{ref('cntk.splice')}({', '.join([written.text] * 3)}, axis=0)"
        repeat = ctx.fix("repeat", edits.replace(written, thrice))
        return reason, [repeat, resize] if source is not None or not resize.changes else [resize, repeat]
    return reason, [resize, ctx.fix("new_head")]


def _input_behind(operand: Any) -> Any:
    """Return the input that an operand is, or that it only scales or shifts."""
    is_scaled = live.is_cntk(operand, "Function") and len(operand.arguments) == 1 and not operand.parameters
    source = operand.arguments[0] if is_scaled and operand.arguments[0].shape == live.shape_of(operand) else operand
    return source if is_input(source) else None


def _made_to_fit(failed: FailedLayer, original: live.Shape, use: Expr, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix for a computed operand's last layer, or for the input that it replaces if the data says so."""
    shape, replaced = live.shape_of(failed.operand) or (), _original_input(use, ctx)
    declared, data_shapes = declared_shape(ctx, replaced), sample_shapes(ctx, replaced)
    if declared and shape in data_shapes and original not in data_shapes:
        return ctx.fix("redeclare", edits.set_size(declared, shape), operand=replaced, original=shape)
    layer = output_layer(ctx, failed.operand, failed.operand_code)
    if not (layer and layer.last_size) or shape[1:] != original[1:]:
        return None
    return ctx.fix("units", edits.set_value(layer.last_size, str(original[0])), layer=layer.label, count=original[0])


def _original_input(use: Expr, ctx: ErrorContext) -> Any:
    """Return the input that is being replaced, or that the clone which is being applied has replaced."""
    _, pairs = application_of(ctx)
    replaced, made = [old for old, _ in pairs[:1]], use.function.origin
    substitutions = made["substitutions"] if made.is_call_of("cntk.Function.clone") else None
    if substitutions:
        replaced += [key.value for key, _ in substitutions.origin.pairs[:1]]
    return next(filter(is_input, map(live.as_variable, replaced)), None)


def _shared(call: Expr, use: Expr, ctx: ErrorContext) -> Explanation:
    """Return the reason and the fixes for a layer that was applied before: elsewhere, in a loop or an earlier run."""
    applied, advice = use.function, ctx.fix("separate", call=call)
    if not applied.is_name and not applied.is_attribute:
        return ctx.say("shared", detail=None), [advice]
    alike = (each for each in ctx.calls_spelled(applied.spelling) if each.function.text == applied.text)
    earlier = [each for each in alike if each.position < use.position]
    if not earlier and not use.enclosing_loop:
        return ctx.say("shared", detail=ctx.say("failed_run")), [ctx.fix("rerun", cell=call.cell.where), advice]
    reason = ctx.say("shared", detail=ctx.say("first_use", first=earlier[-1]) if earlier else ctx.say("loop"))
    maker = next((step for step in applied.trail if step.is_call), call)
    can_copy = maker.enclosing_function in (None, use.enclosing_function) and "\n" not in maker.text
    return reason, [ctx.fix("separate", edits.replace(applied, maker.text)) if can_copy else advice]
