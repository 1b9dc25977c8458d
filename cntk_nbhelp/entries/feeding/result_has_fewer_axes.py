from typing import Optional

from cntk_nbhelp.facts.upgrading import without_extra_index
from cntk_nbhelp.ruleapi import ErrorContext, Finding, counted, edits, live

from ._results import used_result


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a result of `eval` that is indexed as if it had the sequence axis that the betas always gave it."""
    result = used_result(ctx, "cntk.Function.eval")
    if result and live.has_sequence_axis(result.owner):
        return None
    if result is None or not live.is_array(result.use.value) or (ctx.failing and ctx.failing.is_call):
        return _read_in_steps(ctx)
    shape = result.use.value.shape
    indices = ctx.failing.index.items if ctx.failing and ctx.failing.index else []
    fixes = []
    if shape and len(indices) == len(shape) + 1:
        # The betas took the rows of an array for the steps of one sequence, or for sequences of one step each.
        first, second = indices[:2]
        is_one_sequence = first.text == "0" and second.text != "0"
        if is_one_sequence:
            fixes.append(ctx.fix("without_first", edits.remove_item(first)))
        if second.text in ("0", "-1") or (second.text == ":" and not is_one_sequence):
            fixes.append(ctx.fix("without_step", edits.remove_item(second)))
    axes = counted(len(shape), "axis", "axes")
    return ctx.finding(at=result.use, fixes=fixes, result=result.use, axes=axes, shape=shape, call=result.call.function)


def _read_in_steps(ctx: ErrorContext) -> Optional[Finding]:
    """Return the finding for an extra index, as in `z.eval(...)[0][0][1]`, or an `axis` that is too high.

    The result is also followed through loops and functions.
    """
    found = without_extra_index(ctx, ctx.failing) if ctx.failing and ctx.mentions("eval") else None
    if found is None:
        return None
    call, changes = found
    if not changes or live.has_sequence_axis(ctx.value(call.receiver)):
        return None
    return ctx.finding("in_steps", fixes=[ctx.fix("without_axis", changes)], call=call.function)
