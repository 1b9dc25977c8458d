"""Put live values into words: shapes in Python's order, axes in plain words, and never the data itself."""

import operator
from functools import reduce
from types import FunctionType
from typing import Any, Iterable, List, Optional, Sequence, Tuple

from cntk_nbhelp.diagnosis import Comparison, Side
from cntk_nbhelp.prose import clip, counted, listed

from .objects import as_variable, is_a, is_any_array, is_cntk, is_sparse_matrix, type_name
from .values import UNKNOWN, is_number

Shape = Tuple[int, ...]

INFERRED, UNKNOWN_RANK, FREE = -1, -2, -3
MAX_SHOWN_SIZE = 1_000_000  # A larger int is likelier to be data, such as an id.
_SPECIAL_SIZES = {INFERRED: "inferred", UNKNOWN_RANK: "unknown", FREE: "free"}


def shape_of(value: Any) -> Optional[Shape]:
    """Return the shape of an array, Value or graph node (for one sample), or of a nested list by its first items."""
    variable = as_variable(value)
    if variable is not None:
        return tuple(variable.shape)
    if is_any_array(value) or is_sparse_matrix(value) or is_cntk(value, "Value", "NDArrayView"):
        return tuple(value.shape)
    lengths: List[int] = []
    while type(value) in (list, tuple) and value and len(lengths) < 10:
        lengths.append(len(value))
        value = value[0]
    if is_number(value):
        return tuple(lengths)
    return (*lengths, *value.shape) if is_any_array(value) else None


def as_shape(value: Any) -> Shape:
    """Return the shape that a size, or a list or tuple of sizes, stands for. Anything else gives an empty one."""
    sizes = tuple(value) if type(value) in (tuple, list) else (value,)
    return sizes if all(type(size) is int for size in sizes) else ()


def element_count(shape: Iterable[int]) -> int:
    return reduce(operator.mul, shape, 1)


def size_text(size: int) -> str:
    return _SPECIAL_SIZES.get(size, str(size))


def shape_text(shape: Sequence[int]) -> str:
    return f"({', '.join(map(size_text, shape))}{',' if len(shape) == 1 else ''})"


def has_sequence_axis(node: Any) -> bool:
    variable = as_variable(node)
    return variable is not None and len(variable.dynamic_axes) > 1


def axes_text(node: Any) -> str:
    """Return a graph node's dynamic axes in words."""
    variable = as_variable(node)
    axes = [axis.name for axis in variable.dynamic_axes] if variable is not None else []
    if axes == ["UnknownAxes"]:
        return "axes not known yet"
    if len(axes) < 2:
        return "a batch axis only" if axes else "no batch or sequence axis"
    named = "" if axes[1] == "defaultDynamicAxis" else f" named '{clip(axes[1], 30)}'"
    return f"a batch axis and a sequence axis{named}"


def dtype_text(value: Any) -> str:
    dtype = value.dtype
    return "" if dtype is None else getattr(dtype, "__name__", None) or dtype.name


def describe(value: Any) -> str:
    """Return a noun phrase, such as "an array of shape (64, 2), float32".

    A string, a float or a NumPy number may be an item of the user's data, so only its type is told.
    """
    variable = as_variable(value)
    if variable is not None:
        return _describe_node(value, variable)
    if is_any_array(value) or is_sparse_matrix(value):
        kind = "an array" if is_any_array(value) else "a sparse matrix"
        return f"{kind} of shape {shape_text(value.shape)}, {dtype_text(value)}"
    if is_cntk(value, "Value", "NDArrayView"):
        return f"a CNTK {type_name(value)} of shape {shape_text(value.shape)}"
    if is_cntk(value, "Function") and not is_cntk(value, "UserFunction"):
        shapes = listed(shape_text(output.shape) for output in value.outputs)
        return f"a function with {len(value.outputs)} outputs, of shapes {shapes}"
    if is_cntk(value, "MinibatchData"):
        return f"a MinibatchData of {counted(value.num_samples, 'sample')}"
    if is_cntk(value, "Trainer"):
        return f"a Trainer that has seen {counted(value.total_number_of_samples_seen, 'sample')}"
    if is_cntk(value, "Learner") and not is_cntk(value, "UserLearner"):
        return f"a learner of {counted(len(value.parameters), 'parameter')}"
    if type(value) in (list, tuple, dict, set):
        return _describe_container(value)
    return _describe_plain(value)


def _describe_plain(value: Any) -> str:
    if value is None or type(value) is bool:
        return str(value)
    if _is_size(value):
        return f"the int {value}"
    if is_number(value):
        return f"a number of type {type_name(value)}"
    if type(value) is str:
        return "a string"
    if is_a(value, FunctionType, type):
        return "a class" if is_a(value, type) else "a Python function"
    return "a value that cannot be read" if value is UNKNOWN else f"an object of type {type_name(value)}"


def describe_setting(value: Any) -> str:
    """Return a phrase such as "the string 'same'" for an option or a size, which is not data and so is quoted."""
    if is_number(value) and not (type(value) is int and value.bit_length() > 64):
        return f"the {type_name(value)} {clip(str(value), 30)}"
    return f"the string {clip(value, 60)!r}" if type(value) is str else describe(value)


def _describe_node(node: Any, variable: Any) -> str:
    if is_cntk(node, "Function") and node.placeholders:
        return "a layer or function that has not been applied to an input"
    kinds = (("is_input", "an input"), ("is_parameter", "a parameter"), ("is_constant", "a constant"))
    kind = next((words for test, words in kinds if getattr(variable, test)), "a computed value")
    if variable.is_placeholder:
        kind = "a placeholder"
    details = [f"{kind} of shape {shape_text(variable.shape)}", dtype_text(variable)]
    if variable.is_sparse:
        details.append("sparse")
    if variable.dynamic_axes:
        details.append(f"with {axes_text(variable)}")
    return ", ".join(filter(None, details))


def _is_size(value: Any) -> bool:
    return type(value) is int and abs(value) <= MAX_SHOWN_SIZE


def _describe_container(value: Any) -> str:
    kind = type_name(value)
    if type(value) is tuple and 0 < len(value) <= 6 and all(_is_size(item) for item in value):
        return f"the tuple {value}"
    if not value:
        return f"an empty {kind}"
    first = value[0] if kind in ("list", "tuple") else None
    shown = is_any_array(first) or is_cntk(first, "Variable", "Function")
    return f"a {kind} of {counted(len(value), 'item')}" + (f", the first {describe(first)}" if shown else "")


def compare_shapes(caption: str, *sides: Tuple[str, Sequence[int]]) -> Comparison:
    """Return the shapes aligned on their last axis, with the sizes that differ marked. Each side is (label, shape)."""
    common = min(len(shape) for _, shape in sides)
    differing = [
        back
        for back in range(1, common + 1)
        if len({shape[-back] for _, shape in sides if shape[-back] not in _SPECIAL_SIZES}) > 1
    ]
    return Comparison(
        caption,
        [
            Side(label, [size_text(size) for size in shape], sorted(len(shape) - back for back in differing))
            for label, shape in sides
        ],
    )
