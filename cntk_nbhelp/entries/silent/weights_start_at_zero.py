from typing import Any, Iterator, List, Optional

from cntk_nbhelp.facts.stages import layer_option
from cntk_nbhelp.facts.tensors import (
    shape_in_call,
    sides_of,
)
from cntk_nbhelp.ruleapi import CellContext, Expr, Finding, TextEdit, edits, loops, ref, roles

from ._weights import sets_weights, updated_weights

TRIGGER_NAMES = roles.TRAINING

_LAYERS = (roles.DENSE, "cntk.layers.Embedding", *roles.CONVOLUTIONS)


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report zeros in two layers in a row. One layer of zeros learns well, and so does one on top of random ones."""
    if not any(map(ctx.mentions, ("parameter", "Parameter", "init"))):
        return
    matrices = [values for values in updated_weights(ctx) if values.ndim == 2 and values.shape[1] > 1]
    has_alike_units = any(_are_alike(values, values[:, :1]) for values in matrices)
    if (matrices and not has_alike_units) or sets_weights(ctx):
        return
    trainings = ctx.calls_run(*roles.TRAINING)
    if not trainings:
        return
    steps = list(trainings[0].upstream)
    layers = [step for step in steps if _zero_weights(step, ctx) and not _is_bypassed(step, steps)]
    made = list(dict.fromkeys(filter(None, (_zero_weights(layer, ctx) for layer in layers))))[::-1]
    are_several = len(made) > 1 or (len(matrices) > 1 and any(each.enclosing_loop for each in made))
    if not _are_stacked(layers, ctx) and not (has_alike_units and are_several):
        made = _zero_starts(ctx) if has_alike_units and _are_all_alike(ctx) else []
    if made:
        names = [call.assigned_to for call in made if call.assigned_to]
        fix = ctx.fix("random", [_with_random_start(call, ctx) for call in made])
        yield ctx.finding(at=made[0], fixes=[fix], names=names or None)


def _are_alike(values: Any, first: Any) -> bool:
    return bool((abs(values - first) <= 1e-6).all())


def _are_all_alike(ctx: CellContext) -> bool:
    """Return whether there are several layers, and the hidden units have stayed alike in each."""
    matrices = [values for values in updated_weights(ctx) if values.ndim > 1]
    return len(matrices) > 1 and all(_are_alike(each, each[..., :1]) or _are_alike(each, each[:1]) for each in matrices)


def _are_stacked(layers: List[Expr], ctx: CellContext) -> bool:
    rows = [layer.holder for layer in set(layers) if layer.is_call_of(*_LAYERS)]  # These are lists for `Sequential`.
    inputs = [
        each for layer in layers if not layer.is_call_of(*_LAYERS) for each in (layer.operands or layer.arguments)[:1]
    ]
    is_chained = any(step in layers for each in inputs for step in each.upstream)
    return is_chained or len(set(rows)) < len(rows) or any(_is_repeated(layer, ctx) for layer in layers)


def _zero_starts(ctx: CellContext) -> List[Expr]:
    """Return all that starts at zero, for weights that cannot be followed into the model, as when a list holds them."""
    calls = (call for call in ctx.calls(*_LAYERS, *roles.PARAMETERS) if _starts_at_zero(call, ctx))
    return [call for call in calls if call.is_call_of(*_LAYERS) or len(shape_in_call(call, ctx) or (0, 0)) > 1][::-1]


def _zero_weights(step: Expr, ctx: CellContext) -> Optional[Expr]:
    """Return the call that makes the weights of a product or of a layer in use, if they are zeros."""
    factors = sides_of(step, "@")
    if factors:
        made, kinds = _maker(factors[-1]), roles.PARAMETERS
    elif step.is_call_of(*_LAYERS) and step.holder and (step.holder.is_list or step.holder.operator == ">>"):
        made, kinds = step, _LAYERS
    elif step.positional:
        made, kinds = step.function.origin, _LAYERS
    else:
        return None
    return made if made.is_call_of(*kinds) and _starts_at_zero(made, ctx) else None


def _maker(weights: Expr) -> Expr:
    """Return the origin, also of one of the weights that a comprehension has made."""
    origin = weights.origin
    binding = origin.binding if origin.is_name else None
    holder = origin.owner if origin.is_subscript else loops.looped_over(origin)
    places = binding.unpacked if binding and holder is None else ()
    holder = holder or (binding.iterable if binding else None)
    element = holder and holder.origin.element
    if element is None:
        return origin
    return element.origin.items[places[0]].origin if element.origin.items and len(places) == 1 else element.origin


def _is_repeated(layer: Expr, ctx: CellContext) -> bool:
    """Return whether a loop applies it several times, each to the result of the last."""
    for place in layer.call_stack:
        iterable = place.enclosing_loop and place.enclosing_loop.iterable
        if iterable and place.statement.is_assignment and place.names(place.statement.operands[0].text):
            element = iterable.origin.element
            inner = element and element.enclosing_loop and element.enclosing_loop.iterable
            return len(ctx.items_of(inner or iterable) or ()) > 1
    return False


def _is_bypassed(layer: Expr, steps: List[Expr]) -> bool:
    """Return whether it ends a residual branch, which may well start at zero."""
    for terms in ([term.origin for term in sides_of(step, "+")] for step in steps):
        others = (term for term in terms if term != layer and not _maker(term).is_call_of(*roles.PARAMETERS))
        if layer in terms and any(term in layer.upstream for term in others):
            return True
    return False


def _initializer_of(call: Expr) -> Optional[Expr]:
    return call["init"] or (layer_option(call, "init") if call.is_call_of(*_LAYERS) else None)


def _starts_at_zero(call: Expr, ctx: CellContext) -> bool:
    start = _initializer_of(call)
    if start is None:
        return call.is_call_of(*roles.PARAMETERS)
    origin = start.origin
    if origin.receiver and origin.is_method_call("astype"):
        origin = origin.receiver.origin
    return origin.is_call_of("numpy.zeros") or (origin.is_literal and origin.value in (0, None))


def _with_random_start(call: Expr, ctx: CellContext) -> TextEdit:
    start, glorot = _initializer_of(call), f"{ref('cntk.glorot_uniform')}()"
    if start is None:
        return edits.set_argument(call, "init", glorot)
    zeros = start.calls_behind("numpy.zeros") if call.is_call_of(*roles.PARAMETERS) and not call["shape"] else []
    shape = zeros[0].argument(0, "shape") if zeros else None
    return edits.replace(start, f"{glorot}, shape={shape.text}" if shape else glorot)
