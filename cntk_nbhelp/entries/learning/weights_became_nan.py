from typing import Optional

from cntk_nbhelp.ruleapi import Finding, InspectionContext

from ._layers import glorot_fix, written_inits


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report weights that are NaN, when a copy with new weights shows no reason for it."""
    if not ctx.network.is_restarted:
        return None
    starts = written_inits(ctx.network.weighted, ctx)
    return ctx.finding(
        "start" if starts else "",
        at=starts[0] if starts else None,
        tables=ctx.picture(),
        fixes=[glorot_fix(starts, ctx) if starts else None, ctx.fix("checked_mode")],
    )
