"""Leave a comment where the meaning is still open, if the signs of age that showed this have been rewritten."""

import ast
import re
from typing import List, Sequence

from cntk_nbhelp.syntax.editing import python_tree

from . import python_2
from .sources import MARK, Remark, upgrade_sources


def with_marks(sources: Sequence[str], remarks: Sequence[Remark]) -> List[str]:
    """Return the upgraded cells, with a mark for each of their remarks that another upgrade would not make."""
    left = {remark for remark in remarks if remark.is_left}
    again = {(each.cell, each.text) for each in upgrade_sources(sources).remarks} if left else set()
    results = list(sources)
    for remark in sorted(left, reverse=True):
        if (remark.cell, remark.text) not in again:
            results[remark.cell] = _marked(results[remark.cell], remark)
    return results


def _marked(source: str, remark: Remark) -> str:
    """Return the source with the mark above its line, or higher up if a comment cannot stand there."""
    lines = source.split("\n")
    for at in reversed(range(min(remark.line, len(lines)))):
        indent = re.sub(r"(?s)\S.*", "", lines[at])
        end = "\r" if "\r\n" in source else ""
        text = "\n".join([*lines[:at], f"{indent}{MARK}{remark.text}{end}", *lines[at:]])
        if _structure(text) == _structure(source):
            return text
    return source


def _structure(source: str) -> str:
    tree = python_tree(python_2.readable(source))
    return ast.dump(tree) if tree else source
