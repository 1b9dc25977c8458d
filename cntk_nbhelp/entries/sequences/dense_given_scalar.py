from typing import Any, List, Optional

from cntk_nbhelp.facts.layer_table import application_of
from cntk_nbhelp.facts.operands import value_label
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, edits, live, ref

from ._reducing import pooled_over_steps


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a layer that is applied to a scalar, and the reduction that left no axis."""
    _, pairs = application_of(ctx)
    call = ctx.failing_call()
    if call is None or len(pairs) != 1 or live.shape_of(pairs[0][1]) != ():
        return None
    scalar, written = pairs[0][1], call.argument(0)
    slots: Any = {"layer": call.function, "operand": value_label(ctx, scalar, written)}
    vector = ctx.fix("vector", edits.wrap(written, ref("cntk.reshape"), "1") if written else None)
    # The axes were lost at the last operation that had any to begin with.
    step = next((each for each in live.operations(scalar) if any(given.shape for given in each.inputs)), None)
    reduction = ctx.creation_of(step.outputs[0]) if step and step.op_name == "ReduceElements" else None
    if not (step and reduction and reduction.target.startswith("cntk.reduce_")):
        return ctx.finding(at=written, fixes=[vector], **slots)
    shape = step.inputs[0].shape
    slots.update(at=reduction, reduction=reduction, shape=shape)
    by_axis = _by_axis(ctx, reduction, len(shape))
    if live.has_sequence_axis(scalar):
        return ctx.finding("steps", fixes=[pooled_over_steps(reduction) or ctx.fix("pool"), *by_axis], **slots)
    return ctx.finding("reduced", fixes=by_axis or [vector], **slots)


def _by_axis(ctx: ErrorContext, reduction: Expr, rank: int) -> List[FixDraft]:
    """Return the fixes that keep one axis: the channels of a feature map, or either axis of a matrix."""
    if reduction["axis"] or rank < 2:
        return []
    choices = {"columns": "0", "rows": "1"} if rank == 2 else {"channels": str(tuple(range(1, rank)))}
    return [ctx.fix(key, edits.set_argument(reduction, "axis", axis), axis=axis) for key, axis in choices.items()]
