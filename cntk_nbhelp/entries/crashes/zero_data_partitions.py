from typing import Optional

from cntk_nbhelp.ruleapi import CrashContext, Finding, edits

_FETCH = "cntk.io.MinibatchSource.next_minibatch"
_COUNT = "num_data_partitions"


def on_crash(ctx: CrashContext) -> Optional[Finding]:
    """Report a reader that divided by its number of partitions."""
    if not ctx.divided_by_zero or not ctx.failed_in(_FETCH):
        return None
    call = ctx.failing_call(_FETCH)
    count, index = (call[_COUNT], call["partition_index"]) if call else (None, None)
    if count is None:  # The arguments cannot be followed.
        if (call is None or call.starred()) and _is_set_indirectly(ctx):
            return ctx.finding()
        return ctx.finding("suspected") if ctx.failing and any(each.starred() for each in ctx.failing.calls()) else None
    if index and type(index.value) is int and index.value > 0:
        return ctx.finding("swapped", at=count, fixes=[ctx.fix("swap", edits.swap(count, index))], index=index.value)
    origin = count.origin
    place = count if origin.is_reference else origin
    fix = ctx.fix("at_least_one", edits.replace(place, "1" if place.is_literal else f"max(1, {place.text})"))
    return ctx.finding("zero", at=count, fixes=[fix], count=count, origin=origin if origin != count else None)


def _is_set_indirectly(ctx: CrashContext) -> bool:
    """Return whether the number is a key, or a keyword of a call that may pass it on, such as `dict` or `partial`."""
    parts = (part for cell in ctx.cells_with(_COUNT) for part in cell.parts if not part.is_call_of(_FETCH))
    return any(_COUNT in part.keywords or (part.is_literal and part.value == _COUNT) for part in parts)
