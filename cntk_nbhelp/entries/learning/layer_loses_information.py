from typing import Any, Iterator, Optional, Tuple

from cntk_nbhelp.facts.layers import size_argument
from cntk_nbhelp.ruleapi import Finding, InspectionContext, Node, edits, live, percent, roles

from ._layers import activations_replaced

NEEDS = ("has_samples", "has_targets")

CLEARLY_BETTER = 0.3
NARROW = 2
WIDE = 16
MIN_STEPS = 20
MANY_STEPS = 50

_REDUCTIONS = {f"cntk.reduce_{name}": name for name in ("mean", "sum", "max", "min")}
_PASS_ALL_ON = (*live.DELAYS, "Dropout", "NoOp")


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report the first step before which the targets can be predicted, and after which they cannot."""
    network = ctx.network
    pointwise = _pointwise(ctx)
    if pointwise:
        return pointwise
    if network.has_mastered:
        return None
    for node in network.layers[:-1]:
        if len(node.operands) != 1 or node.kind in _PASS_ALL_ON:
            continue
        finding = _squashing(node, ctx) or (_too_narrow(node, ctx) if node.matrix else _discarding(node, ctx))
        if finding and network.is_on_every_path(node):
            return finding
    return None


def _skill(node: Node, ctx: InspectionContext) -> Optional[float]:
    """Return how well the node's values predict the targets. A sequence with one target counts as one sample."""
    signal, skill = node.signal, ctx.network.linear_skill(node.signal.rows)
    if skill is not None or signal.sequences is None:
        return skill
    views = (signal.sequences, *(signal.sequences[:, part] for part in range(3)))
    return max((each for each in map(ctx.network.linear_skill, views) if each is not None), default=None)


def _skill_drop(node: Node, ctx: InspectionContext, margin: float = CLEARLY_BETTER) -> Optional[Tuple[float, float]]:
    """Return the skill before and after the node, if the first is clearly above both the second and the model's."""
    earlier = [each for each in node.upstream[1:] if not each.is_learned or each in node.operands]
    # A decoder reads the targets one step late, and must lose the present one.
    delays = (each for each in node.upstream if each.kind in (*live.DELAYS, "Delay") and not each.is_learned)
    undelayed = {each for delay in delays for each in delay.upstream[1:]}
    skills = [_skill(each, ctx) for each in earlier if each not in undelayed]
    before, after = max((each for each in skills if each is not None), default=None), _skill(node, ctx)
    if before is None or after is None or before <= max(after, ctx.network.skill or 0, 0.1) + margin:
        return None
    return before, max(after, 0)


def _too_narrow(node: Node, ctx: InspectionContext) -> Optional[Finding]:
    """Report a hidden layer with so few units that it loses what predicts the targets."""
    network, width = ctx.network, live.element_count(node.shape)
    is_hidden = any(each.matrix for each in node.downstream[1:])
    is_narrow = 0 < width <= NARROW and width < live.element_count(network.output.shape) - 1
    is_reducing = 0 < width < live.element_count(node.operands[0].shape) and network.steps_trained >= MANY_STEPS
    is_suspect = is_hidden and network.steps_trained and (is_narrow or is_reducing)
    skills = _skill_drop(node, ctx, CLEARLY_BETTER / 2 if is_narrow else CLEARLY_BETTER) if is_suspect else None
    if skills is None or network.is_autoencoder:  # An autoencoder is narrow on purpose.
        return None
    if len(node.shape) > 1:
        return _finding("", node, skills, ctx, fixes=[ctx.fix("keep")])
    place, wider = ctx.place(node), max(WIDE, 4 * width, live.element_count(network.output.shape))
    size = place and size_argument(place)
    fix = ctx.fix("widen", edits.set_value(size, str(wider)) if size else None, size=wider)
    return _finding("narrow", node, skills, ctx, fixes=[fix], width=width)


def _pointwise(ctx: InspectionContext) -> Optional[Finding]:
    """Report convolutions that all see a single position of an image, in a model that training has left poor."""
    network = ctx.network
    layers = [node for node in network.weighted if node.kind == "Convolution" and len(node.shape) > 1]
    if not layers or network.steps_trained < MIN_STEPS or network.has_learned:
        return None
    node, places = layers[0], list(dict.fromkeys(map(ctx.place, layers)))
    if live.element_count(node.shape[1:]) < 2 or any(_window(each) != 1 for each in layers):
        return None
    shapes = [each["filter_shape"] for each in places if each and each.is_call_of(*roles.WEIGHTED_LAYERS)]
    wider = str((3,) * len(node.shape[1:]))
    changes = [edits.set_value(each, wider) for each in shapes if each and all(shapes) and len(shapes) == len(places)]
    return ctx.finding(
        "pointwise",
        at=next(iter(shapes), places[0]),
        tables=ctx.picture(node),
        fixes=[ctx.fix("window", dict.fromkeys(changes), shape=wider)],
        layer=ctx.node_label(node),
        size="x".join("1" * len(node.shape[1:])),
    )


def _window(node: Node) -> int:
    """Return how many positions a convolution's filter covers."""
    kernels = [each.shape for each, weights in zip(node.parameters, node.weights) if weights.is_matrix]
    return live.element_count(kernels[0][1 - len(node.shape) :]) if kernels else 0


def _squashing(node: Node, ctx: InspectionContext) -> Optional[Finding]:
    """Report a softmax between two layers, in a model that training has left poor."""
    network = ctx.network
    is_hidden = node.ending == "Softmax" and node.is_learned and all(each.matrix for each in node.users)
    if not is_hidden or network.steps_trained < MIN_STEPS or network.has_learned:
        return None
    fix = ctx.fix("relu", activations_replaced([node], "cntk.relu", ctx))
    return ctx.finding("softmax", at=ctx.place(node), tables=ctx.picture(node), fixes=[fix], layer=ctx.node_label(node))


def _discarding(node: Node, ctx: InspectionContext) -> Optional[Finding]:
    """Report an operation without a matrix that loses what predicts the targets, such as a wrong reduction."""
    given = node.operands[0]
    is_fixed = not given.is_learned or ctx.network.steps_trained  # New weights may yet put the signal where it is kept.
    is_after_recurrence = node.kind == "Sequence::Slice" and any(each.kind in live.DELAYS for each in given.upstream)
    skills = _skill_drop(node, ctx) if is_fixed and not is_after_recurrence and node.ending != "ReLU" else None
    if skills is None or (_skill(given, ctx) or 0) < skills[1] + CLEARLY_BETTER:
        return None
    place = ctx.place(node)
    reduction = _REDUCTIONS.get(place.target) if place and place.is_call else None
    skill, axis = max(_other_axes(given, reduction, ctx), default=(0, 0)) if reduction else (0, 0)
    if place is None or skill < skills[1] + CLEARLY_BETTER:
        return _finding("", node, skills, ctx, fixes=[ctx.fix("keep")])
    fix = ctx.fix("axis", edits.set_argument(place, "axis", str(axis)), axis=axis)
    return _finding("axis", node, skills, ctx, fixes=[fix], axis=axis, other=percent(skill))


def _other_axes(given: Node, reduction: str, ctx: InspectionContext) -> Iterator[Tuple[float, int]]:
    """Yield the skill that the same reduction would leave along each axis, with that axis."""
    rows = given.signal.rows
    if rows.shape[1] != live.element_count(given.shape):
        return
    for axis in range(len(given.shape)):
        reduced = getattr(rows.reshape(-1, *given.shape), reduction)(axis=axis + 1)
        yield ctx.network.linear_skill(reduced) or 0, axis


def _finding(variant: str, node: Node, skills: Tuple[float, float], ctx: InspectionContext, **more: Any) -> Finding:
    before, after = map(percent, skills)
    place, picture = ctx.place(node), ctx.picture(node)
    return ctx.finding(
        variant, at=place, tables=picture, layer=ctx.node_label(node), before=before, after=after, **more
    )
