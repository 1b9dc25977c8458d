"""Turn a FixDraft into a Fix: spell its names, check its edits, and say what must run again."""

from typing import Dict, List, Optional, Sequence, Set

from cntk_nbhelp.context.base import Context
from cntk_nbhelp.context.finding import FixDraft
from cntk_nbhelp.diagnosis import INSERT_BEFORE, MANUAL, REPLACE, REVIEW, SAFE, Edit, Fix, lines_written
from cntk_nbhelp.notebook.carrying import carried
from cntk_nbhelp.notebook.clicks import with_plan
from cntk_nbhelp.semantic.imports import add_imports, spell
from cntk_nbhelp.syntax.cells import Cell, Module
from cntk_nbhelp.syntax.changes import REFERENCE, TextEdit
from cntk_nbhelp.syntax.editing import BadEdit, edited, parses

from . import module_edits


def build_fix(proposal: FixDraft, ctx: Context) -> Optional[Fix]:
    """Return the fix with its edits and its plan, or None if an edit is invalid.

    Changes to a script, or to lines that have since been edited, become advice.
    """
    notebook, place = ctx.history, proposal.changes[0] if proposal.changes else None
    title, snippet = (spelled(text, ctx, place) for text in (proposal.title, proposal.snippet))
    moved = [_on_present_text(change, ctx) for change in proposal.changes]
    is_editable = bool(moved) and all(moved)
    try:
        edits = _edits(list(filter(None, moved)) if is_editable else proposal.changes, ctx)
    except BadEdit:
        return None
    snippet = snippet or lines_written(edits)
    using_modules = module_edits.cells_to_run(edits, ctx)
    placed = [module_edits.placed(edit, ctx) if edit.path else edit for edit in edits]
    if not is_editable or not all(placed):
        return Fix(title, MANUAL, snippet, language=proposal.language)
    keeps_safety = all(_is_in_known_code(change, ctx) for change in proposal.changes if proposal.safety == SAFE)
    edits = list(filter(None, placed))
    also_run = [
        notebook.texts[cell.key].ref for cell in (*proposal.also_rerun, *using_modules) if cell.key in notebook.texts
    ]
    safety = proposal.safety if keeps_safety else REVIEW
    fix = Fix(title, safety, snippet, edits, also_run=list(dict.fromkeys(also_run)))
    return with_plan(fix, notebook, ctx.namespace)


def spelled(text: str, ctx: Context, place: Optional[TextEdit] = None, missing: Optional[Set[str]] = None) -> str:
    """Return the text with each `ref()` written as the user's imports allow.

    Imports that the text needs and the code lacks are added to `missing`.
    """
    cell, offset = (place.cell, place.start) if place else (Cell(""), 0)
    pieces = REFERENCE.split(text)
    for index in range(1, len(pieces), 2):
        pieces[index], missing_import = spell(pieces[index], cell, offset, ctx)
        if missing_import and missing is not None:
            missing.add(missing_import)
    return "".join(pieces)


def _on_present_text(change: TextEdit, ctx: Context) -> Optional[TextEdit]:
    """Return the change as it applies to its cell's present text, or None if it cannot be applied there."""
    if isinstance(change.cell, Module):
        return None if change.as_new_cell else change
    return carried(change, ctx.history) if change.cell.order >= 0 else None


def _is_in_known_code(change: TextEdit, ctx: Context) -> bool:
    """Return whether the innermost call that a change touches, if there is one, is certainly a library's."""
    calls = ctx.root(change.cell).calls()
    around = [call for call in calls if call.node.start <= change.start < call.node.end and change.end <= call.node.end]
    return change.as_new_cell or not around or (around[-1].is_resolved and bool(around[-1].target))


def _edits(changes: Sequence[TextEdit], ctx: Context) -> List[Edit]:
    by_cell: Dict[Cell, List[TextEdit]] = {}
    edits = []
    for change in changes:
        if change.as_new_cell:
            edits.append(_new_cell(change, ctx))
        else:
            by_cell.setdefault(change.cell, []).append(change)
    for cell, own in by_cell.items():
        missing: Set[str] = set()
        written = [change._replace(text=spelled(change.text, ctx, change, missing)) for change in own]
        imports = [add_imports(cell, "\n".join(sorted(missing)))] if missing else []
        source, path = edited(cell.source, imports + written), cell.where if isinstance(cell, Module) else ""
        edits.append(Edit(REPLACE, cell.cell_id, cell.source, source, cell.number, path))
    return sorted(edits, key=lambda edit: (edit.number is None, edit.number or 0))


def _new_cell(change: TextEdit, ctx: Context) -> Edit:
    missing: Set[str] = set()
    body = spelled(change.text, ctx, change, missing)
    source = "\n".join([*sorted(missing), body])
    if not parses(source):
        raise BadEdit("the new cell does not parse")
    return Edit(INSERT_BEFORE, change.cell.cell_id, change.cell.source, source, change.cell.number)
