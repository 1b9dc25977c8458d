"""Work out how far the kernel's variables are what Restart & Run All would make of the notebook."""

from typing import Container, Dict, FrozenSet, Iterator, List, Mapping, Optional, Sequence, Tuple

from cntk_nbhelp.syntax.cells import Cell, Module

from .contract import CodeCell
from .effects import Statement, statements_of
from .model import Notebook
from .steps import Step, Steps
from .traits import MAKES_INPUT, MAKES_WEIGHTS, TRAINS


class Execution:
    """One time that a step ran."""

    def __init__(self, step: Step, run: Cell, held: Mapping[str, "Execution"], is_whole: bool) -> None:
        self.step = step
        self.run = run
        self.is_whole = is_whole  # It did not fail half way.
        self.trains_further = False  # The step had already trained these weights.
        self.given: Dict[str, Execution] = step.given_from(held)
        self.inputs: List[Execution] = [held[name] for name in step.reads if name in held]
        made = [self] if MAKES_WEIGHTS in step.traits else []
        self.makers: FrozenSet[Execution] = frozenset(made).union(*(each.makers for each in self.given.values()))
        self.has_input: bool = MAKES_INPUT in step.traits or any(each.has_input for each in self.given.values())
        # It is right if it is in the notebook and read what it should, and if none of that has been made anew since.
        is_known = step.position >= 0 or step.statement.is_import
        self.is_right = (
            is_whole and is_known and all(is_from(held.get(name), each) for name, each in step.reads.items())
        )


class KernelState:
    """The runs, replayed on the steps of the notebook. Code is known by its text, so it may have changed cells."""

    def __init__(
        self,
        notebook: Notebook,
        cells: Sequence[CodeCell],
        names: Optional[Container[str]] = None,
        helpers: Sequence[Module] = (),
    ) -> None:
        """Replay the runs. `names` are those that the kernel has now, if known. The cells would import `helpers`."""
        self.steps = Steps(cells, {**{module.name: module for module in helpers}, **notebook.modules})
        self.runs = notebook.runs_of(cells)
        self.held: Dict[str, Execution] = {}  # This is what last set or changed each name.
        self.last: Dict[Step, Execution] = {}
        self.applied: Dict[Execution, Execution] = {}  # A key's layers first met an input in its value.
        self._by_key: Dict[int, List[Step]] = {}
        for step in self.steps.all:
            self._by_key.setdefault(step.statement.key, []).append(step)
        ids = {run.key: id for id, run in self.runs.items()}
        executions = [self._execute(run, *each) for run in notebook.runs for each in self._ran(run, ids.get(run.key))]
        for execution in executions:
            execution.is_right = execution.is_right and all(map(self._stands, execution.inputs))
        self._ran_before_edit = set(self._unedited_runs(cells))
        if names is not None:
            self.held = {name: each for name, each in self.held.items() if name in names or name.startswith("*")}

    def has_run(self, cell: str) -> bool:
        """Return whether this kernel has run the cell, or all its code as part of others."""
        steps = self.steps.by_cell[cell]
        return cell in self.runs or cell in self._ran_before_edit or all(step in self.last for step in steps)

    def is_done(self, step: Step) -> bool:
        """Return whether the step's last run is what a run from the top would give."""
        return step in self.last and self.last[step].is_right

    def holds(self, name: str, step: Step) -> bool:
        """Return whether a name holds just what this step gives it."""
        held = self.held.get(name)
        return held is not None and is_from(held, step) and held.is_right

    def _unedited_runs(self, cells: Sequence[CodeCell]) -> Iterator[str]:
        """Yield the edited cells whose old code has all run as part of others, as before a merge or a split."""
        old = {cell.id: {each.key for each in statements_of(cell.before)} for cell in cells if cell.before}
        owners = {run.key: id for id, run in self.runs.items()}
        for id in old.keys() - self.runs.keys():
            ran = {
                step.statement.key
                for step, execution in self.last.items()
                if step.cell in (id, "") and step.statement.key not in old.get(owners.get(execution.run.key, ""), ())
            }
            if old[id] and old[id] <= ran:
                yield id

    def _stands(self, execution: Execution) -> bool:
        """Return whether an execution was right, and its step has not made something new since."""
        return execution.is_right and (execution.step.is_steady or self.last[execution.step] is execution)

    def _ran(self, run: Cell, cell: Optional[str]) -> Iterator[Tuple[Step, bool]]:
        """Yield the steps that a run began, and whether it finished each."""
        statements = statements_of(run.source)
        begun = [each for each in statements if run.failed_line is None or each.line <= run.failed_line]
        own: Dict[int, List[Step]] = {}
        for step in reversed(self.steps.by_cell[cell] if cell else []):
            own.setdefault(step.statement.key, []).append(step)
        taken: List[Step] = []
        for statement in begun:
            step = own[statement.key].pop() if own.get(statement.key) else self._moved(statement, taken)
            is_whole = run.failed_line is None or statement is not begun[-1]
            if is_whole or statement.is_compound or step.has_entered:
                yield step, is_whole

    def _moved(self, statement: Statement, taken: List[Step]) -> Step:
        """Return the step with this code in a cell that has been written since it ran, as by a merge or a split."""
        for step in self._by_key.get(statement.key, ()):
            run = self.runs.get(step.cell)
            if step not in taken and not (run and any(each.key == statement.key for each in statements_of(run.source))):
                taken.append(step)
                return step
        return self.steps.stray(statement)

    def _execute(self, run: Cell, step: Step, is_whole: bool) -> Execution:
        execution = Execution(step, run, self.held, is_whole)
        if TRAINS in step.traits and step in self.last and self.last[step].is_whole:
            execution.trains_further = not execution.makers.isdisjoint(self.last[step].makers)
        if execution.has_input:
            for maker in execution.makers:
                self.applied.setdefault(maker, execution)
        self.last[step] = execution
        written = step.writes if is_whole or step.statement.is_compound else step.changes
        self.held.update(dict.fromkeys(written, execution))
        return execution


def is_from(held: Optional[Execution], source: Step) -> bool:
    """Return whether a name held what this step gives it. The same import may stand in many cells."""
    if held is None:
        return False
    return held.step is source or (source.statement.is_import and held.step.statement.key == source.statement.key)
