"""The Notebook holds the cells in order, run or not, and knows which run belongs to which."""

from typing import Dict, Iterable, List, Optional, Sequence, Set

from cntk_nbhelp.syntax.cells import Cell, History

from .contract import CodeCell

# Cells that have not run come after every run, in the order of the notebook.
_AFTER_ALL_RUNS = 1 << 40
_LEAST_LIKENESS = 0.6


class Notebook(History):
    """The history of runs, together with the cells as they now stand.

    A front end of ours tells it the cells. Until then it goes by their ids, in the order in which they first ran. Where
    no id is sent, a cell's text stands for its id.
    """

    def __init__(self) -> None:
        super().__init__()
        self.is_from_front_end = False  # This is set once a front end has sent the cells and their order.
        self._shown: Dict[str, CodeCell] = {}
        self._texts: Optional[Dict[str, Cell]] = None

    def add(self, cell: Cell) -> None:
        if self.is_from_front_end and cell.cell_id is None:
            twins = [each.id for each in self._shown.values() if each.source.strip() == cell.source.strip()]
            cell.cell_id = min(twins, key=self._last_order, default=None)
        super().add(cell)
        shown = self._shown.get(cell.key)
        self._shown[cell.key] = CodeCell(cell.key, cell.source, None, shown.editable if shown else True)
        self._texts = None

    def delete(self, ids: Iterable[str]) -> None:
        """Take out the cells that a request names as deleted. A front end of ours has already said so, and better."""
        if self.is_from_front_end:
            return
        for id in ids:
            if self._shown.pop(id, None):
                self.deleted.add(id)
                self._texts = None

    def tell(self, cells: Sequence[CodeCell], order: Optional[Sequence[str]] = None) -> bool:
        """Take in new and changed cells. Return False, and change nothing, if that leaves some cell unknown."""
        given = {cell.id: cell for cell in cells}
        if order is None:
            if not self.is_from_front_end or not all(map(self._shown.__contains__, given)):
                return False
            self._shown.update(given)
        else:
            known = {**self._shown, **given} if self.is_from_front_end else given
            if not all(map(known.__contains__, order)):
                return False
            self._shown = {id: known[id] for id in order}
            self.is_from_front_end = True
            self.rename({run.key: id for id, run in self.runs_of(self.cells).items() if run.key != id})
            self.deleted = self._deleted_keys()
        self._texts = None
        return True

    @property
    def cells(self) -> List[CodeCell]:
        """Return the code cells from the top."""
        if self.is_from_front_end:
            return list(self._shown.values())
        # Without ids, a cell that failed and was then rewritten looks like a cell of its own.
        runs = (self.last_runs[id] for id in self._shown)
        return [self._shown[run.key] for run in runs if run.cell_id or run.failed_line is None or run is self.runs[-1]]

    @property
    def texts(self) -> Dict[str, Cell]:
        """Return each cell by its id, from the top: its last run, or else a Cell for the text that has not run."""
        if self._texts is None:
            self._texts = {cell.id: self._text_of(cell, place) for place, cell in enumerate(self._shown.values())}
        return self._texts

    def to_come(self) -> List[Cell]:
        """Return the cells that have not run, and those below the last run that have yet to run well as things stand.

        Such a cell failed, or has been edited since it ran, or a cell above it has run with a new text since.
        """
        if not self.is_from_front_end:
            return []
        new_text_at: Dict[str, int] = {}
        sources: Dict[str, str] = {}
        for run in self.runs:
            if sources.get(run.key) != run.source:
                sources[run.key], new_text_at[run.key] = run.source, run.order
        found: List[Cell] = []
        last_change, is_below = -1, False
        for place, cell in enumerate(self._shown.values()):
            last = self.last_runs.get(cell.id)
            is_proven = last and last.failed_line is None and last.source == cell.source and last.order >= last_change
            if last is None or (is_below and not is_proven):
                text = self.texts[cell.id]
                found.append(self._unrun_text(cell, place) if text.has_run else text)
            last_change = max(last_change, new_text_at.get(cell.id, -1))
            is_below = is_below or (last is not None and last is self.runs[-1])
        return list(filter(self.is_editable, found))

    def is_editable(self, cell: Cell) -> bool:
        return self._shown[cell.key].editable

    def lost_words(self) -> Set[str]:
        """Return the words that only deleted cells have. A name among them would be missing in a run from the top."""
        lost = {word for key in self.deleted for word in self.last_runs[key].settable_words}
        return lost.difference(*(cell.words for cell in self.texts.values())) if lost else lost

    def runs_of(self, cells: Sequence[CodeCell]) -> Dict[str, Cell]:
        """Return the last run of each of these cells that has one. A notebook saved without ids gets new ones."""
        found = {cell.id: self.last_runs[cell.id] for cell in cells if cell.id in self.last_runs}
        unclaimed = [run for key, run in self.last_runs.items() if key not in found]
        by_number = {run.number: run for run in unclaimed}
        by_text = {run.source.strip(): run for run in unclaimed}
        claimed: Set[Cell] = set()
        for cell in cells:
            run = by_number.get(cell.number) if cell.number and cell.id not in found else None
            if run and run not in claimed and _is_alike(run.source, cell.source):
                found[cell.id] = run
                claimed.add(run)
        for cell in cells:
            run = by_text.get(cell.source.strip()) if cell.id not in found else None
            if run and run not in claimed:
                found[cell.id] = run
                claimed.add(run)
        return found

    def _text_of(self, cell: CodeCell, place: int) -> Cell:
        run = self.last_runs.get(cell.id)
        return run if run and run.source == cell.source else self._unrun_text(cell, place)

    def _unrun_text(self, cell: CodeCell, place: int) -> Cell:
        run = self.last_runs.get(cell.id)
        text = Cell(cell.source, run.number if run else None, cell.id)
        text.place, text.order = place, _AFTER_ALL_RUNS + place
        return text

    def _last_order(self, id: str) -> int:
        return self.last_runs[id].order if id in self.last_runs else -1

    def _deleted_keys(self) -> Set[str]:
        """Return the keys of the deleted cells. One that was merged or split lives on in the text of others."""
        missing = [run for key, run in self.last_runs.items() if key not in self._shown]
        new = (cell for cell in self._shown.values() if missing and not self._text_of(cell, 0).has_run)
        lines = {line for cell in new for line in _code_lines(cell.source)}
        return {run.key for run in missing if not lines.issuperset(_code_lines(run.source))}


def _code_lines(source: str) -> List[str]:
    return [line for line in source.splitlines() if line.strip()]


def _is_alike(one: str, other: str) -> bool:
    import difflib  # `%load_ext` has no need of it.

    matcher = difflib.SequenceMatcher(None, one.split(), other.split())
    return matcher.ratio() >= _LEAST_LIKENESS
