from typing import Optional

from cntk_nbhelp.ruleapi import Finding, InspectionContext, figure

from ._layers import SIGMOIDS, activations_replaced, glorot_fix, written_inits

NEEDS = ("has_samples",)

FADED = 1e-3
SMALL_FACTOR = 0.011
MIN_SIGMOIDS = 4

_SCALING = ("ElementTimes", "ElementDivide")


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report a signal and a gradient that shrink from layer to layer, in a model that a trial shows to be stuck."""
    network = ctx.network
    layers = [node for node in network.weighted if node.matrix and node.gradient is not None]
    damped = None if network.has_learned else _damped(ctx)
    if damped or len(layers) < 2 or network.has_learned:
        return damped
    first, last = layers[0], layers[-1]
    taken = max(each.signal.spread for each in first.operands)
    faded = next((node for node in layers[1:] if node.signal.spread < FADED * min(taken, 1)), None)
    sigmoids = [node for node in network.layers[:-1] if node.ending in SIGMOIDS]
    is_sigmoid = len(sigmoids) >= MIN_SIGMOIDS
    is_weak = (first.gradient or 0) < (10 * FADED if is_sigmoid else FADED / 10) * (last.gradient or 0)
    is_waiting = not network.steps_trained and not all(node.matrix and node.matrix.size for node in layers)
    if not (faded or is_weak) or is_waiting or not network.is_stuck:
        return None
    starts, node = written_inits(layers, ctx), faded or first
    tanh = ctx.fix("tanh", activations_replaced(sigmoids, "cntk.tanh", ctx)) if is_sigmoid else None
    return ctx.finding(
        "sigmoid" if is_sigmoid else "",
        at=ctx.place(sigmoids[0]) if is_sigmoid else next(iter(starts), ctx.place(node)),
        tables=ctx.picture(node),
        fixes=[tanh, glorot_fix(starts, ctx) if starts or not is_sigmoid else None],
        count=len(sigmoids if is_sigmoid else layers),
        first=figure(first.gradient or 0),
        last=figure(last.gradient or 0),
        taken=figure(taken),
        given=figure(last.signal.spread),
        weights=figure(min(each.matrix.size for each in layers if each.matrix)),
    )


def _damped(ctx: InspectionContext) -> Optional[Finding]:
    """Report a factor or a mask, after the weights, that takes most of the gradient with it."""
    network = ctx.network
    for node in (each for each in network.nodes if each.kind in _SCALING and not each.parameters):
        given = [each.signal.size for each in node.operands if each.is_learned]
        factor = node.signal.size / given[0] if len(given) == 1 and given[0] else 1
        if factor < SMALL_FACTOR and network.steps_trained and network.is_stuck:
            place, layer = ctx.place(node), ctx.node_label(node)
            fixes = [ctx.fix("unscale")]
            return ctx.finding(
                "factor", at=place, tables=ctx.picture(node), fixes=fixes, layer=layer, factor=figure(factor)
            )
    return None
