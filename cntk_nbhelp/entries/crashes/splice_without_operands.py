from typing import Optional

from cntk_nbhelp.ruleapi import CrashContext, Finding


def on_crash(ctx: CrashContext) -> Optional[Finding]:
    """Report `splice(*items)` with no items."""
    call = ctx.failing_call("cntk.splice")
    if not ctx.failed_in("cntk.splice") or not ctx.read_wrong_memory or (call and call.positional):
        return None
    starred = call.starred("*") if call else []
    if not starred:
        return ctx.finding()
    items = starred[0]
    return ctx.finding("empty", at=items.origin, items=items, origin=items.origin if items.origin != items else None)
