"""Gather the cells that make an author's mistake in a new kernel, and the same cells once they are mended."""

import difflib
import re
from typing import Dict, List, NamedTuple, Optional, Sequence, Set

from cntk_nbhelp.capture.mistakes import LastMistake
from cntk_nbhelp.notebook.clicks import cells_to_plan_on
from cntk_nbhelp.notebook.contract import Click, CodeCell
from cntk_nbhelp.notebook.model import Notebook
from cntk_nbhelp.notebook.planner import plan
from cntk_nbhelp.syntax.cells import Cell

# An example runs with the extension loaded, with its own entry and with no front end.
_NOTEBOOK_ONLY_MAGIC = re.compile(
    r"(?m)^(?:%%?cntk_(?:expect|mode|entry|fix|explain)|%matplotlib|%\w+_ext cntk_nbhelp)\b.*\n?"
)
_LEAST_LIKENESS = 0.6


class Lesson(NamedTuple):
    mistaken: List[str]  # The last of these cells draws the card.
    mended: List[str]  # This is empty if the cell has not been run to its end since.
    failed_line: int  # This counts in the last mistaken cell, and is 0 for a warning.
    files: Dict[str, str]  # These are the helper modules that the cells import.


def lesson_from(mistake: LastMistake, notebook: Notebook) -> Lesson:
    failed, mending = mistake.run, _mending_run(mistake.run, notebook)
    now = cells_to_plan_on(notebook)
    texts = {run.key: run.source for run in notebook.runs if run.order <= failed.order}
    then = [cell._replace(source=texts[cell.id]) for cell in now if cell.id in texts]
    if all(cell.id != failed.key for cell in then):
        then.append(CodeCell(failed.key, failed.source))
    needed_then = _needed_ids(failed.key, then)
    needed_now = _needed_ids(mending.key, now) if mending else set()
    earlier = _sources([cell for cell in then if cell.id != failed.key], needed_then | needed_now)
    mistaken = [*earlier, _without_magics(failed.source)]
    mended = []
    if mending:
        kept = needed_then if failed.cell_id else set()  # Without ids, a cell's old text looks like another cell.
        mended = [
            *_sources([cell for cell in now if cell.id != mending.key], needed_now | kept),
            _without_magics(mending.source),
        ]
    above = "".join(failed.source.splitlines(True)[: mistake.line])
    line = len(_NOTEBOOK_ONLY_MAGIC.sub("", above).lstrip("\n").splitlines())
    return Lesson(mistaken, mended, line, _helper_files(mistake, mistaken))


def _mending_run(failed: Cell, notebook: Notebook) -> Optional[Cell]:
    """Return the last run of the same cell, if it came later and raised nothing."""
    later = (run for run in reversed(notebook.runs) if run.order > failed.order and run.failed_line is None)
    return next((run for run in later if _is_same_cell(run, failed)), None)


def _is_same_cell(run: Cell, other: Cell) -> bool:
    if run.cell_id and other.cell_id:
        return run.cell_id == other.cell_id
    tokens = [re.findall(r"\w+|\S", _without_magics(each.source)) for each in (run, other)]
    return difflib.SequenceMatcher(None, tokens[0], tokens[1]).ratio() >= _LEAST_LIKENESS


def _needed_ids(key: str, cells: Sequence[CodeCell]) -> Set[str]:
    """Return the ids of the cells that a new kernel must run for the cell with this key."""
    return set(plan(Notebook(), Click(cells, card=key)).run)


def _sources(cells: Sequence[CodeCell], needed: Set[str]) -> List[str]:
    own = (cell.source for cell in cells if cell.id in needed and not cell.source.lstrip().startswith("%%cntk_entry"))
    return list(filter(None, map(_without_magics, own)))


def _without_magics(source: str) -> str:
    """Return the source without the magics that an example must not hold."""
    return _NOTEBOOK_ONLY_MAGIC.sub("", source).lstrip("\n").rstrip()


def _helper_files(mistake: LastMistake, sources: Sequence[str]) -> Dict[str, str]:
    """Return the source of each helper module that the cells name, directly or through another, by its path."""
    readers = [Cell(source) for source in sources]
    files: Dict[str, str] = {}
    for reader in readers:
        for module in mistake.modules:
            if module.where not in files and module.name.rpartition(".")[2] in reader.words:
                files[module.where] = module.source
                readers.append(module)
    return files
