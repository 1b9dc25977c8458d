"""Decide from a cell's words alone which checks it calls for, so that most cells cost next to nothing."""

import collections
import contextlib
import functools
import re
import sys
from itertools import islice, takewhile
from types import FunctionType, SimpleNamespace
from typing import TYPE_CHECKING, AbstractSet, Any, Callable, Deque, Dict, List, NamedTuple, Optional, Set, Tuple

from cntk_nbhelp.notebook.model import Notebook
from cntk_nbhelp.syntax.cells import Cell, Module

from .modules import MAX_MODULES
from .options import CntkNbhelp
from .patch import Patch

if TYPE_CHECKING:
    from cntk_nbhelp.catalog import Catalog
    from cntk_nbhelp.context.names import FirstNames
    from cntk_nbhelp.diagnosis import Diagnosis
    from cntk_nbhelp.engine.diagnose import Guard

MAX_WRITES_KEPT = 24
MAX_MEMBERS = 30

_DEFINITION = r"(?m)^[ \t]*(?:def|class)[ \t]+(\w+)|^(\w+)[ \t]*=[ \t]*lambda\b"
_CALLED = r"(?<![\w.])(\w+)\("


class _ShownWarning(NamedTuple):
    shown_by: Cell
    cell_at_fault: Optional[Cell]
    python_warnings: List[str]  # Python gives each only once, although the cell may still earn it.


class CheckScheduler:
    """Runs the checks that a cell calls for, and remembers which warnings are already on the page."""

    def __init__(self, namespace: Dict[str, Any], history: Notebook, options: CntkNbhelp, guard: "Guard") -> None:
        self._namespace = namespace
        self._history = history
        self._options = options
        self._guard = guard
        self._definitions: Dict[str, Cell] = {}  # This has the cell that defines each function and class.
        self._last_read = -1
        self._warned: Dict[Tuple[str, str, str], _ShownWarning] = {}  # The keys are `Mistake.keys`.
        self._printed: Deque[Any] = collections.deque(maxlen=MAX_WRITES_KEPT)
        self._python_warnings: Set[Any] = set()

    def listen(self, undo: contextlib.ExitStack) -> None:
        """Keep the end of what each cell prints. Of a trainer inside a function, only its printed loss is left."""

        def write(original: Callable[..., Any], text: Any) -> Any:
            self._printed.append(text)
            return original(text)

        with contextlib.suppress(TypeError, AttributeError):  # Some streams take no attributes.
            undo.callback(Patch(sys.stdout, "write", write).undo)

    def new_cell(self) -> None:
        self._printed.clear()

    def warnings(
        self,
        cell: Cell,
        native_output: str,
        first_names: Callable[[], "FirstNames"],
        catalog: Callable[[], "Catalog"],
        expected: str,
    ) -> List["Diagnosis"]:
        """Return the cards that are due. The names and the catalog are slow to load, so each is asked for late."""
        options, history = self._options, self._history
        if not sys.modules.get("cntk") or not (expected or (options.checks and options.mode != "off")):
            return []
        python_warnings = [*self._take_back_warnings(cell), *self._new_python_warnings()]
        said = "\n".join(filter(None, [native_output, *python_warnings]))
        imported = [module for module in history.modules.values() if module.imported_by is cell]
        calls_or_indexes = "(" in cell.source or "[" in cell.source
        if not (said or imported or calls_or_indexes):
            return []
        from cntk_nbhelp.engine import checks

        reached = self._cells_reached(cell)
        modules = self._modules_reached(reached, imported)
        reached += modules
        words: Set[str] = set().union(*(each.words for each in reached))
        words.update(self._own_names(words))
        if self._calls_model(cell):
            words.add("eval")  # That is what `model(data)` does.
        if not said and words.isdisjoint(checks.trigger_words()):
            return []
        from cntk_nbhelp.context.cell import CellContext, CellRun

        from .live_failure import running_platform

        # A card further down is left from an earlier Run All, and must not silence this cell.
        below = set(takewhile(cell.key.__ne__, reversed(list(history.texts)))) if self._warned else set()
        places = ((key[0], each.cell_at_fault) for key, each in self._warned.items() if each.shown_by.key not in below)
        reported_ids = {id for id, at in places if at and history.latest(at).source == at.source}
        printed = "".join(text[-200:] for text in list(self._printed) if type(text) is str)
        defined = {*self._definitions, *(name for each in modules for name in _names_defined(each.source))}
        defined.update(word for word in words if modules and type(self._namespace.get(word)) in (FunctionType, type))
        run = CellRun(cell, words, "\n".join(each.source for each in reached), defined, said, printed)
        is_wanted: Callable[[str], bool] = expected.__eq__ if expected else lambda id: id not in options.muted
        cards = []
        with CellContext(history, self._namespace, first_names(), options.time_budget, run, reported_ids) as ctx:
            for mistake in checks.mistakes(ctx, catalog, is_wanted, self._guard):
                if expected or any(key not in self._warned for key in mistake.keys):
                    self._warned.update(dict.fromkeys(mistake.keys, _ShownWarning(cell, mistake.cell, python_warnings)))
                    with self._guard():
                        cards += checks.cards_of(mistake, ctx, catalog(), running_platform())
        return cards

    def _take_back_warnings(self, cell: Cell) -> Set[str]:
        """Forget the cards that have left the page, so that they can come again. Return this cell's Python warnings.

        Running a cell clears its output, and so does deleting it.
        """
        given_here: Set[str] = set()
        for key, (shown_by, _, python_warnings) in list(self._warned.items()):
            if not self._history.is_latest_run(shown_by):
                del self._warned[key]
                given_here.update(python_warnings if shown_by.key == cell.key else ())
        return given_here

    def _modules_reached(self, cells: List[Cell], imported: List[Module]) -> List[Module]:
        """Return the user's modules that have just been imported, or whose definitions these cells may have used."""
        others = [module for module in self._history.modules.values() if module not in imported]
        reached: List[Cell] = [*cells, *imported]
        if others:
            for each in reached:
                words = {*each.words, *self._own_names(each.words)}
                used = [module for module in others if not words.isdisjoint(_names_defined(module.source))]
                others = [module for module in others if module not in used]
                reached += used
        return [each for each in reached if isinstance(each, Module)]

    def _own_names(self, words: AbstractSet[str]) -> Set[str]:
        """Return the own names of the functions and classes that these words hold, or hold as members.

        That covers `import ... as bce`, `LOSSES = {'mse': ...}`, `config.loss` and `partial(...)`.
        """
        held = [self._namespace[word] for word in words if word in self._namespace]
        held += [member for each in held for member in _members(each)]
        return {each.__name__ for each in held if type(each) is FunctionType or type(each) is type}

    def _calls_model(self, cell: Cell) -> bool:
        """Return whether the cell calls a global that holds a CNTK Function."""
        function = getattr(sys.modules["cntk"], "Function", None)
        called = map(self._namespace.get, set(re.findall(_CALLED, cell.source)))
        return any(type(value) is function for value in called)

    def _new_python_warnings(self) -> List[str]:
        """Return the new warnings about the data that was fed, which Python notes in the module that gave them."""
        noted = set(getattr(sys.modules.get("cntk.core"), "__warningregistry__", ()))
        new, self._python_warnings = noted - self._python_warnings, noted
        return [key[0] for key in new if type(key) is tuple]

    def _cells_reached(self, cell: Cell) -> List[Cell]:
        """Return the cell, and those that define the functions which it may have called."""
        runs = self._history.runs
        for run in reversed(list(takewhile(lambda run: run.order > self._last_read, reversed(runs)))):
            self._definitions.update(
                (named or lambda_named, run) for named, lambda_named in re.findall(_DEFINITION, run.source)
            )
        self._last_read = runs[-1].order if runs else -1
        reached = [cell]
        for each in reached:
            reached += {self._definitions[name] for name in each.words & self._definitions.keys()}.difference(reached)
        return reached


@functools.lru_cache(maxsize=MAX_MODULES)
def _names_defined(source: str) -> Set[str]:
    return {named or lambda_named for named, lambda_named in re.findall(_DEFINITION, source)}


def _members(value: Any) -> List[Any]:
    """Return what a small container, a `partial` or an object of the user's holds, without running their code."""
    from cntk_nbhelp.live.objects import attributes, package_of

    kind = type(value)
    if kind is functools.partial:
        return [value.func]
    if kind is list or kind is tuple:
        return list(value[:MAX_MEMBERS])
    if kind is SimpleNamespace or package_of(kind) == "__main__":
        return list(islice(attributes(value).values(), MAX_MEMBERS))
    return list(islice(value.values(), MAX_MEMBERS)) if kind is dict else []
