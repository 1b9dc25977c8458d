"""Rewrite a cell that only Python 2 could read."""

import os
import re
from typing import List, NamedTuple, Optional

from cntk_nbhelp import edits
from cntk_nbhelp.context.error import ErrorContext
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.cells import Cell
from cntk_nbhelp.syntax.changes import TextEdit
from cntk_nbhelp.syntax.editing import parses
from cntk_nbhelp.syntax.locating import statement_at
from cntk_nbhelp.syntax.magics import masked

_FIXERS = ("except", "raise", "ne", "repr", "numliterals", "tuple_params", "exec", "paren")
_MAGIC = re.compile(r"_magic_(\d+)_")
_PRINT_CALL = re.compile(r"\bprint(?= ?\(.{0,300}\b(?:end|sep|file|flush) ?=)")  # Python 2 could not read this.
_INDENT = re.compile(r"(?m)^[ \t]+")
_UNICODE_RAW = re.compile(r"""(?<![\w'"])[uU]([rR]['"])""")
_WINDOWS_PATH = re.compile(r"""(?<![\w'"])(['"])[^'"\n]*\\[UuNx][^'"\n]*\1""")


class Rewritten(NamedTuple):
    kind: str  # This is `syntax`, `tabs`, `future` or `escape`.
    code: Expr
    changes: List[TextEdit]


def for_python_3(ctx: ErrorContext) -> Optional[Rewritten]:
    """Return the change that lets Python 3 compile the cell or module that it refused, or run its `print`."""
    error, cell = ctx.exception, _refused_cell(ctx)
    if not isinstance(error, SyntaxError):
        return _print_statements(ctx.failing) if ctx.failing else None
    if cell is None:
        return None
    root, source = ctx.root(cell), cell.source
    code = root.at(statement_at(root, error.lineno or 1).node)
    if "__future__ imports must occur" in ctx.message:
        return _future_first(root)
    untabbed = _INDENT.sub(lambda indent: indent.group().expandtabs(8), source)
    if "unicodeescape" in ctx.message:
        kind, text = "escape", _WINDOWS_PATH.sub(lambda path: re.sub(r"\\+", "/", path.group()), source)
    elif isinstance(error, IndentationError):
        kind, text = "tabs", untabbed
        if untabbed != source and not parses(untabbed):
            text = _converted(untabbed)
    else:
        kind, text = "syntax", _converted(source)
        if not parses(text) and untabbed != source:
            text = _converted(untabbed)
    is_mended = text != source and parses(text)
    return Rewritten(kind, code, [TextEdit(cell, 0, len(source), text)]) if is_mended else None


def _print_statements(failed: Expr) -> Optional[Rewritten]:
    """Return the rewrite of `print >>f, x` and `print ("%d") % n`, which Python 3 compiles but fails to run."""
    if not _is_print_statement(failed.statement) or not _is_print_statement(failed):
        return None
    statements = [name.statement for name in failed.root.names("print") if _is_print_statement(name.statement)]
    return Rewritten("syntax", failed, [edits.replace(each, _converted(each.text)) for each in statements])


def _is_print_statement(code: Expr) -> bool:
    return bool(re.match(r"print\s*(>>|\()", code.text)) and code.function.text != "print"


def _refused_cell(ctx: ErrorContext) -> Optional[Cell]:
    if ctx.failing is None:
        return ctx.history.runs[-1] if ctx.history.runs else None
    path = os.path.abspath(str(getattr(ctx.exception, "filename", "")))
    return next((module for module in ctx.history.modules.values() if module.path == path), None)


def _future_first(root: Expr) -> Optional[Rewritten]:
    late = [statement for statement in root.find("import") if statement.text.startswith("from __future__")]
    opening = root.body[1:] if root.body[0].is_literal else root.body
    first = next((each for each in opening if each not in late and not each.text.startswith("%%")), root)
    late = [statement for statement in late if first.precedes(statement)]
    at_top = edits.insert_before(first, "\n".join(each.text for each in late))
    return Rewritten("future", late[0], [at_top, *map(edits.remove_statement, late)]) if late else None


def _converted(source: str) -> str:
    """Return the source as 2to3 rewrites its syntax, or as it is if Python 2 could not read it either."""
    from lib2to3.pgen2.parse import ParseError
    from lib2to3.pgen2.tokenize import TokenError
    from lib2to3.refactor import RefactoringTool

    lines = source.split("\n")
    shown = [
        line if line == mask else line.replace(line.lstrip(), f"_magic_{number}_")
        for number, (line, mask) in enumerate(zip(lines, masked(source).split("\n")))
    ]
    text = _PRINT_CALL.sub("_print_", "\n".join(shown))
    try:
        for names in (_FIXERS, ["print"]):  # In one pass, what stands inside a `print` would be missed.
            tool = RefactoringTool([f"lib2to3.fixes.fix_{name}" for name in names])
            text = str(tool.refactor_string(text + "\n", "cell"))[:-1]
    except (ParseError, TokenError, SyntaxError):
        return source
    text = _UNICODE_RAW.sub(r"\1", re.sub(r"\b_print_(?= ?\()", "print", text))
    return _MAGIC.sub(lambda magic: lines[int(magic.group(1))].lstrip(), text)
