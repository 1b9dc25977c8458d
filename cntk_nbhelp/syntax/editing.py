"""Apply changes to a cell's text, under the one check that every edit must pass."""

import ast
import io
import textwrap
import tokenize
import warnings
from collections import Counter
from typing import Iterable, List, Optional

from .changes import TextEdit
from .magics import masked


class BadEdit(ValueError):
    """The changes would harm the cell, so they must not be offered."""


def edited(source: str, changes: Iterable[TextEdit]) -> str:
    """Return the source after the changes. Raise BadEdit unless it parses, has all its comments, and differs."""
    result = spliced(source, changes)
    if result == source:
        raise BadEdit("it changes nothing")
    if not parses(result):
        raise BadEdit("the result does not parse")
    if "#" in source and Counter(comments_in(source)) - Counter(comments_in(result)):
        raise BadEdit("it loses a comment")
    return result


def spliced(source: str, changes: Iterable[TextEdit]) -> str:
    """Return the source after the changes. Raise BadEdit if two overlap, but check nothing else."""
    newline = next((end for end in ("\r\n", "\n", "\r") if end in source), "\n")
    pieces, copied = [], 0
    for change in sorted(dict.fromkeys(changes), key=lambda change: (change.start, change.end)):
        if change.start < copied:
            raise BadEdit("two changes overlap")
        pieces += [source[copied : change.start], change.text.replace("\r\n", "\n").replace("\n", newline)]
        copied = change.end
    return "".join(pieces) + source[copied:]


def parses(source: str) -> bool:
    return python_tree(source) is not None


def python_tree(source: str) -> Optional[ast.Module]:
    """Return the tree that Python itself makes of a cell, with its magics masked, or None if it does not parse."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # The user has already seen those about escapes in strings.
            return ast.parse(_as_python(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # The last two mean that it is nested too deeply.
        return None


def _as_python(source: str) -> str:
    return textwrap.dedent(masked(source).replace("\r\n", "\n"))


def comments_in(source: str) -> List[str]:
    comments = []
    try:
        for token in tokenize.generate_tokens(io.StringIO(_as_python(source)).readline):
            if token.type == tokenize.COMMENT:
                comments.append(token.string.rstrip())
    except (tokenize.TokenError, SyntaxError):
        pass  # An edit may be about to make the source valid, so the comments found so far are kept.
    return comments
