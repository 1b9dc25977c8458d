"""Edits to the layers that an inspection finds at fault."""

from typing import Iterable, List, Optional

from cntk_nbhelp.facts.criterion import without_activation
from cntk_nbhelp.facts.stages import layer_option
from cntk_nbhelp.facts.tensors import Tensor
from cntk_nbhelp.ruleapi import Expr, FixDraft, InspectionContext, Node, TextEdit, edits, ref, roles

SIGMOIDS = ("Sigmoid", "StableSigmoid")
KEEP_VALUES = ("NoOp", "Dropout", "Reshape", "Squeeze", "Sequence::Slice", "MaxPooling")


def last_computed(node: Node) -> Node:
    """Return the node itself, or the earlier one whose values it only passes on."""
    while node.kind in KEEP_VALUES and len(node.operands) == 1:
        node = node.operands[0]
    return node


def weighted_before(node: Node) -> Optional[Node]:
    """Return the nearest layer with a matrix of weights: the node itself, or one that it is computed from."""
    return next((each for each in node.upstream if each.matrix), None)


def setting(node: Node, name: str, ctx: InspectionContext) -> Optional[Expr]:
    """Return what a layer was given for an option, in its call or by `default_options`."""
    place = ctx.place(node)
    found = layer_option(place, name) if place and place.is_call_of(*roles.LAYERS) else None
    return found if found and not found.text.startswith("*") else None


def activation_removed(node: Node, ctx: InspectionContext) -> List[TextEdit]:
    """Return the edits that remove a node's activation, or none if its code is unknown or makes several layers."""
    place = ctx.place(node)
    if place is None or not place.is_call or sum(ctx.place(each) == place for each in ctx.network.layers) > 1:
        return []
    is_layer = place.is_call_of(*roles.WEIGHTED_LAYERS)
    return without_activation(
        Tensor(activator=place["activation"], layer=place) if is_layer else Tensor(activator=place)
    )


def activations_replaced(nodes: Iterable[Node], target: str, ctx: InspectionContext) -> List[TextEdit]:
    """Return the edits that give all these nodes another activation, or none if one of them cannot be found."""
    written = []
    for node in nodes:
        place = ctx.place(node)
        is_direct = place and place.is_call_of("cntk.sigmoid", "cntk.relu", "cntk.tanh", "cntk.softmax")
        written.append(place.function if place and is_direct else setting(node, "activation", ctx))
    return [edits.replace(each, ref(target)) for each in dict.fromkeys(written) if each] if all(written) else []


def written_inits(nodes: Iterable[Node], ctx: InspectionContext) -> List[Expr]:
    """Return the `init` that is written for the matrices of these nodes."""
    found = []
    for node in nodes:
        made = (ctx.origin_of(each) for each, weights in zip(node.parameters, node.weights) if weights.is_matrix)
        by_hand = [call["init"] for call in made if call and call.is_call_of(*roles.PARAMETERS) and call["shape"]]
        found += by_hand or [setting(node, "init", ctx)]
    return [each for each in dict.fromkeys(found) if each and not each.origin.is_call_of("cntk.glorot_uniform")]


def glorot_fix(starts: List[Expr], ctx: InspectionContext) -> FixDraft:
    return ctx.fix("glorot", [edits.replace(start, f"{ref('cntk.glorot_uniform')}()") for start in starts])


def with_new_weights(fix: FixDraft, ctx: InspectionContext) -> FixDraft:
    """Return the fix, with the cells that made the weights to be run again, as training has spoilt them."""
    places = filter(None, map(ctx.place, ctx.network.weighted))
    return fix._replace(also_rerun=list(dict.fromkeys(place.top_statement.cell for place in places)))
