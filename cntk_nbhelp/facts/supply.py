"""Find what training fed to each input: the code, and the whole data that its minibatches were cut from."""

import itertools
import math
from typing import Any, Dict, Hashable, List, NamedTuple, Optional

from cntk_nbhelp.ruleapi import Context, Expr, containers, handovers, live, uses

from .feed import feed_argument, inputs_of

MAX_BEHIND = 500

_SORTING = ("permutation", "argsort", "sort_values", "sample")
_DRAWING = ("choice", "randint")


class TrainingData(NamedTuple):
    """The training data of one input."""

    data: Expr  # This is what the feed holds for the input, such as `X[i : i + 32]`.
    held: Optional[Expr]  # This is the `X`, if the code shows it.
    whole: Any  # This is the array or the list of sequences, or None.

    @property
    def row_indices(self) -> List[Expr]:
        """Return what picks the rows of a minibatch out of the whole, the last pick first."""
        steps = itertools.takewhile(lambda step: step != self.held, handovers.route(self.data))
        return list(filter(None, map(handovers.row_index, steps)))


Supplies = Dict[Hashable, TrainingData]  # The keys are the inputs' `identity`.


def training_steps(trainer: Any, ctx: Context) -> List[Expr]:
    """Return the calls of `train_minibatch`, latest first, but not those that are known to be another Trainer's."""
    calls = [(call, ctx.value(call.receiver)) for call in ctx.calls("cntk.Trainer.train_minibatch")]
    return [call for call, owner in calls if owner is trainer or not live.is_cntk(owner, "Trainer")]


def loops_around(code: Expr) -> List[Expr]:
    """Return the loops that it stands in within its function or cell, innermost first."""
    loop = code.enclosing_loop
    return [loop, *loops_around(loop)] if loop and loop.contains(code) and loop != code else []


def is_partly_replaced(feed: Expr, ctx: Context) -> bool:
    """Return whether later code has set a feed's arrays anew, and not all together, so that they do not pair up."""
    names = [data for _, data in containers.written_pairs(feed) if data.is_name]
    setters = (
        next(ctx.bindings(name.spelling)).target.cell if ctx.scopes.was_set_since(name) else None for name in names
    )
    return len(set(setters)) > 1


def supplies_of(trainer: Any, ctx: Context) -> Supplies:
    """Return what the latest `train_minibatch` with a written feed gave to each input."""
    inputs = set(map(live.identity, inputs_of(trainer, "train_minibatch")))
    found: Supplies = {}
    for feed in filter(None, map(feed_argument, training_steps(trainer, ctx))):
        for key, data in containers.written_pairs(feed):
            if live.identity(key.value) in inputs:
                found.setdefault(live.identity(key.value), _supply(data))
    return found


def _supply(data: Expr) -> TrainingData:
    """Return a supply from the nearest array longer than the minibatch. Those before it may be test data or a table."""
    steps = handovers.route(data)
    cut = next((place for place, step in enumerate(steps) if handovers.row_index(step)), len(steps))
    batch = next((step for step in steps[: cut + 1] if _has_rows(step.value)), None)
    size = len(batch.value) if batch else 0
    held = next((step for step in steps[cut + 1 :] if _has_rows(step.value) and len(step.value) > size), None)
    if held or batch is None:
        return TrainingData(data, held, held.value if held else None)
    # Where the code cannot be followed further, a slice still knows the array that it is a view of.
    rows = batch.value
    base = rows.base if live.is_array(rows) else None
    if _has_rows(base) and base.shape[1:] == rows.shape[1:] and base.strides == rows.strides:  # type: ignore
        return TrainingData(data, None, base)
    return TrainingData(data, None, None) if _is_set_by_loop(batch) else TrainingData(data, batch, rows)


def _is_set_by_loop(batch: Expr) -> bool:
    """Return whether each round of the loop around it gives it other rows, so that it is not all the data."""
    binding = batch.binding
    return binding is not None and any(loop.contains(binding.target) for loop in loops_around(batch))


def _has_rows(value: Any) -> bool:
    if type(value) is list:
        return bool(value) and live.is_array(value[0])
    return live.is_array(value) and bool(value.ndim) and bool(len(value))


def row_count(supplies: Supplies) -> int:
    """Return the number of rows in the training data, or 0 if that is not known."""
    return max((len(each.whole) for each in supplies.values() if each.whole is not None), default=0)


def rows_from_all_over(trainer: Any, supplies: Supplies, count: int, skipped: int = 0) -> Optional[Dict[Any, Any]]:
    """Return a feed of up to `count` rows of the training data. Skipping those that were given before gives others."""
    inputs = inputs_of(trainer, "train_minibatch")
    wholes: List[Any] = [supplies[key].whole if key in supplies else None for key in map(live.identity, inputs)]
    if any(each is None for each in wholes) or len(set(map(len, wholes))) != 1 or skipped >= len(wholes[0]):
        return None
    total = len(wholes[0])
    stride = next(each for each in itertools.count(int(total * 0.618) or 1) if math.gcd(each, total) == 1)
    rows = sorted(place * stride % total for place in range(skipped, min(total, skipped + count)))
    return {
        variable: [whole[row] for row in rows] if type(whole) is list else whole[rows]
        for variable, whole in zip(inputs, wholes)
    }


def last_rows_fed(trainer: Any, supplies: Supplies) -> Optional[Dict[Any, Any]]:
    """Return the feed that the code would give now, if that is known without running it."""
    inputs = inputs_of(trainer, "train_minibatch")
    rows = [supplies[key].data.value if key in supplies else None for key in map(live.identity, inputs)]
    return dict(zip(inputs, rows)) if all(map(_has_rows, rows)) else None


def reorderings(supply: TrainingData, ctx: Context) -> List[Expr]:
    """Return the calls that shuffle, sort or draw the rows on their way to the input."""
    sources = value_sources(supply.data)
    drawn = [index.origin for index in supply.row_indices if supply.held and _calls_any(index.origin, *_DRAWING)]
    ordered = [step for step in sources if _calls_any(step, *_SORTING, "sort") or step.is_call_of("builtins.sorted")]
    ordered = [call for call in ordered if _may_order_rows(call, supply)] + _permutations_applied(supply, ctx)
    shuffled = [call for call in shuffles(ctx) if call.positional[0].origin in sources or is_shuffled_by(call, supply)]
    return list(dict.fromkeys([*shuffled, *ordered, *drawn]))


def _may_order_rows(call: Expr, supply: TrainingData) -> bool:
    """Return whether a call may order the data's rows. It cannot if it is known to order fewer things than that."""
    given: Any = call.positional[0].value if call.positional else None
    if type(given) is int:
        count: Optional[int] = given
    else:
        count = len(given) if _has_rows(given) else None
    return count is None or supply.whole is None or count >= len(supply.whole)


def _permutations_applied(supply: TrainingData, ctx: Context) -> List[Expr]:
    """Return the permutations with which the supply's array is indexed anywhere, as in a method that is not traced."""
    applied, attributes = [], {step.text for step in handovers.route(supply.data) if step.is_attribute}
    for call in (each for each in ctx.calls_spelled("permutation") if _calls_any(each, "permutation")):
        orders = uses.other_uses(call.assigned_to) if call.assigned_to else ()
        owners = [owner for order in orders for owner in _indexed_by(order)]
        if any(each.text in attributes or (each.value is supply.whole is not None) for each in owners):
            applied.append(call)
    return applied


def _indexed_by(order: Expr) -> List[Expr]:
    """Return the data whose rows an array of indices picks: as `X[order]`, or as `[X[at] for at in order]`."""
    loop = order.enclosing("comprehension")
    picks = [each for each in loop.find("subscript") if _runs_over(each.index, order)] if loop else []
    return [each.owner for each in (order.holder, *picks) if each and each.owner and handovers.row_index(each)]


def _runs_over(index: Optional[Expr], order: Expr) -> bool:
    return bool(index and index.binding and index.binding.iterable == order)


def is_shuffled(supply: TrainingData, ctx: Context) -> bool:
    """Return whether the rows of a minibatch are picked by chance, and not in the order of the data."""
    sources = [step for index in supply.row_indices for step in value_sources(index)]
    is_drawn = any(_calls_any(step, *_DRAWING, "permutation", "sample") for step in sources)
    return is_drawn or any(call.positional[0].origin in sources for call in shuffles(ctx))


def shuffles(ctx: Context) -> List[Expr]:
    """Return the calls that shuffle their argument in place."""
    return [call for call in ctx.calls_spelled("shuffle") if _calls_any(call, "shuffle") and len(call.positional) == 1]


def is_shuffled_by(call: Expr, supply: TrainingData) -> bool:
    """Return whether a call shuffles the supply's own array, and not just something that it was computed from."""
    given = call.positional[0]
    is_whole = supply.whole is not None and any(step.value is supply.whole for step in given.trail)
    return is_whole or given.origin in handovers.route(supply.data)


def value_sources(data: Expr) -> List[Expr]:
    """Return all that the data's values are computed from, also through the user's generators. A length is no value."""
    pending = [data, *(step for step in handovers.route(data) if handovers.row_index(step))]
    found: Dict[Expr, None] = {}
    while pending and len(found) < MAX_BEHIND:
        trail = pending.pop(0).trail
        made = trail[-1]
        if made not in found and not _is_length(made):
            found.update(dict.fromkeys(trail))
            pending += made.children
    return list(found)


def _is_length(code: Expr) -> bool:
    return code.is_call_of("builtins.len") or (code.is_attribute and code.spelling == "shape")


def _calls_any(call: Expr, *names: str) -> bool:
    """Return whether it calls one of these functions or methods of NumPy, pandas or `random`."""
    is_function = call.is_call and call.target.startswith(("numpy.", "random.")) and call.name in names
    return is_function or call.is_method_call(*names)
