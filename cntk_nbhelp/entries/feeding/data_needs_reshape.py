from typing import Optional

from cntk_nbhelp.facts.fed_data import RESHAPE
from cntk_nbhelp.ruleapi import ErrorContext, Finding, live

from ._conversions import conversion_fixes, find_misfit
from ._describing import shape_finding


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report data that has the right values for its input, in another shape."""
    misfit = find_misfit(ctx, RESHAPE)
    if misfit is None:
        return None
    sample = misfit.item.variable.shape
    has_channels = len(sample) == 3 and sample[0] > 1 and len(misfit.shape) < 3
    fixes = conversion_fixes(ctx, misfit.item, shape=str((-1, *sample)))
    problem = ctx.say(_problem(misfit.shape, sample))
    return shape_finding(ctx, misfit.item, "channels" if has_channels else "", fixes, problem=problem)


def _problem(shape: live.Shape, sample: live.Shape) -> str:
    """Return the key of the phrase that says how the data's shape differs from a batch of samples."""
    if len(shape) < 2:
        return "flat" if shape else "number"
    if len(sample) == 3 and sample[0] == 1 and shape[-2:] == sample[1:]:
        return "no_channel"
    if len(shape) > len(sample) + 1:
        return "extra_axis" if 1 in shape and shape[-len(sample) :] == sample else "not_flat"
    return "flat_rows" if len(shape) == 2 and len(sample) > 1 else "other_axes"
