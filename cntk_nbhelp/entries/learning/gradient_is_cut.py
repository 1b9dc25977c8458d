from typing import Optional

from cntk_nbhelp.facts.tensors import operand_of
from cntk_nbhelp.ruleapi import Finding, InspectionContext, Node, edits

_PASS_NO_GRADIENT = (
    *("StopGradient", "Floor", "Hardmax", "OneHotOp", "ClassificationError"),
    *("Equal", "NotEqual", "Less", "LessEqual", "Greater", "GreaterEqual"),
)
_REMOVABLE = ("cntk.stop_gradient", "cntk.round", "cntk.floor", "cntk.ceil")


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report weights that a learner is to update, but whose gradient an operation without a slope makes zero."""
    network = ctx.network
    starved = [node for node in network.nodes if node.gradient == 0]
    if not starved or network.has_mastered:
        return None
    behind = {each for node in starved for each in node.downstream}
    for cut in (node for node in reversed(network.nodes) if node in behind and _has_no_slope(node, ctx)):
        within = set(cut.upstream)
        layers = list(dict.fromkeys(ctx.node_label(node) for node in starved if node in within))
        place = ctx.place(cut)
        operand = operand_of(place) if place and place.is_call_of(*_REMOVABLE) else None
        is_whole = place and (place.assigned_to or (place.holder and place.holder.is_call))
        change = edits.replace(place, operand.text if is_whole else operand.operand) if place and operand else None
        return ctx.finding(
            "stopped" if cut.kind == "StopGradient" else "",
            at=place,
            tables=ctx.picture(cut),
            fixes=[ctx.fix("remove", change, cut=ctx.node_label(cut)), ctx.fix("straight")],
            cut=ctx.node_label(cut),
            layers=layers,
        )
    return None


def _has_no_slope(node: Node, ctx: InspectionContext) -> bool:
    place = ctx.place(node)
    is_clipped = node.kind == "Clip" and node.signal.spread == 0
    is_choice = bool(place and place.is_call_of("cntk.argmax", "cntk.argmin"))
    return node.kind in _PASS_NO_GRADIENT or node.ending in _PASS_NO_GRADIENT or is_clipped or is_choice
