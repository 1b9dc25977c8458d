"""Find the numbers in the user's cells that make a network's parameters differ from saved ones."""

from typing import List, NamedTuple, Optional, Tuple

from cntk_nbhelp.facts.layer_calls import layer_calls
from cntk_nbhelp.facts.layers import SIZED_KINDS
from cntk_nbhelp.facts.tensors import shape_in_call
from cntk_nbhelp.ruleapi import ErrorContext, Expr, live, loops, roles

from ._outline import Outline

MAX_STEPS = 6


class Resize(NamedTuple):
    """A number in the user's code, with its value there and the value that the saved network needs."""

    literal: Expr
    now: int
    saved: int


def resizes(model: Expr, whole: Expr, built: Outline, saved: Outline, ctx: ErrorContext) -> List[Resize]:
    """Return the literals to change, if they account for every size that differs and for none that agrees.

    `whole` is the code of all that is restored. For a trainer, it also leads to the labels.
    """
    inputs = [(now.shape, then.shape) for now, then in zip(built.inputs, saved.inputs) if now.shape != then.shape]
    shapes = [(now.shape, then.shape) for now, then in zip(built.parameters, saved.parameters)] + inputs
    declared = _declarations_of([now for now, _ in inputs], whole, ctx)
    if len(declared) < len(inputs) or any(len(now) != len(then) for now, then in shapes):
        return []
    pairs = {pair for now, then in shapes for pair in zip(now, then)}
    layers = [layer.code for layer in layer_calls(model) if layer.code.is_call_of(*roles.WEIGHTED_LAYERS)]
    sizes = [layer["num_filters"] or layer["shape"] for layer in layers]
    filters = [layer["filter_shape"] for layer in layers]
    others = [call["shape"] for call in (*declared, *model.calls_behind(*roles.PARAMETERS))]
    found = []
    for literal in dict.fromkeys(each for size in (*sizes, *filters, *others) if size for each in _numbers_in(size)):
        wanted = {then for now, then in pairs if now == literal.value}
        if len(wanted) == 1 and literal.value not in wanted:
            found.append(Resize(literal, literal.value, wanted.pop()))

    # A size may be a multiple of its literal, as the gates of an LSTM make it.
    if all(any(now * each.saved == then * each.now for each in found) for now, then in pairs if now != then):
        return found
    return [] if inputs else _layer_by_layer(sizes, built, saved)


def _declarations_of(shapes: List[live.Shape], whole: Expr, ctx: ErrorContext) -> List[Expr]:
    calls = dict.fromkeys(whole.calls_behind(*roles.INPUTS) if shapes else ())
    return [call for call in calls if shape_in_call(call, ctx) in shapes]


def _numbers_in(size: Expr, steps: int = MAX_STEPS) -> List[Expr]:
    """Return the whole numbers that a size is taken from; of `2 * n`, only the one behind `n`."""
    origin = size.origin
    if origin.is_literal or not steps:
        return [origin] if origin.is_literal and type(origin.value) is int else []
    factors = [operand for operand in origin.operands if not operand.is_literal]
    parts = [*factors, *origin.items, origin.owner or loops.looped_over(origin)]
    return [literal for part in parts if part for literal in _numbers_in(part, steps - 1)]


def _layer_by_layer(sizes: List[Optional[Expr]], built: Outline, saved: Outline) -> List[Resize]:
    """Return the changes for a stack in which one number is right for one layer and wrong for another."""
    layers = [(now, then) for now, then in zip(built.steps, saved.steps) if now.parameters]
    if len(layers) != len(sizes) or any(now.kind not in ("Dense", "Embedding") for now, _ in layers):
        return []
    found = dict.fromkeys(Resize(size.origin, now.size, then.size) for size, (now, then) in zip(sizes, layers) if size)
    changed = [each for each in found if each.now != each.saved]
    is_consistent = len(found) == len({each.literal for each in found})
    are_written_out = all(each.literal.is_literal and each.literal.value == each.now for each in changed)
    return changed if is_consistent and are_written_out else []


def relisted(model: Expr, built: Outline, saved: Outline) -> Optional[Tuple[Expr, List[int]]]:
    """Return the list of sizes that a loop makes `Dense` layers from, and the sizes that the saved network had."""
    layers = [layer for layer in layer_calls(model) if layer.code.is_call_of(roles.DENSE)]
    looped = [place for place, layer in enumerate(layers) if layer.repeated]
    size = layers[looped[0]].code["shape"] if len(looped) == 1 else None
    iterable = size and loops.looped_over(size)
    if iterable is None or not (iterable.origin.is_list or iterable.origin.is_tuple):
        return None
    now, then = ([step.size for step in side.steps if step.kind == "Dense"] for side in (built, saved))
    before, after = looped[0], len(layers) - looped[0] - 1
    is_same_around = now[:before] == then[:before] and now[len(now) - after :] == then[len(then) - after :]
    return (iterable.origin, then[before : len(then) - after]) if is_same_around and len(then) >= len(layers) else None


def repeats(model: Expr, built: Outline, saved: Outline) -> List[Resize]:
    """Return the count of the one `range(n)` that repeats layers, if only the number of those layers differs."""
    layers = [layer.code for layer in layer_calls(model) if layer.repeated]
    counts = set(map(_count_around, layers))
    count = counts.pop() if len(counts) == 1 else None
    if count is None or not count.is_literal or type(count.value) is not int:
        return []
    weighted = sum(layer.is_call_of(*roles.WEIGHTED_LAYERS) for layer in layers)
    now, then = (sum(step.kind in SIZED_KINDS for step in side.steps) for side in (built, saved))
    # A recurrence is several steps, so the layers with weights are counted where the loop makes any.
    fewer, rest = divmod(now - then, weighted) if weighted else divmod(len(built.steps) - len(saved.steps), len(layers))
    shorter, longer = sorted((built.steps, saved.steps), key=len)
    remaining = iter(longer)
    is_same_otherwise = not rest and all(step in remaining for step in shorter)
    return [Resize(count, count.value, count.value - fewer)] if is_same_otherwise and count.value >= fewer else []


def _count_around(layer: Expr) -> Optional[Expr]:
    """Return the origin of `n`, for a layer that a loop or a `For` repeats over `range(n)`."""
    stacks = [call for call in layer.statement.calls("cntk.layers.For") if call.contains(layer)]
    iterable = stacks[-1]["what_range"] if stacks else layer.enclosing_loop and layer.enclosing_loop.iterable
    ranges = iterable.origin.calls("builtins.range") if iterable else []
    return ranges[0].positional[0].origin if ranges and len(ranges[0].positional) == 1 else None
