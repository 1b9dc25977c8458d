from typing import Optional

from cntk_nbhelp.ruleapi import Finding, InspectionContext, Node, edits

NEEDS = ("has_samples", "has_targets")

MIN_STEPS = 30
POOR = 0.6


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report a layer with a constant matrix, in a model that training has left poor."""
    network = ctx.network
    node = next((each for each in network.layers if _is_frozen(each) and network.is_on_every_path(each)), None)
    if node is None or network.steps_trained < MIN_STEPS or network.has_skill(POOR) or network.is_restarted:
        return None
    methods = filter(None, (call["method"] for call in ctx.calls("cntk.Function.clone")))
    freezing = [each for each in methods if each.value == "freeze" or each.origin.spelling == "freeze"]
    if _is_pretrained(node, ctx):
        return None
    fix = ctx.fix("thaw", edits.replace(freezing[0], '"clone"')) if len(freezing) == 1 else None
    place = freezing[0] if fix else ctx.place(node)
    return ctx.finding(at=place, tables=ctx.picture(node), fixes=[fix], layer=ctx.node_label(node))


def _is_pretrained(node: Node, ctx: InspectionContext) -> bool:
    """Return whether its weights were given to it or loaded from a file, and so are frozen on purpose."""
    place = ctx.place(node)
    if place and place.is_call_of("cntk.layers.Embedding"):
        return place["weights"] is not None
    return any(call.calls_behind("cntk.load_model", "cntk.Function.load") for call in ctx.calls("cntk.Function.clone"))


def _is_frozen(node: Node) -> bool:
    if node.parameters or node.kind not in ("Dense", "Convolution", "Times", "Embedding", "LSTM", "GRU", "RNNStep"):
        return False
    return any(each.is_constant and len(each.shape) > 1 for each in node.operation.inputs)
