"""Read from the source the shape of an array that is gone, or has not been made yet."""

from typing import Iterator, List, Optional

from cntk_nbhelp.facts.fed_data import data_shape
from cntk_nbhelp.ruleapi import UNKNOWN, Expr, containers, handovers, live

MAX_STEPS = 30

_PASSING_ON = ("numpy.array", "numpy.asarray", "numpy.stack", "numpy.float32", "numpy.ascontiguousarray")
_FILLERS = ("numpy.zeros", "numpy.ones", "numpy.full", "numpy.empty")


def makers_of(data: Optional[Expr]) -> Iterator[Expr]:
    """Yield what made the data, and then what made each array that it has its last axis from."""
    pending = [data] if data else []
    for each in pending:
        *steps, made = handovers.route(each)
        yield from (step for step in steps if step.index)
        yield made
        if len(pending) < MAX_STEPS:
            pending += _parts_with_last_axis(made)
            if steps and made.is_list:
                pending += containers.appended(made, steps[-1])


def size_in_data(data: Optional[Expr], size: int) -> Optional[Expr]:
    """Return what gave the data's last axis this size, such as the `n` of `np.eye(n)[labels]`."""
    last = (each for made in makers_of(data) for each in _sizes(made)[-1:] or _cut_length(made))
    return next((each for each in last if type(each.value) is int and each.value == size), None)


def last_size_of(data: Expr) -> Optional[int]:
    """Return the size of the data's last axis, if the call that made it says."""
    size = next((each.value for made in makers_of(data) for each in _sizes(made)[-1:]), None)
    return size if type(size) is int else None


def is_cut_into_windows(data: Optional[Expr], length: int) -> bool:
    """Return whether each sample is a run of rows from a longer series, which may have this length."""
    lengths = (each.value for made in makers_of(data) for each in _cut_length(made))
    return any(each is UNKNOWN or (type(each) is int and each == length) for each in lengths)


def _cut_length(made: Expr) -> List[Expr]:
    """Return the `n` of a window `series[i : i + n]` or `series[i : i + n, 0]` that is collected in a list."""
    rows = (made.index.items or [made.index])[0] if made.index else None
    stop = rows.bounds[1] if rows and rows.bounds else None
    is_collected = made.holder is not None and (made.holder.is_method_call("append") or made.holder.element == made)
    return stop.operands[1:] if stop and stop.operator == "+" and is_collected else []


def count_in_data(data: Optional[Expr], count: int, depth: int = 0) -> Optional[Expr]:
    """Return what gave the data this many rows, such as the `n` of `np.zeros((n, 4))`."""
    if data is None:
        return None
    made = data.origin
    sizes = _sizes(made)
    if sizes:
        first = sizes[0]
        return first if type(first.value) is int and first.value == count else None
    parts = _parts_with_last_axis(made) if (made.is_call or made.operator) and depth < MAX_STEPS else []
    return next(filter(None, (count_in_data(part, count, depth + 1) for part in parts)), None)


def sample_shape_of(batch: Expr, depth: int = 0) -> Optional[live.Shape]:
    """Return the shape of one sample in a batch, or None if neither its value nor its source tells."""
    steps = handovers.route(batch)
    live_shape = next((data_shape(step.value) for step in steps if live.is_any_array(step.value)), None)
    made = steps[-1]
    if live_shape or depth > MAX_STEPS:
        return live_shape and live_shape[1:]
    if made.is_call_of("numpy.eye", "numpy.identity"):
        return live.as_shape([size.value for size in _sizes(made)[-1:]]) or None
    if _sizes(made):
        return live.as_shape([size.value for size in _sizes(made)[1:]]) or None
    order = [each.value for each in transposition(made)]
    if order:
        source = made.argument(0) if made.is_call_of("numpy.transpose") else made.receiver
        shape = (sample_shape_of(source, depth + 1) if source else None) or ()
        return tuple(shape[at - 1] for at in order[1:]) if order[0] == 0 and len(shape) == len(order) - 1 else None
    if made.is_method_call("reshape"):
        shape = live.as_shape([size.value for size in _unpacked(made.positional)[1:]])
        return shape if shape and min(shape) > 0 else None
    is_kept = made.is_method_call("astype", "copy") or made.is_call_of(*_PASSING_ON) or made.operator
    parts = _parts_with_last_axis(made) if is_kept and not made.is_call_of("numpy.stack") else []
    return next(filter(None, (sample_shape_of(part, depth + 1) for part in parts)), None)


def transposition(made: Expr) -> List[Expr]:
    """Return the axes that a call of `transpose` lists, if they are all numbers."""
    if made.is_call_of("numpy.transpose"):
        given = made.positional[1:]
    else:
        given = made.positional if made.is_method_call("transpose") else []
    axes = _unpacked(given)
    are_numbers = all(type(each.value) is int for each in axes)
    return axes if are_numbers and sorted(each.value for each in axes) == list(range(len(axes))) else []


def _unpacked(arguments: List[Expr]) -> List[Expr]:
    return arguments[0].items if len(arguments) == 1 else arguments


def _sizes(made: Expr) -> List[Expr]:
    """Return the sizes with which a call makes an array."""
    if made.is_call_of("numpy.eye", "numpy.identity", "scipy.sparse.eye"):
        return list(filter(None, [made.argument(0, "N"), made.argument(1, "M")]))
    if made.is_call_of("cntk.Value.one_hot"):
        return list(filter(None, [made["batch"], made["num_classes"]]))
    is_random = made.target.startswith(("numpy.random.", "numpy.RandomState."))
    if not (made.is_call and (is_random or made.is_call_of(*_FILLERS))):
        return []
    shapes = [each.origin.items for each in made.arguments if each.origin.is_tuple]
    return shapes[0] if shapes else made.positional


def _parts_with_last_axis(made: Expr) -> List[Expr]:
    """Return the parts of an expression that have its last axis."""
    if made.is_method_call("astype", "copy"):
        return list(filter(None, [made.receiver]))
    if made.is_call_of(*_PASSING_ON):
        return made.positional[:1]
    owner = made.owner if made.index and not made.index.items else None
    return list(filter(None, [owner, made.element, *made.items[:1], *made.operands]))
