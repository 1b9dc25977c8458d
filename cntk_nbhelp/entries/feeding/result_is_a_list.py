from typing import Optional

from cntk_nbhelp.ruleapi import UNKNOWN, ErrorContext, Finding, edits, live, ref

from ._results import used_result

MAX_SHOWN = 3


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the result of a sequence model, a list of arrays, that is used as one array."""
    result = used_result(ctx, "cntk.Function.eval")
    if result is None:
        return None
    use, arrays, blames_list = result.use, result.use.value, "list" in ctx.message
    shapes = [array.shape for array in arrays] if type(arrays) is list and all(map(live.is_array, arrays)) else []
    if not shapes and not (arrays is UNKNOWN and live.has_sequence_axis(result.owner) and blames_list):
        return None
    fixes = [ctx.fix("each", result=use), ctx.fix("last")]
    if len(set(shapes)) == 1:
        if not blames_list:
            return None  # NumPy takes such a list as one array, so the fault is another.
        fixes.insert(0, ctx.fix("stack", edits.wrap(use, ref("numpy.stack"))))
    count = f"{len(shapes):,}"
    first = shapes[:MAX_SHOWN] if len(shapes) > 1 else None
    return ctx.finding(at=use, fixes=fixes, result=use, model=result.call.receiver, count=count, shapes=first)
