"""Help the rules for errors around CNTK tell whether the notebook uses it, and find the code to look at."""

import sys
from typing import Iterable, Iterator, List, Tuple

from cntk_nbhelp.context.base import Context
from cntk_nbhelp.context.error import ErrorContext
from cntk_nbhelp.facts.strings import text_of
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.resolve import is_from_cntk
from cntk_nbhelp.syntax.changes import TextEdit, overlap
from cntk_nbhelp.syntax.editing import parses
from cntk_nbhelp.upgrade.statements import items_of, rewritten


def uses_cntk(ctx: Context) -> bool:
    """Return whether the notebook has imported CNTK, or has an import of it in a cell that we know."""
    aliases = (alias for root in ctx.cells_with("cntk") for alias in root.find("alias"))
    return "cntk" in sys.modules or any(map(is_from_cntk, aliases))


def is_beside_cntk(ctx: ErrorContext) -> bool:
    """Return whether the error is not CNTK's, but stops a notebook that uses it."""
    return ctx.failing is not None and uses_cntk(ctx) and not ctx.is_cntk_error


def without_overlaps(groups: Iterable[List[TextEdit]]) -> List[TextEdit]:
    """Return the changes of each group that touches no earlier one."""
    kept: List[TextEdit] = []
    for group in groups:
        if not any(overlap(change, other) for change in group for other in kept):
            kept += group
    return kept


def texts_passed(ctx: ErrorContext) -> Iterator[Tuple[str, Expr]]:
    """Yield each string that the running calls are given, innermost first, with its code."""
    for call in reversed(ctx.running):
        # Many libraries have an `open` that takes a path first: `gzip`, `tarfile`, `PIL.Image`.
        opened = (each.origin for each in call.arguments if each.origin.target.endswith(".open"))
        for argument in (*call.arguments, *(inner for step in opened for inner in step.arguments[:1])):
            text = text_of(argument, ctx)
            if text:
                yield text, argument


def missing_module(ctx: ErrorContext) -> str:
    """Return the dotted name of the module that could not be found, or nothing."""
    is_missing = isinstance(ctx.exception, ImportError) and ctx.message.startswith("No module named")
    return str(getattr(ctx.exception, "name", None) or "") if is_missing and uses_cntk(ctx) else ""


def without_unused_import(ctx: ErrorContext, package: str) -> List[TextEdit]:
    """Return the change that drops the failing import of a package, if no cell that we know reads its names."""
    statement = ctx.failing.statement if ctx.failing else None
    items = items_of(statement) if statement and statement.kind == "import" else []
    own = [item for item in items if f"{item.imported.module}.".startswith(f"{package}.")]
    names = [item.imported.local for item in own]
    if statement is None or not own or "*" in names or statement.cell.file:
        return []
    cells = (cell for cell in ctx.history.texts.values() if not cell.words.isdisjoint(names))  # Some have not run.
    is_read = any(ctx.root(cell).names(*names) or not parses(cell.source) for cell in cells)
    return [] if is_read else [rewritten(statement, dict.fromkeys(own), [])]
