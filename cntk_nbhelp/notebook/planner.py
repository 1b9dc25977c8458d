"""The planner decides which cells a click must run, what to ask first, and what is left out of date."""

import re
from typing import Any, Dict, Hashable, Iterator, List, Mapping, Optional, Sequence, Set

from cntk_nbhelp.prose import code, listed
from cntk_nbhelp.syntax.cells import Module, unrun_cell_name

from . import traits
from .contract import (
    CHANGES_RESULT,
    DISCARDS_WEIGHTS,
    HAS_NOT_RUN,
    REPEATS_STEP,
    WRITES_FILE,
    Click,
    Plan,
    Question,
    StaleCell,
)
from .model import Notebook
from .raw_scores import raw_score_readers
from .selection import Selection
from .state import KernelState
from .steps import Step, upstream_of
from .weights import TrainedWeights

# A question is saved with its card, so it quotes no other string, such as an address with a password in it.
_PLAIN_FILE_NAME = re.compile(r"[\w./\\-]*\w\.[A-Za-z]\w{0,9}")


def plan(
    notebook: Notebook, click: Click, namespace: Optional[Mapping[str, Any]] = None, helpers: Sequence[Module] = ()
) -> Plan:
    """Return the plan after which the kernel agrees with a run from the top, as far as the click bears on it.

    Without a namespace, weights count as trained once code that trains them has run. `helpers` are the modules that
    the cells would import, which a new kernel has yet to do.
    """
    return _Planner(notebook, click, namespace, helpers).plan()


class _Planner:
    def __init__(
        self, notebook: Notebook, click: Click, namespace: Optional[Mapping[str, Any]], helpers: Sequence[Module]
    ) -> None:
        self._click = click
        self._namespace = {} if namespace is None else namespace
        self._cells = {cell.id: cell for cell in click.cells}
        self._places = {id: place for place, id in enumerate(self._cells)}
        self._state = state = KernelState(notebook, click.cells, namespace, helpers)
        self._trainings = [step for step in state.last if traits.TRAINS in step.traits]
        self._weights = None if namespace is None else TrainedWeights(namespace, bool(self._trainings))
        edited = [
            id for id in click.edited if id in self._cells and not state.has_run(id) and not self._cells[id].before
        ]
        self._inserted = {id for id in edited if id not in notebook.texts and self._cells[id].number is None}
        self._held_back = self._cut_off()

    def plan(self) -> Plan:
        asked, skipped, card = self._asked(), {*self._click.skipped, *self._held_back}, self._click.card
        chosen = thorough = Selection(self._state, asked, skipped, is_thorough=True)
        # Putting every name right is not worth a training that the click itself would not cost.
        if self._costly_cells(thorough) and (card not in self._cells or self._state.has_run(card or "")):
            sparing = Selection(self._state, asked, skipped, is_thorough=False)
            chosen = thorough if self._costly_cells(thorough) <= self._costly_cells(sparing) else sparing
        questions = [
            *self._unrun_questions(chosen),
            *self._discard_questions(chosen),
            *self._repeat_questions(chosen),
            *self._file_questions(chosen),
            *self._raw_score_questions(chosen),
        ]
        first_of_kind = {(each.cell, each.kind): each for each in reversed(questions)}
        return Plan(
            [id for id in self._cells if id in chosen.cells],
            sorted(first_of_kind.values(), key=lambda each: (self._places[each.cell], each.kind)),
            sorted(dict.fromkeys(self._stale(chosen, thorough)), key=lambda each: self._places[each.cell]),
        )

    def _asked(self) -> List[str]:
        """Return the cells that the click names. An edit to a cell that is still to come does not run it."""
        click, state = self._click, self._state
        asked = [id for id in (click.card, *click.wanted) if id and id in self._cells]
        last = max(map(self._places.__getitem__, asked), default=-1)
        if not all(map(state.has_run, asked)):  # The kernel may be new, and lack its folder, device or seeds.
            setups = (step for step in state.steps.all if traits.SETS_UP in step.traits and step not in state.last)
            asked += [step.cell for step in setups if self._places[step.cell] < last]
        edited = (id for id in click.edited if id in self._cells)
        return asked + [id for id in edited if state.has_run(id) or id in self._inserted or self._places[id] < last]

    def _cut_off(self) -> Dict[str, str]:
        """Return each cell that a skip cuts off from the fix, with the skipped cell.

        It would meet the old mistake, or worse: `softmax(z)` must not run on a `z` that still ends in a softmax.
        A training that is left out cuts nothing off, as the model is there without it.
        """
        by_cell, edited = self._state.steps.by_cell, self._cells.keys() & set(self._click.edited)
        skipped = [id for id in self._cells if id in self._click.skipped]
        cut_off: Dict[str, str] = {}
        for id in skipped:
            carriers = [step for step in by_cell[id] if any(each.cell in edited for each in upstream_of(step))]
            reached = [
                reader
                for step in carriers
                for reader in step.readers
                if traits.TRAINS not in step.traits or any(reader.reads.get(name) is step for name in step.sets)
            ]
            seen = set(reached)
            for step in reached:
                if step.cell not in skipped:
                    cut_off.setdefault(step.cell, id)
                readers = set(step.readers) - seen
                seen |= readers
                reached += readers
        return cut_off

    def _costly_cells(self, selection: Selection) -> Set[str]:
        """Return the cells that would train, or discard trained weights."""
        training = {step.cell for step in selection.steps if traits.TRAINS in step.traits}
        return training.union(question.cell for question in self._discard_questions(selection))

    def _cell_name(self, id: str) -> str:
        run = self._state.runs.get(id)
        return run.where if run and run.number else unrun_cell_name(self._places[id])

    def _sentence(self, id: str, rest: str) -> str:
        name = self._cell_name(id)
        return f"{name[0].upper()}{name[1:]} {rest}"

    # The questions

    def _unrun_questions(self, chosen: Selection) -> Iterator[Question]:
        for id in chosen.cells - self._inserted - set(self._click.wanted):
            if not self._state.has_run(id):
                yield Question(id, HAS_NOT_RUN, self._sentence(id, "has not run in this kernel."))

    def _file_questions(self, chosen: Selection) -> Iterator[Question]:
        wanted = set(self._click.wanted)
        for step in (step for step in chosen.steps if step.cell not in wanted):
            if traits.WRITES_FILE in step.traits:
                files = sorted(filter(_PLAIN_FILE_NAME.fullmatch, step.files))
                action = f"may overwrite or remove {listed(map(code, files))}" if files else "writes or removes a file"
                yield Question(step.cell, WRITES_FILE, self._sentence(step.cell, f"{action}."))
            elif traits.RUNS_COMMAND in step.traits:
                text = self._sentence(step.cell, "runs a shell command, which may write files.")
                yield Question(step.cell, WRITES_FILE, text)

    def _raw_score_questions(self, chosen: Selection) -> Iterator[Question]:
        for step, name, is_saved in raw_score_readers(self._state, chosen, self._click, self._namespace):
            action = f"save {code(name)} as a model of raw scores" if is_saved else f"get raw scores from {code(name)}"
            rest = f"would {action}, because the fix takes its softmax away."
            advice = f"For probabilities, {'save' if is_saved else 'evaluate'} {code(f'softmax({name})')} there."
            yield Question(step.cell, CHANGES_RESULT, self._sentence(step.cell, f"{rest} {advice}"))

    def _discard_questions(self, chosen: Selection) -> Iterator[Question]:
        """Yield a question for each variable that is made anew and holds trained weights that are not handed to it."""
        remade: Dict[str, Step] = {}
        for step in chosen.steps:
            for name in sorted(self._remade_by(step)):
                remade.setdefault(name, step)
        handed = {
            name for step in chosen.steps for name, source in step.reads.items() if source.cell not in chosen.cells
        }
        accounted = {each for name in handed - remade.keys() for each in self._trained(name)}
        # The name with the most weights is the model, and not one of its parts.
        for name, step in sorted(remade.items(), key=lambda pair: -len(self._trained(pair[0]))):
            lost = self._trained(name) - accounted
            if lost:
                accounted |= lost
                where = self._cell_name(step.cell)
                text = f"Running {where} makes {code(name)} anew, which discards its trained weights."
                yield Question(step.cell, DISCARDS_WEIGHTS, text)

    def _remade_by(self, step: Step) -> Set[str]:
        """Return the names that a step sets, and the objects and containers into which it has put a model before."""
        refills = traits.MAKES_WEIGHTS in step.traits and self._state.has_run(step.cell)
        return step.sets | (step.changes - step.accumulates) if refills else step.sets

    def _trained(self, name: str) -> Set[Hashable]:
        """Return a key for each set of trained weights that a name holds."""
        if self._weights:
            return set(self._weights.held_by(name))
        held = self._state.held.get(name)
        makers = held.makers if held else ()
        return {maker for maker in makers if any(maker in self._state.last[each].makers for each in self._trainings)}

    def _repeat_questions(self, chosen: Selection) -> Iterator[Question]:
        state = self._state
        for step in chosen.steps:
            for name, source in sorted(step.reads.items()):
                held = state.held.get(name)
                is_own = held and (held.step.cell == step.cell or held.step.position > source.position)
                if step.builds_on(name) and is_own and source.cell not in chosen.cells:
                    text = self._sentence(step.cell, f"has already changed {code(name)}, and would do so again.")
                    yield Question(step.cell, REPEATS_STEP, text)
            yield from self._trained_weight_questions(step, chosen)

    def _trained_weight_questions(self, step: Step, chosen: Selection) -> Iterator[Question]:
        """Yield a question if the step would find weights that it, or a step below it, has already trained."""
        if step.traits.isdisjoint((traits.TRAINS, traits.EVALUATES)):
            return
        kept = {maker for maker in step.weights if maker.cell not in chosen.cells}
        later = [each for each in self._trainings if not 0 <= each.position < step.position]
        if traits.TRAINS in step.traits and later and self._finds_trained(step, chosen):
            text = self._sentence(step.cell, "would go on training from the present weights, and not from the start.")
            yield Question(step.cell, REPEATS_STEP, text)
        elif any(self._state.is_done(each) and not kept.isdisjoint(each.weights) for each in later):
            text = self._sentence(step.cell, "would use weights that a cell below it has trained since.")
            yield Question(step.cell, REPEATS_STEP, text)

    def _finds_trained(self, step: Step, chosen: Selection) -> bool:
        """Return whether trained weights reach the step from a cell that is not run."""
        reached, remade = [step], {name for each in chosen.steps for name in self._remade_by(each)}
        for each in reached:
            for name, source in each.reads.items():
                if source.cell not in chosen.cells and name not in remade and self._trained(name):
                    return True
                if source.cell in chosen.cells and source not in reached:
                    reached.append(source)
        return False

    # What is left

    def _left_out(self, chosen: Selection, thorough: Selection) -> Iterator[StaleCell]:
        for id in (chosen.passed_over | thorough.cells) - chosen.cells:
            if id in self._click.skipped:
                yield StaleCell(id, self._sentence(id, "is left out, so its results are out of date."))
            elif id in self._held_back:
                needed = self._cell_name(self._held_back[id])
                why = f"the fix reaches it only through {needed}, which is left out. Run that one first."
                yield StaleCell(id, self._sentence(id, f"is not run, because {why}"))
            elif id in thorough.cells:
                why = "Running it would mean training again."
                yield StaleCell(id, self._sentence(id, f"is not run, so results may differ from a full run's. {why}"))
            elif self._cells[id].number is not None:
                yield StaleCell(id, self._sentence(id, "has not run in this kernel, so its old output stays."))
            elif any(step in self._state.last and not step.is_steady for step in self._state.steps.by_cell[id]):
                yield StaleCell(id, self._sentence(id, "has run only in part, so it is left for you to run."))

    def _stale(self, chosen: Selection, thorough: Selection) -> Iterator[StaleCell]:
        state = self._state
        yield from self._left_out(chosen, thorough)
        for id in self._cells.keys() - thorough.cells - chosen.cells - chosen.passed_over:
            if self._is_outdated(id):
                yield StaleCell(id, self._sentence(id, self._why_outdated(id)))
        for step in self._trainings:
            if state.last[step].trains_further and step.cell in self._cells and step.cell not in chosen.cells:
                yield StaleCell(step.cell, self._sentence(step.cell, "has trained its model more than once."))
        for step in chosen.steps:
            for name in sorted(step.unbound & state.held.keys()):
                if name not in step.statement.effects.sets:
                    why = "which no cell above it sets, so a run from the top would fail there."
                    yield StaleCell(step.cell, self._sentence(step.cell, f"uses {code(name)}, {why}"))

    def _why_outdated(self, id: str) -> str:
        steps = self._state.steps.by_cell[id] if self._click.skipped else ()
        sources = {each.cell for step in steps for each in upstream_of(step)}
        skipped = next((cell for cell in self._click.skipped if cell in sources), None)
        if skipped is not None:
            return f"is not run, because it depends on {self._cell_name(skipped)}, which is left out."
        return "was already out of date, and this run does not need it."

    def _is_outdated(self, id: str) -> bool:
        """Return whether a cell ran to its end, and would give something else in a run from the top."""
        state, steps = self._state, self._state.steps.by_cell[id]
        run = state.runs.get(id)
        if not state.has_run(id) or (run and run.failed_line is not None):
            return False
        last_set = ((name, step) for step in steps for name in step.writes if state.steps.writers[name][-1] is step)
        overwritten = (name for name, step in last_set if name in state.held and not state.holds(name, step))
        return not all(map(state.is_done, steps)) or any(name not in state.steps.counters for name in overwritten)
