"""Read an attribute or an item of a live object, where that runs none of the user's code."""

import inspect
from types import FunctionType, ModuleType
from typing import Any, List, Sequence

from .objects import attributes, is_a, is_any_array, is_array, is_cntk, is_numpy_scalar, is_sparse_matrix


class _Unknown:
    def __repr__(self) -> str:
        return "UNKNOWN"


UNKNOWN: Any = _Unknown()

MAX_COPIED_VALUES = 1_000_000

# These properties only read. Any other could search the graph, initialise parameters or be the user's own.
_CNTK_PROPERTIES = frozenset(
    {"arguments", "constants", "inputs", "output", "outputs", "parameters", "placeholders", "root_function"}
    | {"dtype", "dynamic_axes", "name", "shape"}
    | {"evaluation_function", "loss_function", "model", "parameter_learners"}
)
_ARRAY_PROPERTIES = frozenset({"T", "dtype", "ndim", "shape", "size"})


def is_number(value: object) -> bool:
    return type(value) in (int, float) or is_numpy_scalar(value)


def as_list(value: Any) -> List[Any]:
    """Return the items of a list or tuple, or else the value as the only item."""
    return list(value) if type(value) in (list, tuple) else [value]


def is_numeral(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def read_attribute(owner: Any, name: str) -> Any:
    """Return `owner.name`, or UNKNOWN if reading it would run code. A method comes back as its plain function."""
    if owner is UNKNOWN:
        return UNKNOWN
    if name in attributes(owner) or is_a(owner, ModuleType):
        return attributes(owner).get(name, UNKNOWN)
    if name == "streams" and is_cntk(owner, "MinibatchSource"):  # The property keeps its result here.
        return attributes(owner).get("_streams") or UNKNOWN
    if name == "data" and is_cntk(owner, "MinibatchData"):
        return owner.data
    if is_cntk(owner, "Record"):
        return dict.get(owner, name, UNKNOWN)
    if (is_any_array(owner) or is_sparse_matrix(owner)) and name in _ARRAY_PROPERTIES:
        return getattr(owner, name, UNKNOWN)
    if name in field_names_of(owner):
        return tuple.__getitem__(owner, field_names_of(owner).index(name))
    found = inspect.getattr_static(owner, name, UNKNOWN)
    if is_cntk(owner) and name in _CNTK_PROPERTIES:
        # A Function lends its output's properties, so `shape` is not on its class.
        readable = found is UNKNOWN or (type(found) is property and found.fget.__module__.startswith("cntk"))
        return getattr(owner, name, UNKNOWN) if readable else UNKNOWN
    if found is UNKNOWN and is_cntk(owner, "Function") and not name.startswith("_"):
        return _named_parameter(owner, name)
    if type(found) is staticmethod:
        return found.__func__
    is_descriptor = inspect.getattr_static(type(found), "__get__", None) is not None
    return found if type(found) is FunctionType or not is_descriptor else UNKNOWN


def field_names_of(value: Any) -> Sequence[str]:
    """Return the fields of a `namedtuple`, and none for anything else."""
    fields = inspect.getattr_static(value, "_fields", None) if is_a(value, tuple) and type(value) is not tuple else None
    return fields if type(fields) is tuple and all(type(field) is str for field in fields) else ()


def _named_parameter(function: Any, name: str) -> Any:
    """Return the `W` of `layer.W`. CNTK searches the graph for it, so it is asked only for a parameter's name."""
    try:
        return getattr(function, name) if any(each.name == name for each in function.parameters) else UNKNOWN
    except (AttributeError, ValueError):  # The parameter lies too deep, or several have the name.
        return UNKNOWN


def read_item(container: Any, index: Any) -> Any:
    """Return `container[index]`, or UNKNOWN if reading it would run code or copy much."""
    if is_a(container, dict):
        return dict.get(container, index, UNKNOWN) if is_plain_key(index) else UNKNOWN
    if type(container) in (list, tuple, str) or is_array(container) or _is_view(container, index):
        return container[index] if _is_cheap_index(container, index) else UNKNOWN
    return UNKNOWN


def is_plain_key(key: object) -> bool:
    return type(key) in (str, int) or is_cntk(key, "Variable", "Function", "StreamInformation")


def _is_view(container: Any, index: Any) -> bool:
    """Return whether indexing gives a view of an array, which reads none of its values."""
    parts = index if type(index) is tuple else (index,)
    is_basic = all(type(part) in (slice, int) for part in parts)
    return is_any_array(container) and is_basic and sum(type(part) is int for part in parts) < container.ndim


def _is_cheap_index(container: Any, index: Any) -> bool:
    if type(index) is tuple:
        return all(_is_cheap_index(container, part) for part in index)
    if type(index) is slice:
        return all(bound is None or is_number(bound) for bound in (index.start, index.stop, index.step))
    if is_array(index) and is_array(container):  # Indexing by an array copies.
        return index.dtype.kind in "iub" and index.size * container[:1].size <= MAX_COPIED_VALUES
    return index is None or index is Ellipsis or is_number(index)
