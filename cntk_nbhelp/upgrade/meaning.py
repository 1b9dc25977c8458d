"""This record describes one place whose meaning has changed since the program was written."""

from typing import Callable, NamedTuple, Sequence

from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.changes import TextEdit

from .usage import Use

Speller = Callable[[str, Use], str]  # This says how to write a path of 2.7 beside a use.


class Meaning(NamedTuple):
    """This is a place, how its meaning changed, and the edits that keep it. With none, it is left to the user."""

    code: Expr
    story: str
    changes: Sequence[TextEdit] = ()
