from typing import Optional

from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, code, edits, live, ref

from ._axes import DEFAULT_AXIS, argument_label, compare_axes, inputs_under, without_stray_label
from ._steps import ENDS, RECURRENT_LAYERS, REDUCERS, operand_needing_steps, operation_label, stacked_layers


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an operation on sequences that comes after `Fold`, `sequence.last` or the like."""
    operand = operand_needing_steps(ctx)
    if operand is None:
        return _in_stack(ctx)
    source = next(filter(live.has_sequence_axis, inputs_under(operand.value)), None)
    if source is None:
        return None
    name, shape = argument_label(ctx, operand), operand.value.shape
    maker = operand.code and operand.code.origin.function.origin
    reducer = maker if maker and maker.target in REDUCERS else None
    finding = ctx.finding(
        at=reducer,
        fixes=[_without_fold(ctx, reducer) or ctx.fix("pass_earlier")],
        comparisons=compare_axes((name, None, shape), ("needed", DEFAULT_AXIS, shape)),
        operation=operation_label(ctx),
        operand=name,
        source=source,
        reducer=_label(reducer) if reducer else ctx.say("some_reducer"),
    )
    return without_stray_label(finding)


def _in_stack(ctx: ErrorContext) -> Optional[Finding]:
    """Report two items of one `Sequential`, between which nothing has a name."""
    call = ctx.failing_call()
    items = stacked_layers(call) or stacked_layers(call and call.function.origin)
    reducer = next((item for item in items if item.origin.target in REDUCERS), None)
    after = items[items.index(reducer) + 1 :] if reducer else []
    later = next((item for item in after if item.origin.target in (*RECURRENT_LAYERS, *ENDS)), None)
    if reducer is None or later is None:
        return _repeated(ctx, call) if call else None
    fix = _without_fold(ctx, reducer.origin) or ctx.fix("remove", edits.remove_item(reducer), reducer=reducer)
    return ctx.finding("stacked", at=reducer, fixes=[fix], operation=_label(later), reducer=_label(reducer))


def _repeated(ctx: ErrorContext, call: Expr) -> Optional[Finding]:
    """Report a `Fold` that `For` stacks on itself."""
    stacks = (
        each
        for each in call.function.calls_behind("cntk.layers.For")
        if len(ctx.items_of(each["what_range"] or each) or ()) > 1
    )
    fold = next((fold for stack in stacks for fold in stack.calls_behind("cntk.layers.Fold")), None)
    if fold is None:
        return None
    operation = ctx.say("next_round")
    return ctx.finding("stacked", at=fold, fixes=[_without_fold(ctx, fold)], operation=operation, reducer=_label(fold))


def _label(layer: Expr) -> str:
    return code(layer.origin.target.rpartition(".")[2])


def _without_fold(ctx: ErrorContext, reducer: Optional[Expr]) -> Optional[FixDraft]:
    if reducer is None or not reducer.is_call_of("cntk.layers.Fold"):
        return None
    return ctx.fix("keep_steps", edits.replace(reducer.function, ref("cntk.layers.Recurrence")))
