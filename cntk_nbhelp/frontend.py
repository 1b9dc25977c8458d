"""The functions that our front ends call in the kernel. Each returns JSON text."""

import json
from typing import TYPE_CHECKING, Any, Dict, List

if TYPE_CHECKING:
    from .notebook.contract import CodeCell


def tell(message: str) -> str:
    """Take in the notebook's new and changed cells, and return whether all its cells are then known."""
    from IPython.core.getipython import get_ipython

    from .capture.notebooks import notebook_of

    told = json.loads(message)
    return json.dumps({"complete": notebook_of(get_ipython()).tell(_cells(told), told.get("order"))})


def plan(message: str) -> str:
    """Return the plan for a click. It changes nothing, so the user may still cancel."""
    from IPython.core.getipython import get_ipython

    from . import extension
    from .capture.notebooks import notebook_of, recall_unseen_runs
    from .notebook import planner
    from .notebook.contract import Click
    from .notebook.module_uses import WRITEFILE
    from .repair.project import helper_modules

    shell: Any = get_ipython()
    asked = json.loads(message)
    if extension.active() is None:
        recall_unseen_runs(shell, before=shell.execution_count)
    edited, wanted, skipped = (asked.get(name, ()) for name in ("edited", "wanted", "skipped"))
    click = Click(_cells(asked), edited, asked.get("card"), wanted, skipped, asked.get("files", ()))
    # An import loads the file that is there, even if a cell can write it.
    sources = [cell.source for cell in click.cells if not WRITEFILE.match(cell.source)]
    helpers = helper_modules(sources, shell.starting_dir)
    run, questions, stale = planner.plan(notebook_of(shell), click, shell.user_ns, helpers)
    return json.dumps(
        {"run": run, "questions": [each._asdict() for each in questions], "stale": [each._asdict() for each in stale]}
    )


def _cells(message: Dict[str, Any]) -> List["CodeCell"]:
    from .notebook.contract import CodeCell

    return [
        CodeCell(cell["id"], cell["source"], cell.get("number"), cell.get("editable", True), cell.get("before", ""))
        for cell in message.get("cells", ())
    ]


def edit_modules(message: str) -> str:
    """Apply a fix's edits to the user's own modules, reload those, and return the outcome.

    With `trial`, it only checks.
    """
    from IPython.core.getipython import get_ipython

    from . import extension
    from .capture.notebooks import notebook_of
    from .notebook import module_files
    from .repair.project import helper_modules

    asked, session = json.loads(message), extension.active()
    shell: Any = get_ipython()
    # After a restart, or for a repair, the notebook has not run in this kernel.
    cells = _cells(asked) or notebook_of(shell).cells
    helpers = helper_modules([cell.source for cell in cells], shell.starting_dir)
    outcome = module_files.edit_modules(asked["edits"], notebook_of(shell), bool(asked.get("trial")), helpers)
    if session:
        session.recorder.modules.refresh(None)
    return json.dumps(outcome._asdict())


def search(words: str) -> str:
    """Return the cards for these words, best first, from the catalog with this notebook's own entries."""
    from . import extension
    from .catalog.search import search as search_catalog

    session = extension.active()
    if session is None:
        return search_in(".", words)
    return json.dumps([card.to_json() for card in search_catalog(words, session.catalog)])


def search_in(folder: str, words: str) -> str:
    """Return the cards for these words, best first, from the bundled entries and those in this folder."""
    from .catalog.authored import AuthoredEntries, files_beside
    from .catalog.search import search as search_catalog

    entries = AuthoredEntries()
    entries.load(files_beside(folder))
    return json.dumps([card.to_json() for card in search_catalog(words, entries.catalog)])


def crash_cards() -> str:
    """Return the cards for this kernel's last death, each once: its mime bundle as `data`, and the fatal `cell`."""
    from IPython.core.getipython import get_ipython

    from .capture import dead_kernels
    from .capture.crash_record import dead_kernel_folders
    from .capture.faults import Faults
    from .capture.notebooks import notebook_of
    from .capture.options import CntkNbhelp
    from .catalog import bundled
    from .views import bundle

    shell = get_ipython()
    options = CntkNbhelp(parent=shell)
    cards = dead_kernels.crash_cards(dead_kernel_folders(shell), bundled(), Faults().guard, notebook_of(shell))
    return json.dumps(
        [
            {"data": bundle(card._replace(stepwise=card.stepwise or options.mode == "hints")), "cell": cell_id}
            for card, cell_id in cards
            if options.mode != "off" and card.id not in options.muted
        ]
    )


def repair(message: str) -> str:
    """Return the report of a repair of these cells, which run in other kernels. It changes no file."""
    from .repair.lab import repair_cells

    return json.dumps(repair_cells(json.loads(message)))
