"""Decide whether a change to one of the user's modules can be offered, and where its edit goes."""

from typing import Dict, List, Optional, Sequence, Set

from cntk_nbhelp.context.base import Context
from cntk_nbhelp.diagnosis import REPLACE, Edit
from cntk_nbhelp.files.rewriting import Refused, require_rewritable
from cntk_nbhelp.live.modules import source_of
from cntk_nbhelp.notebook.module_uses import cells_affected, writers_of
from cntk_nbhelp.prose import code
from cntk_nbhelp.syntax.cells import Cell, Module


def placed(edit: Edit, ctx: Context) -> Optional[Edit]:
    """Return the edit for the file, or for the `%%writefile` cell that would overwrite it.

    None means that the change can only be given as advice.
    """
    module = _module_of(edit, ctx)
    if module is None or _is_outdated(module) or _missing_names(module, edit.new_source, ctx):
        return None
    writers = list(writers_of(module, list(ctx.history.texts.values())))
    if not writers:
        return edit if _is_writable(module) else None
    cell, header, appends = writer = writers[-1]
    if appends or writer.body.rstrip() != module.source.rstrip() or not ctx.history.is_editable(cell):
        return None
    source = header + edit.new_source.rstrip() + cell.source[len(cell.source.rstrip()) :]
    return Edit(REPLACE, cell.cell_id, cell.source, source, cell.number)


def cells_to_run(edits: Sequence[Edit], ctx: Context) -> List[Cell]:
    """Return the cells that have used what the edits to modules change."""
    new_sources: Dict[Module, str] = {}
    for edit in edits:
        module = _module_of(edit, ctx)
        if module:
            new_sources[module] = edit.new_source
    ran = [cell for id, cell in ctx.history.texts.items() if new_sources and id in ctx.history.last_runs]
    return cells_affected(new_sources, ran, ctx.history) if ran else []


def outdated_notes(shown: Set[str], ctx: Context) -> List[str]:
    """Return a sentence for each of these files that the user has changed, but not reloaded."""
    return [
        f"{code(module.where)} has changed since it was imported, and the kernel still runs the old text, which is "
        f"shown here. Restart the kernel, or reload {code(module.name)} with `importlib.reload`."
        for module in ctx.history.modules.values()
        if module.where in shown and _is_outdated(module)
    ]


def _module_of(edit: Edit, ctx: Context) -> Optional[Module]:
    modules = (module for module in ctx.history.modules.values() if module.file == edit.path)
    return next((module for module in modules if module.source == edit.old_source), None)


def _is_outdated(module: Module) -> bool:
    return source_of(module.path) != module.source


def _is_writable(module: Module) -> bool:
    try:
        require_rewritable(module.path)
    except (Refused, OSError):
        return False
    return True


def _missing_names(module: Module, new_source: str, ctx: Context) -> Set[str]:
    """Return the names that the new text would read and not find, such as the notebook's own variables."""
    edited = Module(new_source, module.name, module.path, module.where, None)
    before, after = (_unbound_names(each, ctx) for each in (module, edited))
    return after - before - set(ctx.globals_of(module))


def _unbound_names(module: Module, ctx: Context) -> Set[str]:
    names = (name for name in ctx.root(module).names() if not name.is_assigned and name.binding is None)
    return {name.spelling for name in names if not ctx.resolver.is_builtin(name)}
