from typing import Optional

from cntk_nbhelp.facts.reader_edits import set_option
from cntk_nbhelp.ruleapi import ErrorContext, Finding, roles


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a window in samples that conflicts with the window in chunks, which is on by default."""
    call = ctx.failing_call(roles.MINIBATCH_SOURCE)
    if call is None:
        return None
    return ctx.finding(fixes=[ctx.fix("zero", set_option(call, "randomization_window_in_chunks", "0"))])
