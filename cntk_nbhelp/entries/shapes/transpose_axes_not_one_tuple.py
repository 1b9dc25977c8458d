from typing import Optional

from cntk_nbhelp.ruleapi import REVIEW, SAFE, ErrorContext, Finding, edits, live


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a permutation that `transpose` is given axis by axis."""
    call = ctx.failing_call("cntk.transpose")
    if call is None:
        return None
    axes = call.positional[1:]
    if len(axes) < 3 or not all(axis.is_a(int) for axis in axes):
        return None
    if sorted(axis.value for axis in axes) != list(range(len(axes))):
        return None
    operand = live.as_variable(call.positional[0].value)
    if operand is not None and len(operand.shape) != len(axes):
        return None
    # Without the operand's rank, one of the axes may be another library's batch axis.
    fix = ctx.fix("tuple", edits.enclose(axes[0], axes[-1], "()"), safety=REVIEW if operand is None else SAFE)
    return ctx.finding(at=call, fixes=[fix], count=len(axes))
