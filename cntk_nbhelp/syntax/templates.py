"""A template is Python in which `{name}` stands for any expression, and `{cntk.relu}` for a library's name.

To the parser both are sets of one item, so a template has an ordinary tree, and braces within a string stay text.
"""

import re
from typing import List, Set

from .cells import Cell
from .code import Code
from .editing import parses

_SLOT = re.compile(r"\{([^\W\d]\w*(?:\.\w+)*)\}")
_USUAL_NAMES = {"C": "cntk", "cntk": "cntk", "np": "numpy", "numpy": "numpy"}
_QUOTED_OR_BLANK = re.compile(r"""("[^"\n]*"|'[^'\n]*')|#.*|\s+""")


def template_statements(template: str) -> List[Code]:
    return Code(Cell(template + "\n")).body


def placeholder(part: Code) -> str:
    """Return the `x` of `{x}`, or nothing."""
    slot = _slot(part)
    return "" if "." in slot else slot


def placeholders_in(template: str) -> Set[str]:
    return set(filter(None, map(placeholder, Code(Cell(template)).find("set"))))


def library_name(part: Code) -> str:
    """Return the path that `{cntk.relu}` or `C.relu` stands for, or nothing."""
    first, _, rest = part.text.partition(".")
    if part.is_attribute and first in _USUAL_NAMES and re.fullmatch(r"[\w.]+", rest):
        return f"{_USUAL_NAMES[first]}.{rest}"
    first, _, rest = _slot(part).partition(".")
    return f"{_USUAL_NAMES.get(first, first)}.{rest}" if rest else ""


def compact(code: Code) -> str:
    """Return the text without its comments and layout, for telling whether two pieces are written alike."""
    return _QUOTED_OR_BLANK.sub(lambda found: found.group(1) or "", code.text)


def is_python(template: str) -> bool:
    return parses(_SLOT.sub(r"\1", template))


def _slot(part: Code) -> str:
    found = _SLOT.fullmatch(part.text) if part.kind == "set" else None
    return found.group(1) if found else ""
