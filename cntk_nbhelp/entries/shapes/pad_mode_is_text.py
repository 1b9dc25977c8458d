from typing import Optional

from cntk_nbhelp.ruleapi import SAFE, ErrorContext, Finding, edits, ref

_CONSTANTS = {"constant": "CONSTANT_PAD", "reflect": "REFLECT_PAD", "symmetric": "SYMMETRIC_PAD"}


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a mode that is written as a string."""
    call = ctx.failing_call("cntk.pad")
    mode = call and call["mode"]
    constant = _CONSTANTS.get(mode.value) if mode and mode.is_a(str) else None
    if mode is None or constant is None:
        return None
    change = edits.replace(mode, ref(f"cntk.ops.{constant}")) if mode.is_literal else None
    fix = ctx.fix("constant", change, safety=SAFE)
    return ctx.finding(at=mode, fixes=[fix], mode=mode, constant=constant)
