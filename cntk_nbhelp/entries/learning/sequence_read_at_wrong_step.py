from typing import Optional, Set

from cntk_nbhelp.ruleapi import Finding, InspectionContext, Node, edits, live, percent, ref

NEEDS = ("has_samples",)

MUCH_PADDING = 0.3
FADED = 0.5

_ENDS = {"first": 0, "last": -1}


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report the one step that is kept of a recurrence, if it comes before the data or long after it."""
    network = ctx.network
    steps = [node for node in network.layers if _step_taken(node) and len(_delays(node)) == 1]
    if not steps or network.has_mastered:
        return None
    node = steps[0]
    if not all(map(_is_start, steps)):
        return _after_padding(node, ctx) if network.is_on_every_path(node) else None
    is_harmful = network.is_on_every_path(node) or not network.has_learned
    return _wrong_end(node, "PastValue" in _delays(node), ctx) if is_harmful else None


def _delays(node: Node) -> Set[str]:
    return {each.kind for each in node.upstream} & set(live.DELAYS)


def _is_start(node: Node) -> bool:
    """Return whether the step that is kept is the one at which the recurrence starts."""
    return (_step_taken(node) == "first") == ("PastValue" in _delays(node))


def _step_taken(node: Node) -> str:
    """Return `first` or `last` if the node's values are those of that step of longer sequences."""
    given = node.operands[0].signal if node.kind == "Sequence::Slice" else None
    if given is None or given.samples <= node.signal.samples or len(given.sequences) != len(node.signal.rows):
        return ""
    taken = [name for name, step in _ENDS.items() if (given.sequences[:, step] == node.signal.rows).all()]
    return taken[0] if len(taken) == 1 else ""


def _wrong_end(node: Node, is_forward: bool, ctx: InspectionContext) -> Finding:
    place = ctx.place(node)
    taken, other = ("first", "last") if is_forward else ("last", "first")
    written = [each for each in place.parts if each.refers_to(f"cntk.sequence.{taken}")] if place else []
    change = edits.replace(written[0], ref(f"cntk.sequence.{other}")) if len(written) == 1 else None
    return ctx.finding(
        at=place,
        tables=ctx.picture(node),
        fixes=[ctx.fix("other_end", change, other=other)],
        layer=ctx.node_label(node),
        direction=ctx.say("forwards" if is_forward else "backwards"),
        taken=taken,
        other=other,
    )


def _after_padding(node: Node, ctx: InspectionContext) -> Optional[Finding]:
    """Report a recurrence that is read after it has run over much padding."""
    network, taken = ctx.network, _step_taken(node)
    data = [each for each in node.upstream if each.signal.sequences is not None and not each.operands]
    given = next((each for each in data if MUCH_PADDING < each.signal.padding[_ENDS[taken]] < 1), None)
    if given is None or network.has_learned or not network.steps_trained:
        return None
    is_faded = node.signal.spread < FADED * node.operands[0].signal.spread
    if not is_faded and network.has_skill(0.5):
        return None
    return ctx.finding(
        "padding",
        at=ctx.place(node),
        tables=ctx.picture(node),
        fixes=[ctx.fix("unpad")],
        layer=ctx.node_label(node),
        given=ctx.node_label(given),
        share=percent(given.signal.padding[_ENDS[taken]]),
        end=ctx.say(taken),
        taken=taken,
    )
