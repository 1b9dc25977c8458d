"""The text of a cell, and the runs of cells in the order in which they ran."""

import re
from typing import TYPE_CHECKING, Callable, Dict, FrozenSet, Iterable, List, Mapping, Optional, Set, Tuple

from cntk_nbhelp.cached_property import cached_property

if TYPE_CHECKING:
    from cntk_nbhelp.diagnosis import CellRef

# The patterns that `%load_ext` imports are left to `re` to compile on first use: that is a third of its cost.
_WORD = r"[^\W\d]\w*"
_BINDING_KEYWORD = r"\b(?:as|class|def|for|import)\b"
_ARGUMENTS = r"(?<=\w)(?<!\bfor)(?<!\bas)\([^()]*\)"
_ONLY_READ = r"[=!]=|\bin[ \t]+[\w.]+"
_TARGETS_SPAN_LINES = r"(?m)\\\r?$|\bimport[ \t]*\(|^[^(\[=\n]*[)\]][^=\n]*=|\bfor[ \t]*[(\[]"

_MAX_NESTING = 3
_SPARE_RUNS = 50


class Cell:
    """One run of a cell, a text that has not run, or a script of the user's, which can be shown but not edited."""

    def __init__(
        self, source: str, number: Optional[int] = None, cell_id: Optional[str] = None, file: Optional[str] = None
    ) -> None:
        self.source = source
        self.number = number
        self.cell_id = cell_id
        self.file = file
        self.order = -1  # This is its place in the History.
        self.failed_line: Optional[int] = None  # The statements after this line did not run.
        self.place: Optional[int] = None  # Only a text that has not run has this: its place among the code cells.
        self.is_forgotten = False  # The History has let go of it, and so should whatever else holds it.

    @property
    def key(self) -> str:
        """Return what tells its cell from others. A front end that sends no ids leaves only the text."""
        return self.cell_id or self.source

    @property
    def has_run(self) -> bool:
        return self.order >= 0 and self.place is None

    @property
    def where(self) -> str:
        if self.number is None and self.place is not None:
            return unrun_cell_name(self.place)
        return self.file or ("this cell" if self.number is None else f"cell [{self.number}]")

    @property
    def ref(self) -> "CellRef":
        from cntk_nbhelp.diagnosis import CellRef  # `%load_ext` needs cells, but no records yet.

        return CellRef(self.number, self.cell_id)

    @cached_property
    def words(self) -> FrozenSet[str]:
        """Return every word that could be a name, found without parsing."""
        return frozenset(re.findall(_WORD, self.source))

    @cached_property
    def settable_words(self) -> FrozenSet[str]:
        """Return the words that it could be setting.

        Most cells only read a name, and need not be parsed to trace it.
        """
        if re.search(_TARGETS_SPAN_LINES, self.source):
            return self.words
        return frozenset(re.findall(_WORD, "\n".join(map(_setting_part, self.source.split("\n")))))


class Module(Cell):
    """One of the user's own modules, as it was imported. `file` is its path from the notebook's folder."""

    def __init__(self, source: str, name: str, path: str, file: str, imported_by: Optional[Cell]) -> None:
        super().__init__(source, file=file)
        self.name = name
        self.path = path
        self.is_package = path.endswith("__init__.py")
        self.imported_by = imported_by  # Its top-level code ran in this cell.


class _RunsByWord:
    """Finds runs by a word, so that a search costs no more for the runs that lack it."""

    def __init__(self, words_of: Callable[[Cell], FrozenSet[str]]) -> None:
        self._words_of = words_of
        self.clear()

    def clear(self) -> None:
        self._runs: Dict[str, List[Cell]] = {}
        self._count = 0

    def find(self, word: str, runs: List[Cell]) -> List[Cell]:
        for run in runs[self._count :]:
            for each in self._words_of(run):
                self._runs.setdefault(each, []).append(run)
        self._count = len(runs)
        return self._runs.get(word, [])


class History:
    """The runs that the kernel's variables may still come from. A run that a later one repeats is forgotten."""

    def __init__(self) -> None:
        self.modules: Dict[str, Module] = {}  # These are the user's own, by name.
        self.runs: List[Cell] = []
        self.last_runs: Dict[str, Cell] = {}  # These are by the key of their cell.
        self.deleted: Set[str] = set()
        self._by_word = _RunsByWord(lambda run: run.words)
        self._by_settable_word = _RunsByWord(lambda run: run.settable_words)
        self._prune_at = _SPARE_RUNS

    def add(self, cell: Cell) -> None:
        cell.order = self.runs[-1].order + 1 if self.runs else 0
        self.runs.append(cell)
        self.last_runs[cell.key] = cell
        self.deleted.discard(cell.key)
        if len(self.runs) > self._prune_at:
            self._forget_repeats()

    def rename(self, ids: Mapping[str, str]) -> None:
        """Give the runs with these keys the ids that their cells have now."""
        if ids:
            for run in self.runs:
                run.cell_id = ids.get(run.key, run.cell_id)
        self.last_runs = {run.key: run for run in self.runs}

    def latest(self, cell: Cell) -> Cell:
        """Return the last run of the notebook cell that `cell` was a run of."""
        return self.last_runs.get(cell.key, cell)

    def is_latest_run(self, run: Cell) -> bool:
        """Return whether it is the last run of a cell that is still in the notebook."""
        return self.latest(run) is run and run.key not in self.deleted

    def to_come(self) -> List[Cell]:
        """Return the cells that are known, can be edited and have yet to run as they now stand, from the top."""
        return []

    def runs_with(self, word: str) -> List[Cell]:
        """Return the runs whose text has this word, in order."""
        return self._by_word.find(word, self.runs)

    def runs_setting(self, words: Iterable[str]) -> List[Cell]:
        """Return, in order, each run that could be setting a target written with all the words, and maybe others."""
        return min((self._by_settable_word.find(word, self.runs) for word in words), key=len)

    def _forget_repeats(self) -> None:
        """Keep the last two runs of each text of a cell, and any whose results the last run of another cell saw."""
        later: Dict[Tuple[str, str], List[Cell]] = {}
        next_standing = self.runs[-1].order
        for run in reversed(self.runs):
            repeats = later.setdefault((run.key, run.source), [])
            run.is_forgotten = len(repeats) > 1 and repeats[-1].order <= next_standing
            repeats.append(run)
            if self.latest(run) is run:
                next_standing = run.order
        self.runs = [run for run in self.runs if not run.is_forgotten]
        self._by_word.clear()
        self._by_settable_word.clear()
        self._prune_at = 2 * len(self.runs) + _SPARE_RUNS


def unrun_cell_name(place: int) -> str:
    """Return what to call a cell that has no number of this kernel's. Its place counts from 0."""
    return f"code cell {place + 1} from the top"


def _setting_part(line: str) -> str:
    """Return the part of a line in which a name could be set."""
    if "(" in line:
        for _ in range(_MAX_NESTING):
            line = re.sub(_ARGUMENTS, " ", line)
    line = re.sub(_ONLY_READ, " ", line)
    return line if re.search(_BINDING_KEYWORD, line) else line.rpartition("=")[0]
