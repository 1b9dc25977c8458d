"""Find the steps that gave probabilities, and would give raw scores once an edit has taken a model's softmax away."""

from functools import partial
from itertools import islice
from typing import Any, Callable, Iterator, List, Mapping, Set, Tuple

from cntk_nbhelp.live.endings import SOFTMAX, ending_of
from cntk_nbhelp.live.objects import is_array, is_cntk
from cntk_nbhelp.syntax.tree import parse

from . import traits
from .contract import Click
from .effects import Statement, statements_of
from .module_uses import WRITEFILE
from .selection import Selection
from .state import KernelState
from .steps import Step, upstream_of
from .weights import MAX_MEMBERS, MAX_OBJECTS, named_members

Path = Tuple[str, ...]  # This is a variable, and the attributes and items that lead on from it.


def raw_score_readers(
    state: KernelState, chosen: Selection, click: Click, namespace: Mapping[str, Any]
) -> Iterator[Tuple[Step, str, bool]]:
    """Yield each step that would get raw scores, the model's name, and whether it saves rather than evaluates it.

    A fix mends the evaluations that it saw, but not one written after its card, or one of a model loaded from a file.
    """
    edited = chosen.cells.intersection(click.edited)
    # The cells that use an edited module count as edited.
    losing = edited if _module_loses_softmax(click) else {id for id in edited if _loses_softmax(id, state)}
    if not losing:
        return
    for step in chosen.steps:
        for is_saved, models in ((False, _evaluated_by(step, namespace)), (True, _saved_by(step, namespace))):
            for path, model in models:
                if len(model.outputs) == 1 and ending_of(model) == SOFTMAX:
                    makers = _through_files(upstream_of(step.reads[path[0]]), chosen)
                    is_kept = any(_uses(each.statement, "softmax") for each in makers)
                    if not is_kept and any(each.cell in losing for each in makers):
                        yield step, "".join(path), is_saved


def _through_files(makers: Set[Step], chosen: Selection) -> Set[Step]:
    """Return the steps, with all that goes into the files which they read."""
    writers = (step for step in chosen.steps if any(each.reads_file_of(step) for each in makers))
    return makers.union(*map(upstream_of, writers))


def _module_loses_softmax(click: Click) -> bool:
    """Return whether the fix takes a softmax out of a helper module's file, or out of its `%%writefile` cell."""
    hunks = [hunk for edit in click.files for hunk in edit.get("hunks", ())]
    texts = [("\n".join(hunk.get("old", ())), "\n".join(hunk.get("new", ()))) for hunk in hunks]
    written = (cell for cell in click.cells if WRITEFILE.match(cell.before))
    texts += [(WRITEFILE.sub("", cell.before), WRITEFILE.sub("", cell.source)) for cell in written]
    return any(_count_softmaxes(old) > _count_softmaxes(new) for old, new in texts)


def _count_softmaxes(lines: str) -> int:
    """Return how often some lines of code name `softmax`. They need not be whole statements."""
    return sum(node.value == "softmax" for node in parse(lines).walk())


def _saved_by(step: Step, namespace: Mapping[str, Any]) -> Iterator[Tuple[Path, Any]]:
    """Yield the models that the step saves, each with its path."""
    for call in step.statement.effects.calls:
        if call.name == ".save" and call.path[0] in step.reads:
            saved = _models(call.path[0], namespace, partial(_is_start_of, call.path[:-1]))
            yield from (each for each in saved if len(each[0]) == len(call.path) - 1)


def _loses_softmax(cell: str, state: KernelState) -> bool:
    """Return whether a statement with a softmax was in the cell when it ran, and is there no longer."""
    run, now = state.runs.get(cell), {step.statement.key for step in state.steps.by_cell[cell]}
    return any(each.key not in now and _uses(each, "softmax") for each in statements_of(run.source if run else ""))


def _evaluated_by(step: Step, namespace: Mapping[str, Any]) -> Iterator[Tuple[Path, Any]]:
    """Yield the models whose values the step may compute and use as they are. A ranking needs no softmax."""
    if _uses(step.statement, "argmax"):
        return
    paths = []
    for call in step.statement.effects.calls:
        first_argument = call.passed.get(1 if call.name.startswith(".") else 0, "")  # A method has its receiver at 0.
        if call.name == ".eval":
            paths.append(call.path[:-1])
        elif is_array(namespace.get(first_argument)):
            paths.append(call.path)
    for path in (path for path in paths if path[0] in step.reads):
        yield from _models(path[0], namespace, partial(_is_start_of, path))
    # A function, or a loop's own variable, may be handed any model that the step reads.
    is_indirect = step.has_entered or any(path[0] and path[0] not in step.reads for path in paths)
    is_as_they_are = step.uses.isdisjoint(("softmax", ".softmax", "argmax", ".argmax"))
    if is_indirect and is_as_they_are and traits.EVALUATES in step.traits and traits.TRAINS not in step.traits:
        for name in sorted(step.reads):
            yield from _models(name, namespace, lambda path: path[-1][0] == "[" or path[-1] in step.uses)


def _is_start_of(written: Path, path: Path) -> bool:
    """Return whether the last part of `path` fits that part of the written path, in which `[]` fits any index."""
    return len(path) <= len(written) and written[len(path) - 1] in (path[-1], path[-1][0] + "]")


def _models(root: str, namespace: Mapping[str, Any], is_followed: Callable[[Path], bool]) -> Iterator[Tuple[Path, Any]]:
    """Yield the models that a variable is or holds, each with the way to it."""
    found: List[Tuple[Path, Any]] = [((root,), namespace.get(root))]
    for path, value in islice(found, MAX_OBJECTS):
        if is_cntk(value, "Function"):
            yield path, value
        else:
            members = islice(named_members(value), MAX_MEMBERS)
            found += [((*path, name), member) for name, member in members if is_followed((*path, name))]


def _uses(statement: Statement, name: str) -> bool:
    parts = [statement.effects, *(body for _, body in statement.effects.bodies)]
    return any(name in part.uses or f".{name}" in part.uses for part in parts)
