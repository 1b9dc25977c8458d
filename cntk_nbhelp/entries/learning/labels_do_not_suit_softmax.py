from typing import Optional, Set

from cntk_nbhelp.ruleapi import Finding, InspectionContext, Node, edits, figure, live, percent

NEEDS = ("has_samples", "has_targets")

MANY = 0.15


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report rows that are no probabilities, given as the labels of a softmax loss. A class's weight is allowed."""
    network, target, rows = ctx.network, ctx.network.target, ctx.network.targets
    if target is None or target.operands or not rows.any() or rows.shape[1] != live.element_count(target.shape):
        return None
    if len(target.shape) > 1:
        return _other_axis(target, ctx)
    if network.comparison != "CrossEntropyWithSoftmax" or rows.shape[1] < 2:
        return None
    marks, is_off = (rows != 0).sum(axis=1), abs(rows.sum(axis=1) - 1) > 0.05
    several = (is_off & (marks > 1)).mean()
    empty = (marks == 0).mean() if target.signal.sequences is None else 0  # Padding has no class on purpose.
    if max(several, empty) < MANY:
        return None
    is_binary = ((rows == 0) | (rows == 1)).all()
    variant = "empty"
    if several:
        variant = "several" if is_binary else ""
    return ctx.finding(
        variant,
        at=ctx.place(target),
        tables=ctx.picture(target),
        fixes=[ctx.fix("binary" if variant == "several" else "encode")],
        labels=ctx.node_label(target),
        share=percent({"several": several, "empty": empty}.get(variant, is_off.mean())),
        low=figure(rows.min()),
        high=figure(rows.max()),
    )


def _other_axis(target: Node, ctx: InspectionContext) -> Optional[Finding]:
    """Report labels that are one-hot along one axis, when the softmax runs along another."""
    network, hot, last = ctx.network, _axes_summing_to_one(target), len(target.shape) - 1
    for node in (each for each in network.nodes if each.is_learned and len(each.shape) == len(target.shape)):
        if node.kind == "CrossEntropyWithSoftmax":  # Its result has a size of 1 along the axis, unless that is -1.
            used = {axis for axis, size in enumerate(node.shape) if size == 1 < target.shape[axis]} or {last}
        elif node.kind == "Softmax" and node.shape == target.shape and node in network.output.downstream:
            used = _axes_summing_to_one(node)
        else:
            continue
        if len(hot) == 1 and len(used) == 1 and used != hot:
            place, (axis,), (other,) = ctx.place(node), hot, used
            is_editable = place and place.is_call_of("cntk.softmax", "cntk.cross_entropy_with_softmax")
            change = edits.set_argument(place, "axis", str(axis)) if place and is_editable else None
            return ctx.finding(
                "axis",
                at=place,
                tables=ctx.picture(node),
                fixes=[ctx.fix("axis", change, axis=axis)],
                labels=ctx.node_label(target),
                axis=axis,
                other=other,
            )
    return None


def _axes_summing_to_one(node: Node) -> Set[int]:
    values = node.signal.rows.reshape(-1, *node.shape)
    return {axis for axis in range(len(node.shape)) if abs(values.sum(axis=axis + 1) - 1).max() < 0.01}
