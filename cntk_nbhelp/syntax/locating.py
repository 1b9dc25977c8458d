"""Find the expression that a frame was evaluating. A line number is too coarse: `Dense(3)(x)` holds two calls."""

import ast
import re
import warnings
from types import TracebackType
from typing import Any

from executing import Source

from .cells import Cell
from .code import Code

# Before Python 3.11, `executing` compiles the code again for each candidate in the statement.
MAX_COMPILED_CHARACTERS = 3_000_000

_BODIES = ("suite", "simple_stmt", "file_input")
_KINDS = {
    ast.Call: "call",
    ast.Attribute: "attribute",
    ast.Subscript: "subscript",
    ast.BinOp: "binary",
    ast.Name: "name",
}


class _SimpleStatements(Source):
    """A Source that sees only a line's simple statements.

    In a cell's `for row in rows: f(row)`, `executing` finds the call in both statements, and calls it ambiguous.
    """

    def statements_at_line(self, lineno: int) -> Any:  # type: ignore[override]
        return {statement for statement in super().statements_at_line(lineno) if not hasattr(statement, "body")}


class _CompoundStatements(Source):
    """A Source that sees only a line's compound statements, for the `rows` of `for row in rows: f(row)`."""

    def statements_at_line(self, lineno: int) -> Any:  # type: ignore[override]
        return {statement for statement in super().statements_at_line(lineno) if hasattr(statement, "body")}


def running_expression(cell: Cell, line: int, link: TracebackType) -> Code:
    """Return the expression that a frame was evaluating on this line of the cell, or else its statement."""
    statement = statement_at(Code(cell), line)
    whole_line = statement.parent
    if whole_line and whole_line.kind == "simple_stmt" and len(whole_line.children) > 1:  # The line is like `a(); b()`.
        statement = whole_line
    if _count_candidates(statement) * len(cell.source) > MAX_COMPILED_CHARACTERS:
        return statement
    shift = line - link.tb_lineno
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Python has already warned of this code, when it first compiled it.
        running = _executing(link, cell, shift)
        found = _counterpart(running, statement, shift)
        head = whole_line.parent if whole_line and whole_line.kind == "simple_stmt" else None
        if found == statement and head and head.kind not in _BODIES:  # In `if a(): b()` it may be in the test.
            in_head = _counterpart(running, head, shift)
            return statement if in_head == head else in_head
        return found


def statement_at(root: Code, line: int) -> Code:
    """Return the innermost statement on a line; for `if`, `for` and the like, the whole of it."""
    lines = root.cell.source.split("\n")
    start = sum(len(text) + 1 for text in lines[: line - 1])
    end = start + len(lines[min(line, len(lines)) - 1])
    found = node = root.node
    while True:
        inner = [child for child in node.children if child.start <= end and child.end > start]
        bodies = [child for child in inner if child.kind in _BODIES or node.kind in _BODIES or child.kind == "def"]
        if not bodies:
            return root.at(found)
        in_body, node = node.kind in _BODIES, bodies[-1]
        if node.kind not in _BODIES and in_body:
            found = node


def _count_candidates(statement: Code) -> int:
    """Return how many expressions of its commonest kind a statement holds outside its body."""
    heads = [part for part in statement.children if part.kind not in _BODIES]
    return max(sum(len(part.node.of_kind(kind)) for part in heads) for kind in _KINDS.values())


def _executing(link: TracebackType, cell: Cell, shift: int) -> Any:
    """Return what `executing` finds for a frame. `shift` is the number of the cell's lines above the frame's code."""
    if link.tb_frame.f_code.co_filename.startswith("<timed "):
        from . import timed  # This imports IPython, which a script has no need of.

        return timed.executing(link, cell, shift)
    running = Source.executing(link)
    if running.node is None and len(running.statements or ()) > 1:
        running = _SimpleStatements.executing(link)
        return running if running.node else _CompoundStatements.executing(link)
    return running


def _counterpart(running: Any, statement: Code, shift: int) -> Code:
    """Return the part of the statement that `executing` found in the compiled text, or else the statement.

    They are matched by structure: Python 3.6 gives no ends, and wrong starts under magics and inside f-strings.
    """
    node = running.node
    if type(node) not in _KINDS or isinstance(getattr(node, "ctx", None), ast.Store):
        return statement
    structure = _structure(node)
    twins = [code for code in statement.find(_KINDS[type(node)]) if _structure_of_text(code.text) == structure]
    twins = [code for code in twins if code.line == node.lineno + shift] or twins
    if len(twins) < 2:
        return twins[0] if twins else statement
    same_line: Any = (each for each in ast.walk(running.source.tree) if getattr(each, "lineno", 0) == node.lineno)
    position = sum(each.col_offset < node.col_offset and _structure(each) == structure for each in same_line)
    return twins[min(position, len(twins) - 1)]


def _structure(node: ast.AST) -> str:
    """Return a text that is equal for equal expressions, whether they are read or assigned to."""
    return re.sub(r"ctx=\w+", "", ast.dump(node))


def _structure_of_text(text: str) -> str:
    try:
        return _structure(ast.parse(f"({text})", mode="eval").body)
    except SyntaxError:  # Python 3.6 refuses an `await` here.
        return ""
