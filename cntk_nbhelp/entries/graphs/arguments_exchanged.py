from typing import Any, Optional

from cntk_nbhelp.facts.mixups import swap_with_fitting
from cntk_nbhelp.ruleapi import UNKNOWN, ErrorContext, Finding, code, live


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an object that cannot do what is asked of it, while one that was handed over beside it can."""
    failed = ctx.failing
    if failed is None or not (failed.is_attribute or "not callable" in ctx.message):
        return None
    use = failed.owner if failed.is_attribute else failed.function
    value = ctx.value(use)

    def fits(other: Any) -> bool:
        # An array's method on a node is another mistake, even with an array beside it.
        if not (live.is_cntk(other) or live.is_cntk(value)) or live.is_any_array(other):
            return False
        if failed.is_attribute:
            members = (name for each in live.ancestry(type(other)) for name in live.class_attributes(each))
            return failed.spelling in members or live.read_attribute(other, failed.spelling) is not UNKNOWN
        return live.is_cntk(other, "Function") and bool(other.placeholders)

    swap = swap_with_fitting(use, fits) if value is not UNKNOWN else None
    if swap is None:
        return None
    lack = ctx.say("attribute", name=code(failed.spelling)) if failed.is_attribute else ctx.say("call")
    return ctx.finding(at=use, fixes=swap.fixes, use=use, description=live.describe(value), lack=lack)
