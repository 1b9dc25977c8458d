from typing import Optional

from cntk_nbhelp.facts.operands import value_label
from cntk_nbhelp.ruleapi import ErrorContext, Finding, live


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a Function that is called with more or fewer values than it has inputs, and name those."""
    function = ctx.argument("self")
    if not function or not live.is_cntk(function.value, "Function") or not function.code:
        return None
    wanted, given = list(function.value.arguments), len(ctx.arguments) - 1
    if given == len(wanted) or not ctx.is_applying:
        return None
    name, unfed = value_label(ctx, function.value, function.code), wanted[given:] or None
    return ctx.finding(function=name, wanted=len(wanted), given=given, inputs=wanted or None, unfed=unfed)
