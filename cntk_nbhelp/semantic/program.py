"""A Program is the user's cells as one whole, joined to their live values where there are any."""

import copy
import functools
import heapq
import inspect
import time
from itertools import chain, groupby
from typing import Any, Callable, Dict, Hashable, Iterator, Mapping, Optional, Sequence, Set, TypeVar

from cntk_nbhelp.cached_property import cached_property
from cntk_nbhelp.catalog.signatures import last_name
from cntk_nbhelp.live.modules import namespace_of
from cntk_nbhelp.live.values import UNKNOWN
from cntk_nbhelp.syntax.cells import Cell, History, Module

from .bindings import Binding
from .branches import Branches
from .evaluate import Evaluator
from .expr import Expr
from .flow import Tracer
from .resolve import Resolver
from .scopes import Scopes


class OutOfTime(Exception):
    """The time budget is spent, so the card comes with what is known."""


class Program:
    """The user's cells, with the means to trace, evaluate and resolve their code.

    Use it in a `with` statement if it holds live objects: its parts refer to each other, and would keep them alive.
    """

    # Once code has finished, the question is about its last state, so a loop's variable stands for the last item.
    # The object behind an error may come from any round.
    has_finished = False
    # If this is set, all the code counts, whether or not it ran. See `WrittenCells`.
    is_as_written = False

    def __init__(
        self, history: History, namespace: Optional[Mapping[str, Any]] = None, seconds: float = float("inf")
    ) -> None:
        self.history = history
        self.namespace = {} if namespace is None else namespace
        self.answers: Dict[object, Any] = {}  # See `asked_once`.
        # This is processor time, so that a busy machine gives the same card as an idle one.
        self._deadline = time.process_time() + seconds
        self._earliest_end = time.monotonic() + seconds  # This clock is many times cheaper to read.
        self._waiting: Sequence[Cell] = ()
        self.scopes = Scopes(self)
        self.tracer = Tracer(self)
        self.branches = Branches(self)
        self.evaluator = Evaluator(self)
        self.resolver = Resolver(self)

    def __enter__(self: "P") -> "P":
        return self

    def __exit__(self, *_: object) -> None:
        vars(self).clear()

    def check_deadline(self) -> None:
        """Raise OutOfTime if the budget is spent. Call this in any loop whose length the user decides."""
        if time.monotonic() > self._earliest_end and time.process_time() > self._deadline:
            raise OutOfTime

    # The cells

    def root(self, cell: Cell) -> Expr:
        self.check_deadline()
        return Expr(self, cell)

    def expression(self, text: str) -> Expr:
        """Return an expression, such as a result of `name_of`, as if it stood at the end of the notebook."""
        return Expr(self, Cell(text)).children[0]

    def runs(self, words: Sequence[str], before: Optional[Cell] = None) -> Iterator[Cell]:
        """Yield the runs that may set a target with these words, latest first. Cells to come follow those above."""
        runs = reversed(self.history.runs_setting(words))
        if before is None or before.order < 0:
            return runs
        above = [cell for cell in reversed(self._waiting) if cell.settable_words.issuperset(words)]
        return (cell for cell in chain(above, runs) if cell.order < before.order)

    def cells_with(self, *words: str) -> Iterator[Expr]:
        """Yield the cells of the notebook as it stands that have one of the words; with none, all.

        Those that have run come first, and of them the latest.
        """
        return map(self.root, self._cells_with(words))

    def mentions(self, word: str) -> bool:
        """Return whether any cell's text has the word. That can rule a search out, but it proves nothing."""
        return any(self._cells_with([word]))

    def _cells_with(self, words: Sequence[str]) -> Iterator[Cell]:
        lists = [self.history.runs_with(word) for word in words] or [self.history.runs]
        runs = heapq.merge(*map(reversed, filter(None, lists)), key=lambda run: -run.order)
        replaced = {cell.key for cell in self._waiting}
        yield from (run for run, _ in groupby(runs) if self.history.is_latest_run(run) and run.key not in replaced)
        others = (*self._waiting, *self.history.modules.values())
        yield from (cell for cell in others if not words or not cell.words.isdisjoint(words))

    def looking_ahead(self: "P", cells: Sequence[Cell]) -> "P":
        """Return the same program with these cells to come in it. They can share a mistake, but prove none."""
        wider = copy.copy(self)
        for name in vars(self):
            if isinstance(inspect.getattr_static(type(self), name, None), cached_property):
                del vars(wider)[name]
        Program.__init__(wider, self.history, self.namespace)
        wider._deadline, wider._earliest_end = self._deadline, self._earliest_end
        wider._waiting = cells
        return wider

    def bindings(self, key: str) -> Iterator[Binding]:
        """Yield every time that a global, or a member of one, was set; latest first."""
        return self.scopes.bindings(key)

    def items_of(self, iterable: Expr) -> Optional[Sequence[Any]]:
        """Return the values that a loop runs over, if they can be worked out."""
        return self.evaluator.items_of(iterable)

    # Calls

    def calls(self, *targets: str) -> Iterator[Expr]:
        """Yield the notebook's calls of these library functions, classes or methods, latest first."""
        return (call for call in self.calls_spelled(*self.spellings_of(targets)) if call.target in targets)

    def calls_spelled(self, *spellings: str) -> Iterator[Expr]:
        """Yield the notebook's calls that are written with one of these last names, latest first."""
        for root in self.cells_with(*spellings):
            yield from reversed(list(root.find("call", *spellings)))

    def spellings_of(self, targets: Sequence[str]) -> Set[str]:
        """Return the last names of the targets, and those that imports and assignments have given them."""
        names = set(map(last_name, targets))
        aliases: Set[str] = set()
        for root in self.cells_with(*names):
            aliases.update(alias.spelling for alias in root.find("alias") if last_name(alias.node.path) in names)
            references = (*root.find("name", *names), *root.find("attribute", *names))
            aliases.update(each.assigned_to.spelling for each in references if each.assigned_to)
        return (names | aliases) - {""}

    # Values. Each context overrides what it knows.

    def value(self, expr: Optional[Expr]) -> Any:
        """Return what an expression holds, or UNKNOWN; also if there is no expression."""
        return self.evaluator.value(expr) if expr else UNKNOWN

    def live_locals(self, function: Expr) -> Optional[Mapping[str, Any]]:
        """Return the variables of a function or comprehension of the user's, if it was running."""
        return None

    def global_value(self, name: Expr) -> Any:
        return self.globals_of(name.cell).get(name.spelling, UNKNOWN)

    def globals_of(self, cell: Cell) -> Mapping[str, Any]:
        """Return the globals that the code of a cell or module sees."""
        return namespace_of(cell.name) if isinstance(cell, Module) else self.namespace

    def live_instance_from(self, construction: Expr) -> Any:
        """Return the object that a call of the user's class made, if something still holds it; or UNKNOWN."""
        return UNKNOWN

    def inferred_value(self, name: Expr) -> Any:
        """Return what can still be told of a variable that is gone, or UNKNOWN."""
        return UNKNOWN


P = TypeVar("P", bound=Program)
T = TypeVar("T")


def asked_once(question: Callable[..., T]) -> Callable[..., T]:
    """Return the function with its answers cached in the context, which is its first argument."""

    @functools.wraps(question)
    def answer(program: Program, *arguments: Hashable) -> T:
        key = (question, *arguments)
        if key not in program.answers:
            program.answers[key] = question(program, *arguments)
        return program.answers[key]

    return answer
