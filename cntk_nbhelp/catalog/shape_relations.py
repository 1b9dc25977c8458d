"""Test how the shape that a message says was given relates to the one that was wanted."""

import functools
import operator
import re
from typing import Callable, Dict, Mapping, Optional, Tuple

Shape = Tuple[int, ...]

_SHAPE = re.compile(r"\[?((?:\d{1,12}(?: x \d{1,12}){0,11})?)\]?")


def _size(shape: Shape) -> int:
    return functools.reduce(operator.mul, shape, 1)


def _is_channels_last(given: Shape, wanted: Shape) -> bool:
    if len(wanted) != 3 or len(given) < 3 or given[-1] != wanted[0]:
        return False
    return wanted[0] == 3 or given[-3:-1] == wanted[1:]


def _is_transposed(given: Shape, wanted: Shape) -> bool:
    if len(wanted) == 1:
        return len(given) == 2 and given[0] == wanted[0] > 1
    return len(wanted) == 2 and given[-2:] == wanted[::-1]


# The given shape may start with a batch axis, a sequence axis or both.
RELATIONS: Dict[str, Callable[[Shape, Shape], bool]] = {
    "channels-last": _is_channels_last,
    "first-axis-missing": lambda given, wanted: len(wanted) > 1 and wanted[0] > 1 and given == wanted[1:],
    "one-number": lambda given, wanted: len(wanted) == 1 and wanted[0] > 1 and given[-1:] in ((), (1,)),
    "transposed": _is_transposed,
    "same-count": lambda given, wanted: any(_size(given[at:]) == _size(wanted) for at in range(len(given))),
}


def shows_relation(name: str, captures: Mapping[str, str]) -> bool:
    given, wanted = _shape(captures.get("given")), _shape(captures.get("wanted"))
    return given is not None and wanted is not None and RELATIONS[name](given, wanted)


def _shape(printed: Optional[str]) -> Optional[Shape]:
    """Return the printed shape as numbers, or None if it is absent, cut short or has a free size."""
    found = _SHAPE.fullmatch(printed) if printed else None
    return tuple(map(int, re.findall(r"\d+", found.group(1)))) if found else None
