"""Follow fed data back through slices, conversions, loops and generators, to the arrays behind it."""

from typing import Any, Callable, Iterator, List, Optional, Tuple

from cntk_nbhelp.live.objects import is_array, package_of
from cntk_nbhelp.live.values import UNKNOWN
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.handovers import row_index
from cntk_nbhelp.semantic.loops import looped_over

MAX_STEPS = 8


def sliced_from(data: Expr) -> Optional[Expr]:
    """Return the array that rows are picked from, such as the `X` of `X[i : i + 32]`."""
    return data.owner if row_index(data) else None


def row_counter(array: Expr) -> Optional[Expr]:
    """Return the `len(X)` or `X.shape[0]` that this `X` stands in."""
    holder = array.holder
    if holder and holder.spelling == "shape" and holder.holder and holder.holder.index:
        return holder.holder if holder.holder.index.text == "0" else None
    return holder if holder and holder.is_call_of("builtins.len") and array in holder.arguments else None


def are_set_together(name: Expr, other: Expr) -> bool:
    """Return whether two names are unpacked from one value, as in `X, Y = batch()` and `for X, Y in batches`."""
    bindings = [each.binding for each in (name, other) if each.is_name]
    targets = [binding.target.holder for binding in bindings if binding and binding.unpacked]
    return len(targets) == 2 and targets[0] == targets[1]


def parameter_behind(data: Expr) -> Optional[Expr]:
    """Return the parameter of the user's function that a name reads."""
    binding = data.binding if data.is_name else None
    return binding.target if binding and binding.target.is_parameter else None


def sources_of(data: Optional[Expr]) -> List[Expr]:
    """Return the names, nearest first, that held the data before it was sliced or converted."""
    return [step for step in _walk(data, _carried_from) if step.is_name] if data else []


def sample_behind(batch: Expr) -> Optional[Expr]:
    """Return the code for one sample of a batch, such as `read(path)` in `np.stack([read(path) for path in paths])`."""
    if batch.is_call_of("numpy.array", "numpy.asarray", "numpy.stack") and not batch.keyword("axis"):
        batch = (batch.argument(0) or batch).origin
    return batch.items[0] if batch.is_list and len(batch.items) == 1 else batch.element


def arrays_behind(data: Expr, depth: int = 0) -> Iterator[Tuple[Expr, Any]]:
    """Yield the live arrays that the data is, is a part of or is computed from, each with the code that holds it."""
    made = data.origin
    is_slice = made.index is not None and not made.index.is_literal
    holders = [step for step in data.trail if step.is_reference and is_array(step.value)]
    holders = [step for step in holders if not (is_slice and step == made)]
    iterable = made.binding.iterable if made.is_name and made.binding else None
    if iterable:
        parts = [looped_over(made) or iterable]
    elif is_slice and (not holders or holders[0].enclosing("for", "while_stmt", "def")):
        parts = made.children[:1]  # A minibatch stands for the whole that it is cut from.
    else:
        parts = [] if holders else made.children
    found = [each for part in parts for each in arrays_behind(part, depth + 1)] if depth < MAX_STEPS else []
    yield from found or [(step, step.value) for step in holders[-1:]]


def _walk(data: Expr, step_back: Callable[[Expr], Optional[Expr]]) -> List[Expr]:
    """Return the data's trail, continued from each origin that `step_back` can see past."""
    steps = data.trail
    for _ in range(MAX_STEPS):
        earlier = step_back(steps[-1])
        if earlier is None or earlier.origin in steps:
            break
        steps = steps + earlier.trail
    return steps


def _carried_from(made: Expr) -> Optional[Expr]:
    """Return the part of an expression that holds the same data."""
    if made.is_name:
        return looped_over(made)
    if made.kind in ("subscript", "list", "attribute", "binary"):
        return next(iter(made.children), None)
    if made.receiver and (made.receiver.value is UNKNOWN or _is_data(made.receiver.value)):
        return made.receiver
    passed = made.positional
    return passed[0] if passed and _is_data(passed[0].value) else None


def _is_data(value: object) -> bool:
    return is_array(value) or type(value) is list or package_of(type(value)) == "pandas"
