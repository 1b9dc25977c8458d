"""Make a cell that holds IPython syntax parse as Python, with every other character left in its place."""

import re
from typing import List

_TOKEN = re.compile(
    r"""
      (?P<start>^[ \t]*)
      (?P<magic>(?:\w[\w.]*(?:[ ]*,[ ]*\w+)*[ ]*=[ ]*)?(?:%{1,2}[A-Za-z_]|!(?!=))|\?|[\w.]+\?+[ ]*\r?$)
    | \#[^\n]*
    | '''(?:[^\\]|\\.)*?(?:'''|\Z) | \"\"\"(?:[^\\]|\\.)*?(?:\"\"\"|\Z)
    | '(?:[^\\'\n]|\\.)*'? | "(?:[^\\"\n]|\\.)*"?
    | \\\r?\n[ \t]*\S?
    | (?P<bracket>[][(){}])
    """,
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
_REST_OF_LINE = re.compile(r"(?:\\\r?\n|[^\r\n])*")
_TIMED = re.compile(r"(\w[\w, ]*=[ ]*)?%time ")
_CELL_MAGIC = re.compile(r"\s*%%(\w+)")

# The body of these cell magics is Python that runs in the user's namespace.
_PYTHON_BODIES = frozenset({"time", "timeit", "capture", "prun", "debug", "cntk_expect"})


def masked(source: str) -> str:
    """Return the source with each magic or shell line replaced by a harmless statement of the same length."""
    cell_magic = _CELL_MAGIC.match(source)
    if cell_magic and cell_magic.group(1) not in _PYTHON_BODIES:
        return _blank(source)
    pieces: List[str] = []
    copied = position = depth = 0
    while True:
        token = _TOKEN.search(source, position)
        if not token:
            return "".join(pieces) + source[copied:]
        position = token.end()
        if token.group("bracket"):
            depth = max(0, depth + (1 if token.group() in "([{" else -1))
        elif token.group("magic") and not depth:
            start = token.end("start")
            stand_in = _stand_in(source, start)
            pieces += [source[copied:start], stand_in]
            copied = position = start + len(stand_in)


def _stand_in(source: str, start: int) -> str:
    """Return the Python that takes the place of the magic which begins at `start`."""
    timed = _TIMED.match(source, start)
    if timed:  # What follows `%time` is Python, and can be edited.
        return timed.group(1) + " " * len("%time ") if timed.group(1) else "pass; "
    line = _REST_OF_LINE.match(source, start)
    return "_" + _blank(line.group() if line else "")[1:]


def _blank(text: str) -> str:
    return re.sub(r"[^\r\n]", " ", text)
