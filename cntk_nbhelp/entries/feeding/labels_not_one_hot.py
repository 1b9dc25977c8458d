from typing import Any, Optional

from cntk_nbhelp.facts.fed_data import ONE_HOT
from cntk_nbhelp.facts.mixups import other_object, own_choice, ranked
from cntk_nbhelp.ruleapi import ErrorContext, Finding, handovers, live

from ._conversions import conversion_fixes, find_misfit
from ._describing import shape_finding

MAX_ROWS = 1000


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report one class number or name for each sample, where the input takes one-hot rows."""
    misfit = find_misfit(ctx, ONE_HOT)
    if misfit is None:
        return None
    classes, count = list(misfit.classes), len(misfit.classes)
    if classes == list(range(count)):
        variant = ""
    elif classes == list(range(1, count + 1)):
        variant = "from_one"
    else:
        variant = "names" if type(classes[0]) is str else "other_numbers"
    fixes, needed = conversion_fixes(ctx, misfit.item), (misfit.shape[0], count)
    steps = handovers.route(misfit.item.data_code) if misfit.item.data_code else []
    members = [step.value for step in steps if step.owner and live.is_array(step.value)]
    encoded = (
        other_object(steps[0], lambda rows: any(_encodes(rows, ids, count) for ids in members)) if members else None
    )
    fixes = ranked(encoded, *map(own_choice, fixes))
    return shape_finding(ctx, misfit.item, variant, fixes, count=count, last=count - 1, needed=needed)


def _encodes(rows: Any, ids: Any, count: int) -> bool:
    """Return whether an array is the one-hot form of these class numbers."""
    is_alike = live.is_array(rows) and rows.shape == (ids.size, count) and rows.dtype.kind in "fiu"
    return is_alike and rows[:MAX_ROWS].argmax(axis=1).tolist() == ids.flat[:MAX_ROWS].tolist()
