from typing import Optional

from cntk_nbhelp.ruleapi import Finding, InspectionContext, edits, figure, percent

from ._layers import activations_replaced, setting

NEEDS = ("has_samples",)

MOSTLY_DEAD = 0.9


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report the first ReLU layer that is given a signal, and gives zero for nearly every unit and sample."""
    network = ctx.network
    dead = (node for node in network.layers if node.dead >= MOSTLY_DEAD and node.is_learned)
    node = next((each for each in dead if any(given.signal.spread > 1e-6 for given in each.operands)), None)
    if node is None or network.has_learned or (node.dead < 1 and network.has_skill(0.5)):
        return None
    layer = next(each for each in node.upstream if each.weights)
    bias = next((each.mean for each in layer.weights if not each.is_matrix), 0)
    start = setting(layer, "init_bias", ctx)
    is_start = start is not None and type(start.value) in (int, float) and start.value < 0
    return ctx.finding(
        at=start if is_start else ctx.place(node),
        tables=ctx.picture(node),
        fixes=[
            ctx.fix("bias", edits.set_value(start, "0")) if start and is_start else None,
            ctx.fix("leaky", activations_replaced([node], "cntk.leaky_relu", ctx)),
        ],
        layer=ctx.node_label(node),
        share=percent(node.dead),
        bias=figure(bias) if bias < -0.1 else None,
    )
