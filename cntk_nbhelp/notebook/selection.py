"""Choose the cells to run: those asked for, those that they need, and those that they would leave out of date."""

from typing import AbstractSet, Iterable, Iterator, List, Set

from . import traits
from .state import KernelState
from .steps import Step


class Selection:
    """The cells that a click runs.

    A thorough selection brings each name that it touches to what a run from the top gives. Any other goes back only for
    a name that is missing, and leaves the rest as the kernel has it.
    """

    def __init__(self, state: KernelState, asked: Iterable[str], skipped: AbstractSet[str], is_thorough: bool) -> None:
        self._state = state
        self._steps = state.steps
        self._is_thorough = is_thorough
        self._trainings = [step for step in state.steps.all if step.alters_weights and step.weights]
        self.cells: Set[str] = set()
        self.passed_over: Set[str] = set()  # These would be chosen, had they run before or not been refused.
        pending = list(asked)
        while pending:
            cell = pending.pop()
            if cell in skipped:
                self.passed_over.add(cell)
            elif cell not in self.cells:
                self.cells.add(cell)
                pending += self._drawn_in(cell)
        self.passed_over -= self.cells

    @property
    def steps(self) -> List[Step]:
        return [step for step in self._steps.all if step.cell in self.cells]

    def _drawn_in(self, cell: str) -> Iterator[str]:
        """Yield the cells that must run along with this one: those that it needs, and those that it affects."""
        for step in self._steps.by_cell[cell]:
            yield from (needed.cell for needed in self._needed_by(step))
            for affected in self._affected_by(step):
                if self._state.has_run(affected.cell):
                    yield affected.cell
                else:
                    self.passed_over.add(affected.cell)

    def _needed_by(self, step: Step) -> Iterator[Step]:
        state = self._state
        for name, source in step.reads.items():
            if name not in state.held or (self._is_thorough and not state.holds(name, source)):
                yield source
        if not self._is_thorough:
            return
        # A layer keeps the size of the first input that it met, so the next input needs a new one.
        yield from (maker for maker in step.shapes if state.last.get(maker) in state.applied)
        if not step.weights:
            return
        for training in self._trainings:
            is_above = training.position < step.position
            if is_above and not training.weights.isdisjoint(step.weights) and not state.is_done(training):
                yield training

    def _affected_by(self, step: Step) -> Iterator[Step]:
        state = self._state
        yield from (reader for reader in step.readers if not (step.is_steady and state.is_done(reader)))
        for name in step.writes:
            held = state.held.get(name)
            # A later cell gave the name its present value, and gives that back. Nobody misses a loop's counter.
            if held and held.step.position > step.position and not held.step.statement.is_import:
                is_counter = name in held.step.statement.effects.counters
                if self._is_thorough and not is_counter:
                    yield held.step
        if step.alters_weights or traits.WRITES_FILE in step.traits:
            yield from (later for later in self._steps.all[step.position + 1 :] if _sees_effect(later, step))


def _sees_effect(later: Step, step: Step) -> bool:
    """Return whether a step reads the weights that another trains, or a file that it writes."""
    return (step.alters_weights and not step.weights.isdisjoint(later.weights)) or later.reads_file_of(step)
