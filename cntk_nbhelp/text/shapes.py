"""Reduce a block of a log to shapes in a few calls to C. The shape of a line is the line without its numbers."""

import collections
import re
from typing import Counter, Dict

_NUMERALS = b"0123456789abcdef.-+ \r\0"
_STATUS_CODE = re.compile(rb"failure \d+\D")
_BARE_FAILURE = b"failure".translate(None, _NUMERALS)
_MAX_STATUS_CODES = 16  # This is the limit for one block.
_AS_LETTERS = bytes.maketrans(b"0123456789", b"GHIJKLMNOP")


def shape_of(data: bytes) -> bytes:
    """Return the data without numbers, except a GPU's status codes, which are all that tells some errors apart."""
    at = data.find(b"failure ")
    for _ in range(_MAX_STATUS_CODES):
        code = at >= 0 and _STATUS_CODE.search(data, at)
        if not code:
            break
        data, at = data.replace(code.group(), code.group().translate(_AS_LETTERS)), code.end()
    return data.translate(None, _NUMERALS)


def count_shapes(block: bytes) -> Dict[bytes, int]:
    """Return how often each line of `shape_of(block)` occurs."""
    counts = _count_lines(block.translate(None, _NUMERALS))
    failures = sum(count * shape.count(_BARE_FAILURE) for shape, count in counts.items())
    code = _STATUS_CODE.search(block) if failures else None
    if not code:
        return counts
    if block.count(code.group()) != failures or not code.group().translate(None, _NUMERALS).endswith(b":"):
        return _count_lines(shape_of(block))
    # With one status code throughout, it can be put back into the few shapes instead of into every line.
    coded = shape_of(code.group())
    return {shape.replace(_BARE_FAILURE + b":", coded): count for shape, count in counts.items()}


def _count_lines(shapes: bytes) -> Counter[bytes]:
    """Return how often each line occurs.

    A program in a loop prints the same few in turn, and then one turn is enough.
    """
    period = shapes.find(b"\n" + shapes[: shapes.find(b"\n") + 1]) + 1
    if not period or not shapes.startswith(shapes[period:]):
        return collections.Counter(shapes.split(b"\n"))
    turns, rest = divmod(len(shapes), period)
    counts = collections.Counter(shapes[:rest].split(b"\n"))
    for shape in shapes[: period - 1].split(b"\n"):
        counts[shape] += turns
    return counts
