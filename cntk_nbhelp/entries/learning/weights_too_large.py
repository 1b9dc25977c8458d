from typing import Optional

from cntk_nbhelp.ruleapi import Finding, InspectionContext, figure, percent

from ._layers import glorot_fix, weighted_before, written_inits

SATURATED = 0.6
WHOLLY_SATURATED = 0.85
EXPLODED = 100


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report weights that drive a hidden layer into saturation, or that multiply the signal many times over."""
    network = ctx.network
    if network.has_learned or not network.weighted:
        return None
    ends = [network.weighted[0].size_taken, network.target.signal.size if network.target else 0]
    limit = EXPLODED * max(1, *ends)
    flat = next((node for node in network.layers[:-1] if node.saturated > SATURATED and node.is_learned), None)
    huge = next((node for node in network.layers if node.signal.size > limit and node.is_learned), None)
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
    largest = max(network.layers, key=lambda each: each.signal.size)
    return ctx.finding(
        "" if huge else "saturated",
        at=next(iter(written_inits([layer], ctx)), ctx.place(node)),
        tables=ctx.picture(node),
        fixes=[glorot_fix(written_inits(network.weighted, ctx), ctx), ctx.fix("clip") if huge else None],
        layer=ctx.node_label(node),
        weights=figure(layer.matrix.size),
        share=percent(node.saturated),
        first=figure(ends[0]),
        last=figure(largest.signal.size),
        gradient=figure(max(each.gradient or 0 for each in network.weighted)),
    )
