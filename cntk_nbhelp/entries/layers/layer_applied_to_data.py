from typing import Any, Dict, Optional

from cntk_nbhelp.facts.mixups import ranked, swap_with_fitting
from cntk_nbhelp.ruleapi import ErrorContext, Finding, edits, live, ref


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a new layer that is called on an array, a list of nodes, `None` or any other Python value."""
    layer, passed = ctx.argument("self"), ctx.argument("args[0]")
    if not layer or not passed or not layer.code or not passed.code or not live.is_cntk(layer.value, "Function"):
        return None
    if not layer.value.placeholders or not ctx.is_applying:
        return None
    data, value = passed.code, passed.value
    slots: Dict[str, Any] = {"layer": layer.code, "data": data, "description": live.describe(value)}
    if type(value) in (list, tuple) and value and all(live.as_variable(item) is not None for item in value):
        joined = edits.replace(data, f"{ref('cntk.splice')}(*{data.operand}, axis=0)")
        return ctx.finding("list", fixes=[ctx.fix("splice", joined)], **slots)
    if value is None:
        return ctx.finding("none", made=data.origin, **slots)
    if live.is_array(value):
        fix = ctx.fix("apply", layer=layer.code.operand, data=data, shape=value.shape[1:] or value.shape)
        return ctx.finding("array", at=data, fixes=[fix], **slots)
    swaps = (swap_with_fitting(name, lambda other: live.as_variable(other) is not None) for name in data.names())
    return ctx.finding(fixes=ranked(*swaps), **slots) if live.as_variable(value) is None else None
