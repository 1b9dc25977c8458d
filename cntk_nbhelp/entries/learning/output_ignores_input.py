from typing import Optional

from cntk_nbhelp.ruleapi import Finding, InspectionContext, Node, figure

NEEDS = ("has_samples",)

LOST = 1e-4
SMALL_WEIGHTS = 1e-3
FADED = 1e-7  # What is already this faint has faded step by step, which another entry explains.
ROUNDING = 1e-6


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report the first place after which all samples look alike, if they still do at the output."""
    network = ctx.network
    lost = (node for node in network.layers if _loses_signal(node, ctx))
    node = next((each for each in lost if _is_flat(network.output, each) or _is_all_there_is(each, ctx)), None)
    if node is None or network.has_learned:
        return None
    given = max(node.operands, key=lambda each: each.signal.spread, default=None)
    is_normalising = node.ending in ("Softmax", "LogSoftmax") or node.kind == "LayerNormalization"
    return ctx.finding(
        "" if given else "input",
        at=ctx.place(node),
        tables=ctx.picture(node),
        fixes=[ctx.fix("operation" if given else "data", layer=ctx.node_label(node))],
        evidence=[ctx.say("one_value")] if is_normalising else [],
        weights=figure(node.matrix.size) if node.matrix and node.matrix.size < SMALL_WEIGHTS else None,
        layer=ctx.node_label(node),
        given=given and ctx.node_label(given),
        before=given and figure(given.signal.spread),
        after=figure(node.signal.spread),
        size=figure(node.signal.size),
    )


def _loses_signal(node: Node, ctx: InspectionContext) -> bool:
    if not node.operands:
        rows = node.signal.rows
        return bool(node.signal.spread < 1e-12 and rows.std(axis=0).max() <= ROUNDING * node.signal.size + 1e-12)
    if node.matrix and node.matrix.size == 0 and not ctx.network.steps_trained:
        return False  # A layer may start at zero.
    given = max(each.signal.spread for each in node.operands)
    return given > FADED and node.signal.spread < LOST * given


def _is_flat(output: Node, lost: Node) -> bool:
    """Return whether the output varies hardly more than the node, so that no other path brings it the signal."""
    return output.signal.spread <= max(100 * lost.signal.spread, 10 * ROUNDING * output.signal.size)


def _is_all_there_is(lost: Node, ctx: InspectionContext) -> bool:
    """Return whether the node is the output's only source. A recurrence would still vary with a sequence's length."""
    inputs = {node for node in ctx.network.layers if not node.operands}
    return lost.signal.spread < 1e-12 and inputs <= set(lost.upstream) and ctx.network.is_on_every_path(lost)
