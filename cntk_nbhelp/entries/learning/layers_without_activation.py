from typing import Optional

from cntk_nbhelp.ruleapi import Finding, InspectionContext, Node, edits, percent, ref, roles

NEEDS = ("has_samples", "has_targets")

MANY_STEPS = 50

_LINEAR = ("Input", "Plus", "Minus", "Times", "Convolution", "Reshape", "Dropout", "NoOp", "Splice")


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report a model that amounts to one linear map, if training has not got far and no map of its kind would."""
    network = ctx.network
    layers = [node for node in network.weighted if node.matrix and node.kind != "Embedding"]
    if not layers or network.steps_trained < MANY_STEPS or network.has_learned or network.is_autoencoder:
        return None
    between = [node for node in layers[-1].upstream[1:] if node.is_learned]
    if not all(node.ending in _LINEAR for node in between):
        return None
    own = max(network.skill or 0, 0)
    linear = network.linear_skill(layers[0].operands[0].signal.rows) or 0
    if linear > own + 0.2:
        return _without_bias(layers[-1], ctx)
    if len(layers) == 1:
        margin = max(0.3, 3 / len(network.survey.targets) ** 0.5)  # Among few rows, a curved fit may be lucky.
        return _too_simple(layers[0], ctx) if (network.pattern_skill or 0) > max(own, linear) + margin else None
    places = list(dict.fromkeys(map(ctx.place, layers[:-1])))
    is_editable = all(each and each.is_call_of(*roles.WEIGHTED_LAYERS) for each in places)
    is_editable = is_editable and ctx.place(layers[-1]) not in places
    changes = [edits.set_argument(each, "activation", ref("cntk.relu")) for each in places if each and is_editable]
    return ctx.finding(
        at=places[0],
        tables=ctx.picture(layers[0]),
        fixes=[ctx.fix("relu", changes)],
        count=len(layers),
        steps=network.steps_trained,
    )


def _without_bias(layer: Node, ctx: InspectionContext) -> Optional[Finding]:
    """Report a linear model without a bias, given that a linear fit with one does better."""
    network, place = ctx.network, ctx.place(layer)
    if not all(each.is_matrix for node in network.weighted for each in node.weights):
        return None
    written = place["bias"] if place and place.is_call_of(*roles.WEIGHTED_LAYERS) else None
    fix = ctx.fix("bias", edits.replace(written, "True") if written else None)
    return ctx.finding("bias", at=written or place, tables=ctx.picture(layer), fixes=[fix], layer=ctx.node_label(layer))


def _too_simple(layer: Node, ctx: InspectionContext) -> Finding:
    skill, fixes = percent(ctx.network.pattern_skill or 0), [ctx.fix("hidden")]
    return ctx.finding("single", at=ctx.place(layer), tables=ctx.picture(layer), fixes=fixes, skill=skill)
