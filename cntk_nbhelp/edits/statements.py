"""Edits that add or remove whole statements."""

import re
import textwrap
from typing import Optional

from cntk_nbhelp.syntax.cells import Cell
from cntk_nbhelp.syntax.changes import TextEdit
from cntk_nbhelp.syntax.code import Code
from cntk_nbhelp.syntax.editing import comments_in

from .expressions import replace, replace_run


def insert_before(code: Code, lines: str) -> TextEdit:
    """Return the edit that adds statements before the statement that holds `code`, at its indent."""
    start = line_start(code.statement)
    return TextEdit(code.cell, start, start, textwrap.indent(lines, _indent(code.statement)) + "\n")


def insert_after(code: Code, lines: str) -> TextEdit:
    end = _line_end(code.statement)
    return TextEdit(code.cell, end, end, "\n" + textwrap.indent(lines, _indent(code.statement)))


def append_to_body(block: Code, lines: str) -> TextEdit:
    """Return the edit that adds statements at the end of a function, class or loop."""
    return insert_after(block.body[-1], lines)


def prepend_to_body(block: Code, lines: str) -> TextEdit:
    """Return the edit that adds statements at the start of a function, class or loop, after its docstring."""
    first = block.body[0]
    return insert_after(first, lines) if first.is_literal else insert_before(first, lines)


def replace_statement(statement: Code, lines: str) -> Optional[TextEdit]:
    """Return the edit that puts lines in place of a statement, below its comments.

    Return None if it is no statement, or shares its line.
    """
    source, start = statement.cell.source, statement.node.start
    end = start + len(statement.text.rstrip())
    neighbours = source[line_start(statement) : start] + source[end : _line_end(statement)].partition("#")[0]
    if statement.statement != statement or neighbours.strip():
        return None
    text = "\n".join([*comments_in(source[line_start(statement) : end]), lines])
    return TextEdit(statement.cell, start, end, textwrap.indent(text, _indent(statement)).lstrip())


def set_parameters(function: Code, text: str) -> TextEdit:
    """Return the edit that replaces the whole list of parameters of a `def` or `lambda`."""
    if function.parameters:
        return replace_run(function.parameters[0], function.parameters[-1], text)
    opening = "lambda" if function.is_lambda else "("
    start = function.cell.source.index(opening, function.node.start) + len(opening)
    return TextEdit(function.cell, start, start, f" {text}" if function.is_lambda else text)


def remove_statement(code: Code) -> TextEdit:
    """Return the edit that deletes the statement that holds `code`. A comment beside it stays."""
    statement = code.statement
    source, start, end = code.cell.source, line_start(statement), _line_end(statement)
    block = statement.enclosing("suite")
    if source[start : statement.node.start].strip() or (block and len(block.node.children) == 1):
        return replace(statement, "pass")
    rest = source[statement.node.end : end]
    if rest.strip():
        return TextEdit(code.cell, statement.node.start, end, rest.lstrip("; \t"))
    following = source.find("\n", end) + 1
    return TextEdit(code.cell, start, following, "") if following else TextEdit(code.cell, max(start - 1, 0), end, "")


def new_cell_before(cell: Cell, source: str) -> TextEdit:
    return TextEdit(cell, 0, 0, source, as_new_cell=True)


def line_start(code: Code) -> int:
    return code.cell.source.rfind("\n", 0, code.node.start) + 1


def _line_end(code: Code) -> int:
    last = code.node.start + len(code.text.rstrip())
    return last + len(re.split(r"[\r\n]", code.cell.source[last:], maxsplit=1)[0])


def _indent(code: Code) -> str:
    line = code.cell.source[line_start(code) :]
    return line[: len(line) - len(line.lstrip(" \t"))]
