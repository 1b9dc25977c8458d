from typing import Optional

from cntk_nbhelp.ruleapi import ErrorContext, Finding, code

from ._access import RESTORE_CHECKPOINT


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a key that is read from the result of `restore_from_checkpoint`, but was never saved."""
    item = ctx.failing
    if not (item and item.index and item.owner and item.owner.origin.is_call_of(RESTORE_CHECKPOINT)):
        return None
    state = item.owner.value
    if type(state) is not dict:
        return ctx.finding(key=item.index, keys=None)
    keys = [code(key) for key in state if type(key) is str]
    return ctx.finding(key=item.index, keys=keys or ctx.say("no_keys"))
