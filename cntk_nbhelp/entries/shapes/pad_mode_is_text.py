"""`pad` is given NumPy's name for a mode."""

from typing import Optional

from cntk_nbhelp.ruleapi import SAFE, ErrorContext, Finding, edits, ref

CONSTANTS = {"constant": "CONSTANT_PAD", "reflect": "REFLECT_PAD", "symmetric": "SYMMETRIC_PAD"}


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a mode that is written as a string."""
    call = ctx.failing_call("cntk.pad")
    mode = None if call is None else call["mode"]
    if mode is None or not mode.is_literal:
        return None
    constant = CONSTANTS.get(mode.text.strip("'\""))
    if constant is None:
        return None
    fix = ctx.fix("constant", edits.replace(mode, ref("cntk.ops." + constant)), safety=SAFE)
    return ctx.finding(at=mode, fixes=[fix], mode=mode, constant=constant)
