"""Model Restart & Run All: each statement is a Step, joined to the steps whose results it reads."""

import builtins
from typing import Dict, FrozenSet, Iterator, List, Mapping, Optional, Sequence, Set, Tuple, TypeVar

from cntk_nbhelp.syntax.cells import Module

from . import traits
from .contract import CodeCell
from .effects import Call, Effects, Statement, statements_of
from .helper_calls import HelperFunctions

_MAX_CALL_DEPTH = 12

T = TypeVar("T")


class Step:
    """A statement at its place in the notebook, with all that it does through the user's functions and classes."""

    def __init__(self, cell: str, statement: Statement, position: int = -1) -> None:
        self.cell = cell
        self.statement = statement
        self.position = position
        self.sets: Set[str] = set(statement.effects.sets)
        self.uses: Set[str] = set()  # These are the names and attributes in all the code that it reaches.
        self.changes: Set[str] = set()
        self.accumulates: Set[str] = set()
        self.traits: Set[str] = set()
        self.files: Set[str] = set()
        self.has_entered = False  # It calls code of the user's, which can fail half done.
        self.reads: Dict[str, Step] = {}  # For each name, this is the step that last set or changed it.
        self.unbound: Set[str] = set()  # No step above sets these names.
        self.readers: List[Step] = []
        self.is_steady = False  # What it makes is as good as what it made the last time.
        self.weights: FrozenSet[Step] = frozenset()  # These steps made the weights that its results may hold.
        self.has_input = False  # Its results may be built on an input variable.
        self.shapes: FrozenSet[Step] = frozenset()  # It first applies these steps' layers, which fixes their shapes.

    @property
    def writes(self) -> Set[str]:
        return self.sets | self.changes

    @property
    def alters_weights(self) -> bool:
        return traits.TRAINS in self.traits or traits.RESTORES in self.traits

    def reads_file_of(self, other: "Step") -> bool:
        """Return whether it reads a file that a step above it writes."""
        is_read = traits.WRITES_FILE in other.traits and traits.READS_FILE in self.traits
        return is_read and other.position < self.position and not self.files.isdisjoint(other.files)

    def builds_on(self, name: str) -> bool:
        """Return whether running it twice changes the name twice."""
        return name in self.accumulates or (name in self.sets and name in self.statement.effects.uses)

    def given_from(self, held: Mapping[str, T]) -> Dict[str, T]:
        """Return the items for the names that it uses."""
        return {name: held[name] for name in (*self.reads, *self.unbound) if name in held}


class Steps:
    """The steps of a whole notebook, from the top."""

    def __init__(self, cells: Sequence[CodeCell], modules: Mapping[str, Module]) -> None:
        self.all: List[Step] = []
        self.by_cell: Dict[str, List[Step]] = {}
        self.writers: Dict[str, List[Step]] = {}
        self.counters: Set[str] = set()  # Loops set these names, and nobody misses what they held.
        self._applied: Set[Step] = set()
        self._stars: List[str] = []
        self._functions: Dict[str, Effects] = {}
        self._methods: Dict[str, Dict[str, Effects]] = {}  # These are by `.name`, and then by class.
        self._helpers = HelperFunctions(modules)
        self._sharing: Dict[str, Set[str]] = {}  # The names in each set hold views of the same data.
        for cell in cells:
            self.by_cell[cell.id] = [self._add(cell.id, statement) for statement in statements_of(cell.source)]

    def stray(self, statement: Statement) -> Step:
        """Return the step for a statement that ran, and is no longer in the notebook."""
        step = Step("", statement)
        step.unbound = self._follow(step)
        return step

    def _add(self, cell: str, statement: Statement) -> Step:
        step, effects = Step(cell, statement, len(self.all)), statement.effects
        for name in effects.sets:
            self._functions.pop(name, None)
        self._helpers.renamed.update(effects.renamed)
        for name, body in effects.bodies:
            owner, dot, method = name.partition(".")
            if dot:
                self._methods.setdefault(dot + method, {})[owner] = body
            else:
                self._functions[name] = body
        names = self._follow(step) | step.changes
        step.unbound = {name for name in names if name not in self.writers and name not in vars(builtins)}
        for name in (*names, *effects.may_set, *(self._stars if step.unbound else ())):
            if name in self.writers:
                step.reads[name] = self.writers[name][-1]
        sources = set(step.reads.values())
        for source in sources:
            source.readers.append(step)
            if source.is_steady:  # A constant may hold the name of a file.
                step.files |= source.files
        step.is_steady = statement.is_plain and all(source.is_steady for source in sources)
        made = [step] if traits.MAKES_WEIGHTS in step.traits else []
        step.weights = frozenset(made).union(*(source.weights for source in sources))
        step.has_input = traits.MAKES_INPUT in step.traits or any(source.has_input for source in sources)
        if step.has_input:
            step.shapes = frozenset(maker for maker in step.weights - self._applied if not maker.has_input)
            self._applied |= step.shapes
        self._note_results(step)
        return step

    def _note_results(self, step: Step) -> None:
        views = step.statement.effects.views
        shared = {
            name: self._sharing.setdefault(base, {base}) for name, base in views.items() if self._can_change(base)
        }
        for name in step.sets - step.changes:
            self._sharing.pop(name, set()).discard(name)
        for name, group in shared.items():
            group.add(name)
            self._sharing[name] = group
        for name in step.writes:
            if name.startswith("*") and name not in self.writers:
                self._stars.append(name)
            self.writers.setdefault(name, []).append(step)
        self.counters |= step.statement.effects.counters
        self.all.append(step)

    def _can_change(self, name: str) -> bool:
        """Return whether a call could change what the name holds. `np.append(a, b)` does nothing to the module `np`."""
        return name in self.writers and not self.writers[name][-1].is_steady

    def _follow(self, step: Step) -> Set[str]:
        """Fill in what the step does, and return the names that it uses."""
        own = step.statement.effects
        reached = [own]
        names: Set[str] = set()
        for effects in reached:
            for use in effects.uses:
                names.update(self._methods.get(use, ()) if use.startswith(".") else [use])
                reached += [body for body in self._bodies(use) if body not in reached]
            step.uses |= effects.uses
            step.sets |= effects.sets
            for name, accumulates in self._changed_by(effects, ()):
                if name not in effects.parameters:
                    self._note_change(step, name, accumulates)
        calls = (call for effects in reached for call in effects.calls if call.name not in self._functions)
        reached += self._helpers.reached_by(calls)  # Their globals are their module's, and not the notebook's.
        for effects in reached:
            step.traits |= effects.traits
            step.files |= effects.files
            if any(_changes_files(call.name, call.passed.get(0)) for call in effects.calls):
                step.traits.add(traits.WRITES_FILE)
        step.has_entered = len(reached) > 1
        # A loop may set a global and then call a function that reads it.
        return names - (own.sets - own.uses)

    def _note_change(self, step: Step, name: str, accumulates: bool) -> None:
        own = step.statement.effects
        if name in ("os", "sys"):  # This is for `os.environ` and `sys.path`.
            step.traits.add(traits.SETS_UP)
        elif self._can_change(name) and (name in own.uses or name not in own.sets):
            changed = self._sharing.get(name, {name})
            step.changes |= changed
            if accumulates:
                step.accumulates |= changed

    def _bodies(self, use: str) -> List[Effects]:
        if use in self._methods:
            return list(self._methods[use].values())
        return [self._functions[use]] if use in self._functions else []

    def _called_by(self, call: Call) -> Tuple[Sequence[Effects], Call]:
        own = self._bodies(call.name)
        return (own, call) if own else self._helpers.called_by(call)

    def _changed_by(self, effects: Effects, callers: Tuple[Effects, ...]) -> Iterator[Tuple[str, bool]]:
        """Yield each name that the code changes, or passes to code that does, and whether that accumulates."""
        yield from ((name, name in effects.accumulates) for name in effects.changes)
        if len(callers) >= _MAX_CALL_DEPTH:
            return
        for call in effects.calls:
            bodies, (_, passed, _) = self._called_by(call)
            for body in (body for body in bodies if body not in callers and any(passed.values())):
                for changed, accumulates in set(self._changed_by(body, (*callers, body))):
                    if changed in body.parameters:
                        given = passed.get(changed) or passed.get(body.parameters.index(changed))
                        if given:
                            yield given, accumulates


def _changes_files(function: str, module: Optional[str]) -> bool:
    return function in traits.FILE_FUNCTIONS and module in traits.FILE_MODULES


def upstream_of(step: Step) -> Set[Step]:
    """Return the step, and all whose results reach it."""
    found, pending = {step}, [step]
    while pending:
        sources = set(pending.pop().reads.values()) - found
        found |= sources
        pending += sources
    return found


def in_working_order(cells: Sequence[CodeCell]) -> List[CodeCell]:
    """Return cells whose order is a guess, with each that was written later moved above the first that needs it."""
    setters = {
        name: cell for cell in reversed(cells) for each in statements_of(cell.source) for name in each.effects.sets
    }
    ordered: List[CodeCell] = []
    seen: Set[str] = set()
    pending = [(cell, False) for cell in reversed(cells)]
    while pending:
        cell, is_ready = pending.pop()
        if is_ready:
            ordered.append(cell)
        elif cell.id not in seen:
            seen.add(cell.id)
            used = sorted(name for each in statements_of(cell.source) for name in each.effects.uses if name in setters)
            pending += [(cell, True), *((setters[name], False) for name in used)]
    return ordered
