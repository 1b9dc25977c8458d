from typing import Optional

from cntk_nbhelp.ruleapi import Finding, InspectionContext, figure, live, percent

from ._layers import glorot_fix, weighted_before, written_inits
from ._rates import rate_place

SATURATED = 0.6
WHOLLY_SATURATED = 0.85
EXPLODED = 100

_SELF_SCALING = ("cntk.glorot_normal", "cntk.he_normal", "cntk.he_uniform", "cntk.xavier")


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report weights that drive a hidden layer into saturation, or that multiply the signal many times over."""
    network = ctx.network
    if network.has_learned or not network.weighted:
        return None
    ends = [network.weighted[0].size_taken, network.target.signal.size if network.target else 0]
    limit = EXPLODED * max(1, *ends)
    flat = next((node for node in network.layers[:-1] if node.saturated > SATURATED and node.is_learned), None)
    huge = next((node for node in network.weighted if node.signal.size > limit), None)
    output = network.output
    if (
        not (huge or flat)
        and output.saturated > WHOLLY_SATURATED
        and network.has_targets
        and not network.has_skill(0.2)
    ):
        place, share = ctx.place(output), percent(output.saturated)
        return ctx.finding(
            "output",
            fixes=[ctx.fix("restart")],
            at=place,
            tables=ctx.picture(output),
            layer=ctx.node_label(output),
            share=share,
        )
    node = huge or flat
    layer = node and weighted_before(node)
    if node is None or layer is None or layer.matrix is None:
        return None
    if node.saturated < WHOLLY_SATURATED and network.is_progress(network.loss):
        return None
    largest = max(network.weighted, key=lambda each: each.signal.size)
    is_recurrent = any(each.kind in live.DELAYS for each in network.layers)
    if huge and _started_well(ctx):
        variant, place, fix = "grown", rate_place(ctx), ctx.fix("lower_rate")
    else:
        variant, place = "" if huge else "saturated", next(iter(written_inits([layer], ctx)), None)
        fix = glorot_fix(written_inits(network.weighted, ctx), ctx)
    return ctx.finding(
        variant,
        at=place or ctx.place(node),
        tables=ctx.picture(node),
        fixes=[fix, ctx.fix("clip") if huge and is_recurrent else None],
        layer=ctx.node_label(node),
        weights=figure(layer.matrix.size),
        share=percent(node.saturated),
        first=figure(ends[0]),
        last=figure(largest.signal.size),
        gradient=figure(max(each.gradient or 0 for each in network.weighted)),
    )


def _started_well(ctx: InspectionContext) -> bool:
    """Return whether training has changed weights that all started at a scale which suits their layers."""
    starts = [each.origin for each in written_inits(ctx.network.weighted, ctx)]
    is_suited = all(each.is_call_of(*_SELF_SCALING) and not each["scale"] for each in starts)
    return bool(is_suited and ctx.network.steps_trained and ctx.network.learners)
