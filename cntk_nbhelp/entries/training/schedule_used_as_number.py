from typing import Optional

from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, edits, live, roles


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report arithmetic on a schedule, as in `lr * 0.5` or `lr *= 0.5`."""
    failed = ctx.failing
    sides = failed.operands if failed else []
    schedules = [side for side in sides if live.type_name(side.value).endswith("_parameter_schedule")]
    if failed is None or len(sides) != 2 or len(schedules) != 1:
        return None
    schedule = schedules[0]
    return ctx.finding(at=schedule, fixes=[_recompute(failed, schedule, ctx)], schedule=schedule)


def _recompute(failed: Expr, schedule: Expr, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix that makes a schedule of the result. One of several rates has no single value to compute with."""
    made = schedule.origin
    rate = (made["lr"] or made["schedule"]) if made.is_call_of(*roles.RATE_SCHEDULES) else None
    if not (rate and live.is_number(rate.value) and made.contains(rate)):
        return None
    if made.enclosing_function not in (None, failed.enclosing_function):
        return None
    left, right = (f"{side.operand}[0]" if side == schedule else side.operand for side in failed.operands)
    text = made.text_with({rate: f"{left} {failed.operator.rstrip('=')} {right}"})
    if failed.operator.endswith("="):
        text = f"{failed.operands[0].text} = {text}"
    return ctx.fix("recompute", edits.replace(failed, text))
