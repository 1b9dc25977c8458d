from typing import Optional

from cntk_nbhelp.ruleapi import Finding, InspectionContext, live

NEEDS = ("has_samples",)


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report targets that are the same for every sample, unless the minibatch may be so by chance."""
    network, target = ctx.network, ctx.network.target
    if target is None or target.operands or target in network.layers or target.signal.samples < network.samples:
        return None
    rows, supply = target.signal.rows, ctx.supply(target)
    whole = supply.whole if supply and live.is_array(supply.whole) else None
    if not (rows == rows[0]).all() or (whole is not None and not (whole == whole[0]).all()):
        return None
    return ctx.finding(
        "" if rows.any() else "zero",
        at=ctx.place(target),
        tables=ctx.picture(target),
        fixes=[ctx.fix("count"), ctx.fix("shuffle") if rows.any() else None],
        evidence=[ctx.say("whole", count=len(whole))] if whole is not None else [],
        labels=ctx.node_label(target),
        count=target.signal.samples,
    )
