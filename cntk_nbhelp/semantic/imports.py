"""Spell a library name as the user's imports allow, and add an import where they do not."""

import sys
from typing import Iterator, NamedTuple, Set

from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.cells import Cell
from cntk_nbhelp.syntax.changes import TextEdit
from cntk_nbhelp.syntax.code import Code

from .bindings import bindings_in, loop_bindings
from .modules import module_named
from .program import Program

# Importing one of these does not import its modules.
_WITH_SUBMODULES = ("scipy", "urllib", "matplotlib")


class Spelling(NamedTuple):
    text: str
    missing_import: str = ""


def spell(path: str, cell: Cell, offset: int, program: Program) -> Spelling:
    """Return how to write `path` at this place."""
    hidden = _locals_at(program.root(cell), offset)
    taken = {*program.globals_of(cell), *hidden}
    package, _, rest = path.partition(".")
    if package == "builtins" and rest not in taken:
        return Spelling(rest)
    spellings = []
    for alias in _aliases(package, cell, offset, program):
        text = spelled_through(path, alias.name, alias.node.path)
        first = text.partition(".")[0]
        is_loaded = package not in _WITH_SUBMODULES or path.rpartition(".")[0] in sys.modules
        is_at_hand = first and first not in hidden and (first in taken or alias.cell is cell)
        if is_loaded and is_at_hand and not _is_rebound(first, package, cell, program):
            spellings.append(text)
    if spellings:
        return Spelling(min(spellings, key=len))
    if package == "numpy" and "np" not in taken:
        return Spelling(f"np.{rest}", "import numpy as np")
    if package == "cntk" and rest.partition(".")[0] not in taken:
        return Spelling(rest, f"from cntk import {rest.partition('.')[0]}")
    return Spelling(path, "import " + (path.rpartition(".")[0] if package in _WITH_SUBMODULES else package))


def spelled_through(path: str, local: str, bound: str) -> str:
    """Return how to write `path` where the name `local`, or `*`, stands for `bound`; or "" if it lies elsewhere."""
    if not f"{path}.".startswith(f"{bound}."):
        return ""
    tail = path[len(bound) :]
    return tail[1:] if local == "*" else local + tail


def add_imports(cell: Cell, lines: str) -> TextEdit:
    """Return the change that puts import lines after those that open the cell, or else at its top."""
    source = cell.source
    at = source.find("\n", source.find("%%")) + 1 if source.lstrip().startswith("%%") else 0
    statements = Code(cell).children
    if cell.file and statements:  # A `#!` or `coding:` line must stay at the top.
        at = source.rfind("\n", 0, statements[0].node.start) + 1
    for statement in statements:
        if statement.text.strip() == "_" or statement.text.startswith("%"):
            continue
        if cell.file and statement == statements[0] and statement.text.lstrip("rRuU")[:1] in "'\"":
            at = statement.node.end  # This is the docstring.
            continue
        if not statement.text.startswith(("import ", "from ")) or not statement.text.endswith("\n"):
            break
        at = statement.node.end
    return TextEdit(cell, at, at, lines + "\n")


def _aliases(package: str, cell: Cell, offset: int, program: Program) -> Iterator[Expr]:
    """Yield the imports that may give the package a name at this place."""
    deleted = program.history.deleted
    importing = () if cell.file else program.runs([package, "import"], cell)
    earlier = (run for run in importing if package in run.words and run.key not in deleted)
    for root in map(program.root, (cell, *earlier)):
        for binding in bindings_in(root):
            if binding.target.is_import and (root.cell is not cell or binding.target.node.end <= offset):
                yield binding.target
    if not program.history.modules:
        return
    for star in program.scopes.bindings("", within=cell):
        module = module_named(star.target)  # `from helpers import *` also brings in what that module has imported.
        if module:
            yield from (each.target for each in bindings_in(program.root(module)) if each.target.is_import)


def _locals_at(root: Expr, offset: int) -> Set[str]:
    """Return the names that the functions and comprehensions around a place keep for themselves."""
    scopes = (scope for kind in ("def", "lambda", "comprehension") for scope in root.find(kind))
    around = [scope for scope in scopes if scope.node.start < offset < scope.node.end]
    bindings = (each for scope in around for each in (loop_bindings(scope) if scope.element else bindings_in(scope)))
    return {each.key for each in bindings if not each.target.is_import}


def _is_rebound(name: str, package: str, cell: Cell, program: Program) -> bool:
    """Return whether a name that was imported from the package has since gone to something else."""
    latest = next(program.scopes.bindings(name, within=cell), None)
    if latest is not None:
        return not latest.target.is_import or latest.target.node.path.partition(".")[0] != package
    # It came with an `import *`, which a later one from another library may have overridden.
    target = "" if cell.file else program.expression(name).target
    return target.partition(".")[0] not in ("", package)
