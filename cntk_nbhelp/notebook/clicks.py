"""Make the click that a fix stands for, so that the kernel can plan it on the notebook that it knows."""

from typing import Any, List, Mapping, Optional

from cntk_nbhelp.diagnosis import INSERT_BEFORE, CellRef, Fix

from .contract import Click, CodeCell
from .model import Notebook
from .planner import plan
from .steps import in_working_order


def cells_to_plan_on(notebook: Notebook) -> List[CodeCell]:
    """Return the cells in the order that the front end gave, or else in an order in which they could run."""
    return notebook.cells if notebook.is_from_front_end else in_working_order(notebook.cells)


def click_for(fix: Fix, notebook: Notebook, card: Optional[str]) -> Click:
    """Return the click on a fix whose card is in the cell with this key."""
    cells: List[CodeCell] = []
    edited = [_key(ref, notebook) for ref in fix.also_run]
    for cell in cells_to_plan_on(notebook):
        source = cell.source
        for edit in (edit for edit in fix.edits if (edit.cell_id or edit.old_source) == cell.id):
            if edit.action == INSERT_BEFORE:
                cells.append(CodeCell(f"inserted {len(cells)}", edit.new_source))
                edited.append(cells[-1].id)
            else:
                source = edit.new_source
                edited.append(cell.id)
        cells.append(cell._replace(source=source, before="" if source == cell.source else cell.source))
    return Click(cells, edited, card, files=[edit.to_json() for edit in fix.edits if edit.path])


def with_plan(fix: Fix, notebook: Notebook, namespace: Mapping[str, Any]) -> Fix:
    """Return a fix for the cell that ran last, with the cells to run and the warning as they are now."""
    planned = plan(notebook, click_for(fix, notebook, notebook.runs[-1].key), namespace)
    rerun = [notebook.texts[id].ref for id in planned.run if id in notebook.texts]
    return fix._replace(rerun=rerun, warning=" ".join(question.text for question in planned.questions))


def _key(ref: CellRef, notebook: Notebook) -> str:
    return ref.cell_id or next((run.key for run in notebook.runs if run.number == ref.number), "")
