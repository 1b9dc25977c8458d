"""Run a saved notebook in a new kernel with the extension loaded, and say how it ended. The file is only read."""

import time
from typing import Callable

from cntk_nbhelp.notebook_file import SavedCell, SavedNotebook
from cntk_nbhelp.proof.kernel import FAILED, PASSED, Kernel, KernelError, NotebookOutcome, find_spec, kernel_manager

NOT_RUN = "could not run"


def check(
    notebook: SavedNotebook, folder: str, kernel_name: str, seconds: float, starting: Callable[[SavedCell], None]
) -> NotebookOutcome:
    """Return how the notebook ended. `seconds` is for all of its cells, and `starting` is called before each."""
    try:
        with kernel_manager(kernel_name) as manager, Kernel(manager, find_spec(kernel_name), folder) as kernel:
            return _run_cells(notebook, kernel, time.monotonic() + seconds, starting)
    except KernelError as error:
        return NotebookOutcome(NOT_RUN, str(error))


def _run_cells(
    notebook: SavedNotebook, kernel: Kernel, deadline: float, starting: Callable[[SavedCell], None]
) -> NotebookOutcome:
    for cell in notebook.cells:
        if not cell.is_run:
            continue
        starting(cell)
        outcome = kernel.execute(cell.source, cell.cell_id or str(cell.position), deadline)
        if outcome.status != PASSED and not (outcome.status == FAILED and cell.may_raise):
            return outcome._replace(cell=cell.position)
    return NotebookOutcome(PASSED)
