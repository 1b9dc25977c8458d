"""Tell what pandas' removed `.ix` meant: labels on an axis of numbers, and otherwise positions for whole numbers."""

from typing import List, Optional

from cntk_nbhelp import edits
from cntk_nbhelp.live.objects import is_array, package_of
from cntk_nbhelp.live.values import UNKNOWN
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.changes import TextEdit

_AXES = ("index", "columns")


def indexer_changes(ix: Expr) -> List[TextEdit]:
    """Return the changes to `.loc` or `.iloc`, or none if the table or a key is not at hand."""
    table, subscript = ix.children[0], ix.parent
    frame = table.value
    if subscript is None or subscript.index is None or package_of(type(frame)) != "pandas":
        return []
    keys = subscript.index.items if subscript.index.is_tuple else [subscript.index]
    keyed = [(key, axis) for key, axis in zip(keys, _AXES) if key.text != ":"]
    by_position = [False if getattr(frame, axis).dtype.kind in "iuf" else _is_position(key) for key, axis in keyed]
    if None in by_position:
        return []
    if all(by_position):
        return [edits.rename(ix, "iloc")]
    positions = (pair for pair, is_position in zip(keyed, by_position) if is_position)
    labels = [edits.replace(key, f"{table.operand}.{axis}[{key.text}]") for key, axis in positions]
    return [edits.rename(ix, "loc"), *labels]


def _is_position(key: Expr) -> Optional[bool]:
    """Return whether a key picks by position and not by label or mask, or None if that cannot be told."""
    parts = list(filter(None, key.bounds)) or key.items
    if parts:
        known = [found for found in map(_is_position, parts) if found is not None]
        return all(known) if known else None
    value = key.value
    if value is UNKNOWN:
        if key.operator in ("+", "-", "*", "//") or key.is_call_of("builtins.int", "builtins.len", "builtins.range"):
            return True
        return False if key.operator else None  # Any other operator makes a mask.
    first = value[0] if type(value) in (list, range) and value else value
    is_numeric = is_array(first) or package_of(type(first)) == "numpy"
    return first.dtype.kind in "iu" if is_numeric else type(first) is int
