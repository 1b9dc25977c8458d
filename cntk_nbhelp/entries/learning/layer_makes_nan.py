import math
from typing import Optional

from cntk_nbhelp.ruleapi import Finding, InspectionContext, Node, figure

ROUNDING = 1e-3

_STEEP_AT_ZERO = ("Log", "Sqrt", "Pow", "Reciprocal")


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report the first node that is NaN or infinite, or else the last one whose gradient is."""
    nodes = ctx.network.nodes
    spoilt = [node for node in nodes if not node.signal.is_finite]
    first = next((node for node in spoilt if all(each.signal.is_finite for each in node.operands)), None)
    if spoilt:
        return _in_values(first or next(node for node in spoilt if node.weights or node is spoilt[-1]), ctx)
    outside = next((node for node in nodes if _is_outside_domain(node)), None)
    if outside:
        return _in_values(outside, ctx, "domain")
    last = next((node for node in reversed(nodes) if not math.isfinite(node.gradient or 0)), None)
    if last is None:
        return None
    steep = [node for node in last.downstream if node.kind in _STEEP_AT_ZERO and not node.operands[0].signal.rows.all()]
    if steep:
        return _in_values(steep[0], ctx, "steep")
    return ctx.finding("gradient", at=ctx.place(last), tables=ctx.picture(last), layer=ctx.node_label(last))


def _is_outside_domain(node: Node) -> bool:
    """Return whether it is given negative values. CNTK clips them, so that only the gradient shows the fault."""
    return node.kind in ("Log", "Sqrt") and node.is_learned and node.operands[0].signal.low < -ROUNDING


def _in_values(node: Node, ctx: InspectionContext, variant: str = "") -> Finding:
    """Return the finding for a node whose values are at fault, with the range of what it is given."""
    given = next((each for each in node.operands if each.is_learned), next(iter(node.operands), None))
    return ctx.finding(
        variant if given else "input",
        at=ctx.place(node),
        tables=ctx.picture(node),
        fixes=[ctx.fix("bound" if given else "clean")],
        layer=ctx.node_label(node),
        given=given and ctx.node_label(given),
        low=figure(given.signal.low) if given and given.signal.is_finite else None,
        high=given and figure(given.signal.high),
    )
