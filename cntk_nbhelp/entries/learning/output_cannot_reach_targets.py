import math
from typing import Optional, Tuple

from cntk_nbhelp.ruleapi import Finding, InspectionContext, Node, figure, percent

from ._layers import SIGMOIDS, activation_removed, last_computed

NEEDS = ("has_targets",)

MIN_ERROR = 0.03  # This share of the targets' variance must be out of reach.

_RANGES = {
    **dict.fromkeys(SIGMOIDS, ("a sigmoid", 0, 1)),
    "Softmax": ("a softmax", 0, 1),
    "Tanh": ("a tanh", -1, 1),
    "ReLU": ("a ReLU", 0, math.inf),
    "Softplus": ("a softplus", 0, math.inf),
    "Exp": ("an exponential", 0, math.inf),
}


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report targets that lie outside the range of the last activation."""
    network, node = ctx.network, last_computed(ctx.network.output)
    ending = _RANGES.get(node.kind) or _RANGES.get(node.ending) or _clipping(node)
    if ending is None or network.comparison not in ("SquaredError", "Minus", "BinaryCrossEntropy"):
        return None
    (activation, low, high), targets = ending, network.targets
    missed = targets - targets.clip(low, high)
    if (missed**2).mean() <= MIN_ERROR * targets.var(axis=0).mean():
        return None
    is_binary = network.comparison == "BinaryCrossEntropy"
    changes = [] if is_binary or node.kind == "Clip" else activation_removed(node, ctx)
    return ctx.finding(
        at=ctx.place(node),
        tables=ctx.picture(node),
        fixes=[None if is_binary else ctx.fix("linear", changes), ctx.fix("rescale")],
        layer=ctx.node_label(node),
        activation=activation,
        reach=ctx.say("between", low=f"{low:g}", high=f"{high:g}") if high < math.inf else ctx.say("positive"),
        low=figure(targets.min()),
        high=figure(targets.max()),
        share=percent((missed != 0).mean()),
    )


def _clipping(node: Node) -> Optional[Tuple[str, float, float]]:
    """Return the name and range of a clip with constant bounds, in the form of `_RANGES`, or else None."""
    if node.kind != "Clip":
        return None
    bounds = [each.as_constant().value for each in node.operation.inputs if each.is_constant]
    is_plain = len(bounds) == 2 and all(each.size == 1 for each in bounds)
    numbers = [float(f"{each.item():.4g}") for each in bounds] if is_plain else []
    return ("a clip", min(numbers), max(numbers)) if numbers else None
