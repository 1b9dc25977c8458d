"""Arrays that are made from a shape alone, such as `np.zeros((1, 5))`, and later code that shares a wrong size."""

from typing import Iterator, List, Sequence, Set, Tuple

from cntk_nbhelp.facts.fed_data import data_shape
from cntk_nbhelp.facts.feed import feed_argument
from cntk_nbhelp.ruleapi import Context, Expr, TextEdit, edits, live, roles, uses

_FROM_SHAPE = ("numpy.zeros", "numpy.ones", "numpy.empty", "numpy.full", "numpy.random.random")
_FROM_SIZES = ("numpy.random.rand", "numpy.random.randn")


def resized(data: Expr, old: live.Shape, new: live.Shape, done: Sequence[TextEdit] = ()) -> List[TextEdit]:
    """Return the edits that change the samples of a made-up array from one shape to another; none for real data."""
    made = data.origin
    while made.receiver and made.is_method_call("astype"):
        made = made.receiver.origin
    shape = made.argument(0, "shape", "size") if made.is_call_of(*_FROM_SHAPE) else None
    if shape:
        sizes = shape.origin.items
    elif made.is_call_of(*_FROM_SIZES):
        sizes = made.positional
    else:
        sizes = []
    sizes = sizes[-len(old) :]
    if len(old) != len(new) or tuple(size.value for size in sizes) != old:
        return []
    wrong = [(size, wanted) for size, wanted in zip(sizes, new) if size.value != wanted and not is_reached(size, done)]
    return [edits.set_value(size, str(wanted)) for size, wanted in wrong]


def later_repeats(
    ctx: Context, declaration: Expr, old: live.Shape, new: live.Shape, done: List[TextEdit]
) -> List[TextEdit]:
    """Return the edits to the cells that have not run, once the input declared there takes samples of a new shape.

    They resize the arrays that are made up for it, and each other input that is given the same data or the same model.
    """
    later = [root for root in ctx.cells_with() if not root.cell.has_run]
    pairs = [pair for root in later for mapping in root.find("dict") for pair in mapping.pairs]
    pairs += (pair for root in later for call in root.calls(*roles.EVALUATING) for pair in _only_input(call))
    inputs, changes = [declaration], []
    for other in (call for root in later for call in root.calls(*roles.INPUTS)):
        written = other["shape"]
        fed = (data_shape(data.value) or () for key, data in pairs if key.origin == other)
        has_same_data = any(shape[-len(new) :] == new for shape in fed)
        is_twin = has_same_data or bool(_models_applied_to(other) & _models_applied_to(declaration))
        if written and old in (written.value, (written.value,)) and is_twin:
            inputs.append(other)
            if not is_reached(written, done):
                changes += edits.set_size(written, new)
    return changes + [edit for key, data in pairs if key.origin in inputs for edit in resized(data, old, new, done)]


def is_reached(size: Expr, changes: Sequence[TextEdit]) -> bool:
    """Return whether the edits change a constant that this size is written with."""
    steps = [step for part in (size, *size.origin.items) for step in part.trail]
    return any(edits.replace(step, change.text) == change for step in steps for change in changes)


def _only_input(call: Expr) -> Iterator[Tuple[Expr, Expr]]:
    """Yield the declaration of the input with its data, for `z.eval(data)`."""
    data = feed_argument(call)
    declared = call.receiver.calls_behind(*roles.INPUTS) if call.receiver and data and not data.origin.is_dict else []
    if data and len(set(declared)) == 1:
        yield declared[0], data


def _models_applied_to(declaration: Expr) -> Set[Expr]:
    """Return where each layer or model was made that is kept under a name, and is applied to this input."""
    name = declaration.assigned_to
    places = [declaration, *(uses.other_uses(name) if name and name.is_name else ())]
    calls = (place.holder for place in places if place.origin == declaration)
    made = (call.function.origin for call in calls if call and call.is_call and call.function.is_reference)
    return {each for each in made if each.is_call}
