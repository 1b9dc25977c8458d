"""The operators and functions that are safe to apply to the user's values: quick ones that run none of their code."""

import math
import operator
import sys
from typing import Any, Callable, Dict, Sequence

from .objects import is_any_array, is_array
from .values import MAX_COPIED_VALUES, UNKNOWN, is_number

MAX_ITEMS = 10_000

_ARITHMETIC: Dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": lambda base, power: base**power if abs(power) <= 64 and abs(base) <= 1 << 64 else UNKNOWN,
}
_COMPARISONS: Dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda item, items: item in items,
    "not in": lambda item, items: item not in items,
}
_FUNCTIONS = (abs, bool, float, int, len, max, min, ord, range, round, set, sum, math.ceil, math.floor)


def arithmetic(symbol: str, left: Any, right: Any) -> Any:
    """Return the result of an operator on two numbers, or of `+` on two sequences of one type; or else UNKNOWN."""
    joins = symbol == "+" and type(left) in (str, tuple, list) and type(right) is type(left)
    return _ARITHMETIC[symbol](left, right) if joins or (is_number(left) and is_number(right)) else UNKNOWN


def compared(symbol: str, left: Any, right: Any) -> Any:
    """Return the result of a comparison of plain values, or UNKNOWN for any others."""
    return _COMPARISONS[symbol](left, right) if _is_plain(left) and _is_plain(right) else UNKNOWN


def is_pure(function: Any) -> bool:
    return any(function is each for each in (*_FUNCTIONS, _numpy("max"), _numpy("unique"))) and function is not None


def result_of_call(function: Any, arguments: Sequence[Any]) -> Any:
    """Return the result of a function that `is_pure`, or UNKNOWN if the arguments are not safe to give it."""
    first = arguments[0]
    if function is len and (type(first) in (list, tuple, dict, set, str) or is_any_array(first)):
        return len(first)
    if is_array(first):
        return summary(function, first) if len(arguments) == 1 else UNKNOWN
    is_pythons = any(function is each for each in _FUNCTIONS)
    return function(*arguments) if is_pythons and all(map(_is_plain, arguments)) else UNKNOWN


def summary(function: Any, labels: Any) -> Any:
    """Return the largest or the distinct values of an array, as in `y.max() + 1` or `len(np.unique(y))`."""
    if not is_array(labels) or labels.dtype.kind not in "iuf" or labels.size > MAX_COPIED_VALUES:
        return UNKNOWN
    if function is max or function is _numpy("max"):
        return labels.max().item()
    return _numpy("unique")(labels).tolist() if function is set or function is _numpy("unique") else UNKNOWN


def _is_plain(value: Any) -> bool:
    items = value if type(value) in (list, tuple) and len(value) <= MAX_ITEMS else [value]
    return all(type(item) in (bool, str, type(None)) or is_number(item) for item in items)


def _numpy(name: str) -> Any:
    return getattr(sys.modules.get("numpy"), name, None)
