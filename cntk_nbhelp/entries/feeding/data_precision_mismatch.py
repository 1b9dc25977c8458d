from typing import Any, Optional

from cntk_nbhelp.facts.feed import inputs_fed
from cntk_nbhelp.ruleapi import ErrorContext, Finding, edits, live, ref

from ._describing import data_finding, data_label


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report data that is float64 for a float32 input, or the other way round."""
    wrong = [item for item in inputs_fed(ctx) if _precision(item.data) not in ("", live.dtype_text(item.variable))]
    if not wrong:
        return None
    casts = [
        edits.suffix(item.data_code, f".astype({ref('numpy.' + live.dtype_text(item.variable))})")
        for item in wrong
        if item.data_code and not live.is_cntk(item.data)
    ]
    item, wanted = wrong[0], live.dtype_text(wrong[0].variable)
    fixes = [ctx.fix("cast", casts, data=data_label(ctx, item), wanted=wanted)] if casts else []
    return data_finding(ctx, item, fixes=fixes, given=_precision(item.data), wanted=wanted)


def _precision(data: Any) -> str:
    """Return the name of the data's dtype, or nothing if it has none."""
    if live.is_cntk(data, "MinibatchData"):
        data = data.data
    is_typed = live.is_array(data) or live.is_sparse_matrix(data) or live.is_cntk(data, "Value")
    return live.dtype_text(data) if is_typed else ""
