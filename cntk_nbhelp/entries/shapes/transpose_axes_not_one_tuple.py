from typing import Optional

from cntk_nbhelp.ruleapi import SAFE, ErrorContext, Finding, edits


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
    operand = call.positional[0]
    is_node = operand.is_cntk("Variable") or operand.is_cntk("Function")
    if is_node and len(getattr(operand.value, "shape", ())) != len(axes):
        return None
    edit = edits.enclose(axes[0], axes[-1], "()")
    # Without the operand's rank, one of the axes may be another library's batch axis.
    fix = ctx.fix("tuple", edit, safety=SAFE) if is_node else ctx.fix("tuple", edit)
    return ctx.finding(at=call, fixes=[fix], count=len(axes))
