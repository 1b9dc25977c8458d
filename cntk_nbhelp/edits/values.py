"""Edits to a value. They choose between its use and its definition, by who else uses that definition."""

from typing import List, Sequence

from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.uses import UseTest, unshared_definition
from cntk_nbhelp.syntax.changes import TextEdit

from .expressions import replace, swap


def set_value(use: Expr, text: str, follows: UseTest = lambda other: False) -> TextEdit:
    """Return the edit that gives a use another value, at its earliest definition that serves nothing else.

    Other uses for which `follows` is true are meant to change along with it.
    """
    return replace(unshared_definition(use, follows), text)


def set_size(use: Expr, shape: Sequence[int], follows: UseTest = lambda other: False) -> List[TextEdit]:
    """Return the edits that change a size or a shape, as `set_value` does. Only the sizes that differ change."""
    written = unshared_definition(use, follows)
    if len(written.items) == len(shape):
        wrong = [(part, size) for part, size in zip(written.items, shape) if part.value != size]
        return [set_value(part, str(size), follows) for part, size in wrong]
    return [replace(written, str(shape[0] if len(shape) == 1 else tuple(shape)))]


def swap_values(one: Expr, other: Expr) -> List[TextEdit]:
    """Return the edits that exchange two values, in the call that passes both on if there is one."""
    first, second = unshared_definition(one), unshared_definition(other)
    return swap(first, second) if first.statement == second.statement else swap(one, other)
