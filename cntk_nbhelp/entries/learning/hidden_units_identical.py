from typing import Optional

from cntk_nbhelp.ruleapi import Finding, InspectionContext, live

from ._layers import glorot_fix, written_inits

NEEDS = ("has_samples",)

ALIKE = 0.02  # Rounding makes them differ a little.


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report a hidden layer whose units all compute the same, although training has had time to part them."""
    network = ctx.network
    if network.has_mastered:
        return None
    layers = [node for node in network.weighted if node.matrix]
    for node, following in zip(layers, layers[1:]):
        rows = node.signal.rows
        if not node.shape or node.shape[0] < 2 or rows.shape[1] != live.element_count(node.shape):
            continue
        units = rows.reshape(len(rows), node.shape[0], -1)
        is_alike = units.std(axis=1).max() < ALIKE * node.signal.spread
        starts = written_inits([node], ctx)
        if is_alike and (network.steps_trained or written_inits([following], ctx)):
            return ctx.finding(
                at=starts[0] if starts else ctx.place(node),
                tables=ctx.picture(node),
                fixes=[glorot_fix(written_inits(layers, ctx), ctx)],
                layer=ctx.node_label(node),
                count=node.shape[0],
            )
    return None
