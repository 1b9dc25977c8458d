from typing import Iterator

from cntk_nbhelp.ruleapi import CellContext, Finding, edits, ref, roles

from ._nan import are_weights_nan, arrays_fed, is_any_result_nan, is_loss_nan, with_new_weights
from ._weights import numpy

TRIGGER_NAMES = roles.TRAINING

# These functions and methods of NumPy and pandas show that the notebook reckons with missing values.
_HANDLING = ("isnan", "isfinite", "nan_to_num", "isnull", "fillna", "dropna", "isna", "notna", "nanmean", "nanmedian")


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report each array with NaN or infinity that was fed to a training which ended in NaN."""
    spoilt = _what_is_nan(ctx)
    if not spoilt:
        return
    for holder, array in arrays_fed(ctx, *roles.TRAINING):
        bad = ~numpy().isfinite(array)
        if not bad.any():
            continue
        outermost = holder
        while outermost.enclosing_loop and outermost.enclosing_loop != outermost:
            outermost = outermost.enclosing_loop
        fill = edits.insert_before(outermost, f"{holder.text}[~{ref('numpy.isfinite')}({holder.text})] = 0")
        yield ctx.finding(
            at=holder.binding.target if holder.binding else holder,
            fixes=[with_new_weights(ctx.fix("fill", fill, data=holder), ctx), ctx.fix("drop")],
            spoilt=spoilt,
            data=holder,
            kind="NaN" if numpy().isnan(array).any() else "infinity",
            count=int(bad.sum()),
            first=", ".join(map(str, numpy().unravel_index(bad.argmax(), bad.shape))),
        )


def _what_is_nan(ctx: CellContext) -> str:
    if are_weights_nan(ctx):
        return ctx.say("weights")
    if is_loss_nan(ctx):
        return ctx.say("loss")
    return ctx.say("results") if is_any_result_nan(ctx) and not any(ctx.calls_spelled(*_HANDLING)) else ""
