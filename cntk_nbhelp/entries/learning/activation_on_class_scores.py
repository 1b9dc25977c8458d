from typing import Optional

from cntk_nbhelp.ruleapi import Finding, InspectionContext, percent

from ._layers import SIGMOIDS, activation_removed, last_computed, setting

_BOUNDED = {**dict.fromkeys(SIGMOIDS, "a sigmoid"), "Softmax": "a softmax", "Tanh": "a tanh"}


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report an activation between the last layer and a loss that applies softmax itself."""
    network, node = ctx.network, last_computed(ctx.network.output)
    is_scored = network.comparison in ("CrossEntropyWithSoftmax", "ForwardBackward")
    if not is_scored or network.has_mastered or node.ending not in ("ReLU", *_BOUNDED):
        return None
    place, activation = ctx.place(node), setting(node, "activation", ctx)
    is_default = place and activation and not place.contains(activation)
    return ctx.finding(
        "" if node.ending == "ReLU" else "bounded",
        at=place,
        tables=ctx.picture(node),
        fixes=[ctx.fix("remove", activation_removed(node, ctx))],
        evidence=[ctx.say("default", activation=activation)] if is_default else [],
        layer=ctx.node_label(node),
        activation=_BOUNDED.get(node.ending),
        zeros=percent((node.signal.rows == 0).mean()),
        dead=int((~node.signal.rows.any(axis=0)).sum()) or None,
    )
