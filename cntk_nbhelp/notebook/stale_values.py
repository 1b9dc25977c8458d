"""Find the values behind a failure that are not what a run from the top would give.

This is narrower than being out of date: data that was loaded again by the same code is as good as it was.
"""

from typing import Iterable, Iterator, List, Mapping, NamedTuple, Optional, Tuple

from . import traits
from .state import Execution, KernelState, is_from
from .steps import Step


class StaleValue(NamedTuple):
    name: str
    maker: Execution  # This gave the name the value that was used.
    kind: str
    source: Optional[Step] = None  # A run from the top would take the value from this.


LOST_CODE = "made by code that the notebook no longer has"
OUT_OF_TURN = "set by another step than the one above"
MADE_TWICE = "an input or a model of which a later version is in use too"
SHAPED = "layers that met another input first"

Use = Tuple[Step, Mapping[str, Execution]]  # This is a step, with what made each name that it read.


def stale_values(uses: Iterable[Use], state: KernelState) -> List[StaleValue]:
    """Return the stale values that reach these steps, the nearest first."""
    uses = list(uses)
    reached = list(_reads_behind(uses))
    found = list(filter(None, (_stale_read(*each) for each in reached)))
    makers = [(name, maker) for _, name, maker in reached if name in maker.step.sets and _makes_nodes(maker.step)]
    newest = {maker.step: maker for _, maker in sorted(makers, key=lambda pair: pair[1].run.order)}
    found += [StaleValue(name, maker, MADE_TWICE) for name, maker in makers if newest[maker.step] is not maker]
    for step, name, maker in reached:
        firsts = (state.applied[each] for each in maker.makers if each.step in step.shapes and each in state.applied)
        for first in firsts:
            if first.step is not step or any(_stale_read(*each) for each in _reads_behind([(step, first.given)])):
                found.append(StaleValue(name, first, SHAPED))
    return found


def _reads_behind(uses: List[Use]) -> Iterator[Tuple[Step, str, Execution]]:
    """Yield each read that leads to these steps, with the execution that made the value."""
    pending, seen = list(uses), set()
    for step, given in pending:
        for name in sorted(given):
            maker = _maker_of(name, given[name], step)
            yield step, name, maker
            if maker not in seen:
                seen.add(maker)
                pending.append((maker.step, maker.given))


def _stale_read(step: Step, name: str, maker: Execution) -> Optional[StaleValue]:
    """Return how a step's read of a name is stale, or None if a run from the top would read the same."""
    source = step.reads.get(name)
    while source and _only_moves_on(source, name) and name in source.reads:
        source = source.reads[name]
    if maker.step.position < 0 and (source or not maker.step.statement.is_import):
        return None if source and is_from(maker, source) else StaleValue(name, maker, LOST_CODE, source)
    is_same_constant = source and _is_constant(source) and source.statement.key == maker.step.statement.key
    if source and not is_from(maker, source) and not is_same_constant:
        return StaleValue(name, maker, OUT_OF_TURN, source)
    return None


def _maker_of(name: str, last: Execution, reader: Step) -> Execution:
    """Return what made the value, passing over what leaves its form as it was, such as a failed attempt to use it."""
    while name in last.given:
        is_attempt = not last.is_whole and name not in last.step.sets
        is_repeat = last.step is reader and not reader.builds_on(name)
        if not (is_attempt or is_repeat or _only_moves_on(last.step, name)):
            break
        last = last.given[name]
    return last


def _only_moves_on(step: Step, name: str) -> bool:
    """Return whether the step changes the name only as training, reading or shuffling does."""
    moves_on = traits.TRAINS in step.traits or not traits.MOVE_ON.isdisjoint(use.lstrip(".") for use in step.uses)
    return moves_on and name not in step.sets


def _is_constant(step: Step) -> bool:
    return step.is_steady and not step.reads


def _makes_nodes(step: Step) -> bool:
    return traits.MAKES_INPUT in step.traits or traits.MAKES_WEIGHTS in step.traits
