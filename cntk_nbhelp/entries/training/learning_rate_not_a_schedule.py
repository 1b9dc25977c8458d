from typing import Optional

from cntk_nbhelp.ruleapi import ErrorContext, Finding, edits, live, ref

_RESET = "cntk.Learner.reset_learning_rate"


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a plain number that is passed to `reset_learning_rate`, and mend the other such calls too."""
    rate = ctx.argument("learning_rate")
    if not (rate and rate.code and ctx.failed_in(_RESET)):
        return None
    schedule, given = ref("cntk.learning_parameter_schedule"), rate.code
    needs_float = live.is_number(rate.value) and not live.is_a(rate.value, int, float)
    change = edits.replace(given, f"{schedule}(float({given.text}))") if needs_float else edits.wrap(given, schedule)
    others = (call["learning_rate"] for call in ctx.calls(_RESET))
    also = [edits.wrap(other, schedule) for other in others if other and other != given and type(other.value) is float]
    can_wrap = live.is_number(rate.value) or type(rate.value) is list
    fixes = [ctx.fix("wrap", change, also, given=given)] if can_wrap else []
    return ctx.finding(at=given, fixes=fixes, given=given, description=live.describe_setting(rate.value))
