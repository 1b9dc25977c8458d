"""Find what depends on a module of the user's: other modules, cells that use it, and the cell that writes it."""

import os
import re
import shlex
from typing import Iterator, List, Mapping, NamedTuple, Optional, Sequence, Set

from cntk_nbhelp.hunks import hunks_between
from cntk_nbhelp.semantic.bindings import bindings_in
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.modules import import_path, module_named
from cntk_nbhelp.semantic.program import Program
from cntk_nbhelp.syntax.cells import Cell, History, Module

WRITEFILE = re.compile(r"\s*%%(?:writefile|file)[ \t]+([^\n]*)\n")


class Writer(NamedTuple):
    """A `%%writefile` cell."""

    cell: Cell
    header: str
    appends: bool

    @property
    def body(self) -> str:
        return self.cell.source[len(self.header) :]


def writers_of(module: Module, cells: Sequence[Cell]) -> Iterator[Writer]:
    for cell in cells:
        header = WRITEFILE.match(cell.source)
        words = _words_of_line(header.group(1)) if header else []
        paths = (os.path.expanduser(word) for word in words if not word.startswith("-"))
        if header and any(_leads_to(path, module) for path in paths):
            yield Writer(cell, header.group(), not {"-a", "--append"}.isdisjoint(words))


def with_importers(modules: Sequence[Module], history: History) -> List[Module]:
    """Return the modules and those that import them, directly or not, each after those that it imports."""
    program = Program(history)
    found = list(modules)
    for module in found:
        found += [each for each in history.modules.values() if each not in found and _imports(each, module, program)]
    ordered: List[Module] = []
    while found:
        ready = (each for each in found if not any(_imports(each, other, program) for other in found))
        ordered.append(next(ready, found[0]))  # In a cycle, none is ready.
        found.remove(ordered[-1])
    return ordered


def cells_affected(new_sources: Mapping[Module, str], cells: Sequence[Cell], history: History) -> List[Cell]:
    """Return the cells that must run after these modules are changed and reloaded. The planner adds what follows.

    Those are the cells that take names from them, and those that use a name which is then different. So a change to
    `build` does not load the data again.
    """
    program = Program(history)
    modules = with_importers(list(new_sources), history)
    statements = [each for module in modules for each in program.root(module).body]
    changed = [each for each in statements if _is_changed(each, new_sources) or _makes_object(each)]
    if any(_is_changed(each, new_sources) and not _names_set(each) for each in statements):
        changed = statements  # It is run for its effect, which may be on anything.
    names: Set[str] = set()
    while changed:
        names.update(*map(_names_set, changed))
        statements = [each for each in statements if each not in changed]
        changed = [each for each in statements if not names.isdisjoint(Cell(each.text).words)]

    aliases = [alias for cell in cells for alias in _aliases_of(cell, modules, program)]
    taken = [alias for alias in aliases if alias.spelling == "*" or not _is_module(alias, modules)]
    holders = {alias.spelling for alias in aliases if alias not in taken}
    direct = {alias.spelling for alias in taken if alias.node.path.rpartition(".")[2] in names}
    if any(alias.spelling == "*" for alias in taken):
        direct.update(names)
    importing = {alias.cell for alias in taken}
    return [
        cell
        for cell in cells
        if not WRITEFILE.match(cell.source)
        if cell in importing or direct & cell.words or (holders & cell.words and names & cell.words)
    ]


def _is_module(alias: Expr, modules: Sequence[Module]) -> bool:
    """Return whether an import binds a module, or the package of one of these, which may have no file of its own."""
    return bool(module_named(alias)) or any(module.name.startswith(f"{import_path(alias)}.") for module in modules)


def _aliases_of(cell: Cell, modules: Sequence[Module], program: Program) -> List[Expr]:
    """Return the names in a cell or module that an import binds to one of the modules, its package or a member."""
    if "import" not in cell.words:
        return []
    names = [module.name for module in modules]
    paths = ((alias, import_path(alias)) for alias in program.root(cell).find("alias"))
    return [
        alias
        for alias, path in paths
        if any(f"{name}.".startswith(f"{path}.") or path.rpartition(".")[0] == name for name in names)
    ]


def _imports(importer: Module, module: Module, program: Program) -> bool:
    is_mentioned = importer is not module and not importer.words.isdisjoint(module.name.split("."))
    return is_mentioned and bool(_aliases_of(importer, [module], program))


def _is_changed(statement: Expr, new_sources: Mapping[Module, str]) -> bool:
    new: Optional[str] = new_sources.get(statement.cell) if isinstance(statement.cell, Module) else None
    if new is None:
        return False
    first, last = statement.line, statement.line + statement.text.rstrip().count("\n")
    for hunk in hunks_between(statement.cell.source, new):
        # Lines that only go in may belong to the statement above them, unless they are the imports at the top.
        start = hunk.line if hunk.old else hunk.line - 1
        if start <= last and first < start + max(len(hunk.old), 1) and (hunk.old or not _is_import(statement)):
            return True
    return False


def _is_import(statement: Expr) -> bool:
    return statement.kind == "import"


def _makes_object(statement: Expr) -> bool:
    """Return whether reloading gives its name another object, as for `features = C.input_variable(4)`."""
    return statement.is_assignment and bool(statement.calls())


def _names_set(statement: Expr) -> Set[str]:
    keys = (binding.key for binding in bindings_in(statement.root) if statement.contains(binding.target))
    return {re.split(r"[.\[]", key)[0] for key in keys}


def _leads_to(path: str, module: Module) -> bool:
    return os.path.normpath(path) == os.path.normpath(module.where) or os.path.abspath(path) == module.path


def _words_of_line(line: str) -> List[str]:
    try:
        return [word.strip("'\"") for word in shlex.split(line, posix=False)]
    except ValueError:
        return []
