import math
from typing import Any, Optional

from cntk_nbhelp.ruleapi import ErrorContext, Finding, edits, live, ref

from ._numbers import as_plain_int


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the option that CNTK's message names, or a second deserializer that was taken for one."""
    option = ctx.captures.get("option", "").strip("_")
    passed = ctx.argument("frame_mode" if option == "is_frame_mode_enabled" else option)
    if passed is None or passed.code is None or ctx.failing is None:
        return None
    value, given, positional = passed.value, passed.code, ctx.failing.positional
    if live.is_cntk(value, "Dictionary") and len(positional) > 1:
        fixes = [ctx.fix("enclose", edits.enclose(positional[0], given, "[]"))] if len(positional) == 2 else []
        return ctx.finding("deserializers", at=given, fixes=fixes, given=given)
    variant, fix = "", as_plain_int(value, given)
    if passed.name == "frame_mode":
        variant = "flag"
        fix = ctx.fix("bool", edits.wrap(given, "bool")) if type(value) is int else None
    elif passed.name in ("max_samples", "max_sweeps") and _means_no_limit(value):
        fix = ctx.fix("no_limit", edits.replace(given, ref("cntk.io.INFINITELY_REPEAT")))
    description = live.describe_setting(value)
    return ctx.finding(variant, at=given, fixes=[fix], option=passed.name, given=given, description=description)


def _means_no_limit(value: Any) -> bool:
    return value is None or (live.is_number(value) and not 0 <= value < math.inf)
