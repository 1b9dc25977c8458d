"""Work out every change that moves a program to CNTK 2.7, and what must be left to the user."""

from typing import Dict, Iterator, List, NamedTuple, Optional, Sequence, Set, Union

from cntk_nbhelp.catalog.api_names import SEQUENCE, OldArgument, OldName, Route, api_names
from cntk_nbhelp.catalog.api_wording import argument_story, name_story
from cntk_nbhelp.catalog.releases import LAST_RELEASE, release_key
from cntk_nbhelp.catalog.signatures import last_name
from cntk_nbhelp.edits import rename, replace
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.changes import TextEdit, overlap

from . import batches, calls, inputs, layers, learners, python_2, readers, results, stars
from .era import UNKNOWN_ERA, Era, era_of_calls, era_of_names
from .importing import Imports
from .kinds import NODE, kind_of
from .meaning import Meaning
from .statements import Item
from .usage import Usage, Use

OLDEST_RELEASE = "2.0"


class UpgradeStep(NamedTuple):
    """This is one old name or form in the code."""

    code: Expr
    row: Union[OldName, OldArgument, None]  # It is None where no row of the table is about it.
    story: str  # This says what happened to it.
    is_done: bool = True
    doubt: str = ""  # This says what to check, although it is done.


class UpgradePlan(NamedTuple):
    steps: Sequence[UpgradeStep]
    changes: Sequence[TextEdit]
    needs: Dict[str, str]  # This has the release that each recent name in the result first came in.
    era: Era = UNKNOWN_ERA  # This is what these cells show by themselves.

    @property
    def oldest_release(self) -> str:
        return max([OLDEST_RELEASE, *self.needs.values()], key=release_key)


def make_plan(
    usage: Usage, keep_names: bool = False, deprecated: bool = True, related: Era = UNKNOWN_ERA
) -> UpgradePlan:
    """Return the plan for some cells.

    With `keep_names` there is code that we cannot see, so an import that these cells never use keeps its name through
    `as`. `deprecated` names still work in 2.7. `related` is the era of the program's other files.
    """
    return _UpgradePlanner(usage, keep_names, deprecated, related).plan()


class _UpgradePlanner:
    def __init__(self, usage: Usage, keep_names: bool, deprecated: bool, related: Era) -> None:
        self._usage = usage
        self._keep_names, self._deprecated = keep_names, deprecated
        self._imports = Imports(usage)
        self._steps: List[UpgradeStep] = []
        self._changes: List[TextEdit] = []
        self._features: Set[str] = set()
        self._items = usage.cntk_items
        self._used = {use.item for use in usage.uses.values()}
        self._obstacles = {use.code: _obstacle(use) for use in usage.uses.values()}
        self._stuck = {use.item for use in usage.uses.values() if self._obstacles[use.code] and use.code == use.root}
        convertible = [use for use in usage.uses.values() if not self._obstacles[use.code]]
        self._era_of_names = era_of_names(usage, convertible, self._stuck)
        self._own_era = self._era_of_names.joined(era_of_calls(usage, convertible))
        self._era = self._own_era.joined(related)
        used = [use.route.path for use in usage.uses.values()]
        imported = [usage.route_of(item).path for item in self._items]
        self._wants_sequences = inputs.lacks_sequence_input(usage, used)
        self._beta_inputs = [use.code for use in inputs.beta_inputs(usage, self._era, self._wants_sequences)]
        # An import is all that shows what unseen code will do with an `Input` that is kept for it.
        self._keeps_sequences = keep_names and inputs.lacks_sequence_input(usage, [*used, *imported])

    def plan(self) -> UpgradePlan:
        uses = self._usage.uses.values()
        obstacles, pythons_own = self._obstacles, self._plan_hidden_names()
        for item in self._items:
            self._plan_import(item, is_stuck=item in self._stuck and item.imported.name != "*")
        for use in uses:
            use.code.program.check_deadline()
            if obstacles[use.code]:
                self._steps.append(UpgradeStep(use.code, _last_row(use.route), obstacles[use.code], is_done=False))
            elif use.root not in pythons_own:
                self._plan_use(use)
        self._plan_members()
        for meaning in self._meanings():
            self._plan_meaning(meaning)
        added = api_names().added
        self._features.update(f"save({each.name})" for each in self._usage.find("keyword"))
        needs = {name: added[name] for name in sorted(self._features) if name in added}
        return UpgradePlan(self._steps, [*self._imports.changes(), *self._changes], needs, self._own_era)

    def _plan_hidden_names(self) -> Set[Expr]:
        """Give Python's names back, and return the places that mean them."""
        found = list(stars.hidden_names(self._usage, self._era))
        for hidden in found:
            self._imports.restore(hidden.imported, hidden.star)
            self._steps.append(UpgradeStep(hidden.star.code, None, hidden.story))
        return {use for hidden in found for use in hidden.uses}

    def _meanings(self) -> Iterator[Meaning]:
        usage, era = self._usage, self._era
        yield from layers.meanings(usage)
        yield from readers.meanings(usage, self._imports.spell)
        yield from learners.meanings(usage, era, self._imports.spell)
        if not usage.is_live:  # A card is about CNTK's names alone.
            yield from python_2.meanings(usage, era.is_python_2)
        if not era.is_before("2.0.rc3"):
            return
        yield from (each for each in layers.reversed_flags(usage) if each.changes or era.is_beta)
        if not era.is_beta:  # It may be a beta all the same, and `input_variable` gave the axis up to RC 2.
            has_axis = not usage.is_live and inputs.beta_inputs(usage, era, has_sequences=True)
            found = results.meanings(usage, era, self._wants_sequences) if has_axis else iter(())
            yield from (Meaning(each.code, results.DOUBT) for each in found if each.changes)
            return
        if not (self._wants_sequences or inputs.declares_axes(usage) or inputs.declares_sequence(usage)):
            given = (batches.batch_of(call, usage) for call in usage.calls("one_hot"))
            yield from filter(None, (batches.as_samples(batch) for batch in given if batch))
        # An index must not be taken out twice. A kernel can tell forms that an earlier upgrade had to leave.
        if not usage.is_live or self._era_of_names.is_beta:
            found = results.meanings(usage, era, self._wants_sequences)
            yield from (meaning for meaning in found if usage.is_as_first_written(meaning.code))

    def _plan_meaning(self, meaning: Meaning) -> None:
        is_done = bool(meaning.changes) and not any(
            overlap(change, other) for change in meaning.changes for other in self._changes
        )
        self._steps.append(UpgradeStep(meaning.code, None, meaning.story, is_done))
        if is_done:
            self._changes += meaning.changes

    def _is_wanted(self, route: Route) -> bool:
        return route.is_changed and (self._deprecated or not route.rows or not all(r.deprecated for r in route.rows))

    def _plan_import(self, item: Item, is_stuck: bool) -> None:
        route = self._usage.route_of(item)
        row = _last_row(route)
        if not (route.unknown or self._is_wanted(route)):
            return
        keep_name = self._keep_names and not item.code.enclosing_function and item not in self._used
        is_lost = route.unknown or (row and not row.is_convertible)
        is_done = not is_stuck and (row is not None or not route.unknown)
        doubt = (
            f"The import of `{item.imported.local}` is taken out, as nothing uses it." if is_lost and is_done else ""
        )
        self._steps.append(UpgradeStep(item.code, row, _story(route, item.imported.bound), is_done, doubt))
        if not is_done:
            return
        if is_lost or (row and row.becomes):
            self._imports.drop(item)
        else:
            self._imports.move(item, self._kept_as(item.imported.name, route) if keep_name else route.path, keep_name)

    def _kept_as(self, name: str, route: Route) -> str:
        """Return the path to import for a name that is kept for unseen code."""
        return inputs.SEQUENCE_INPUT if name == "Input" and self._keeps_sequences else route.path

    def _plan_use(self, use: Use) -> None:
        route, call, row = use.route, use.code.call, _last_row(use.route)
        path, is_changed = route.path, self._is_wanted(route)
        if is_changed:
            doubt = row.note if row and row.differs else ""
            self._steps.append(UpgradeStep(use.code, row, _story(route, _written(use)), doubt=doubt))
        if use.code in self._beta_inputs:
            path = self._plan_input(use)
        if (
            call
            and not is_changed
            and self._era.is_beta
            and path != batches.ONE_HOT
            and batches.batch_of(call, self._usage)
        ):
            self._steps.append(UpgradeStep(use.code, None, batches.MOVED_STORY))
            path = batches.ONE_HOT
        if row and row.becomes and call:
            self._changes += calls.expanded(row, call, self._imports.spell(row.new, use) if row.new else "")
            return
        if call:
            path = self._plan_arguments(path, call)
        if path.rpartition(".")[0] != SEQUENCE:
            self._features.update(
                path.split("."), (f"{last_name(path)}({name})" for name in (call.keywords if call else ()))
            )
        if is_changed or path != route.path:
            text = self._imports.spell(path, use)
            if text != use.code.text:
                self._changes.append(replace(use.code, text))

    def _plan_input(self, use: Use) -> str:
        """Record the step for an input of the betas, and return the function that should make it."""
        if self._wants_sequences:
            self._steps.append(
                UpgradeStep(use.code, None, "An input keeps its sequence axis only as `sequence.input_variable`.")
            )
            return inputs.SEQUENCE_INPUT
        if use.code == self._beta_inputs[0]:
            self._steps.append(UpgradeStep(use.code, None, "", doubt=inputs.AXIS_DOUBT))
        return use.route.path

    def _plan_arguments(self, path: str, call: Expr) -> str:
        """Plan the changes to a call's arguments, and return the function to call."""
        if path.startswith(f"{SEQUENCE}."):
            return path
        for rewrite in list(calls.rewrites(path, call, self._usage)):
            if self._deprecated or not rewrite.row.deprecated:
                story = argument_story(rewrite.row)
                doubt = rewrite.doubt
                if not rewrite.is_done:
                    story, doubt = f"{story} {doubt}".strip(), ""
                self._steps.append(UpgradeStep(rewrite.code, rewrite.row, story, rewrite.is_done, doubt))
                self._changes += rewrite.changes
                path = rewrite.function or path
        return path

    def _plan_members(self) -> None:
        if not self._items:
            return
        members, usage = api_names().members, self._usage
        own_methods = {method.name for method in usage.find("def", *members) if method.enclosing_class}
        has_reader = any(usage.find("attribute", "next_minibatch"))  # `.value` is common, and tracing is slow.
        for code in usage.find("attribute", *members):
            row, owner = members[code.name], code.children[0]
            wanted = row.old.partition(".")[0]
            if code in usage.uses or (wanted != NODE and not has_reader):
                continue
            kind = kind_of(owner, usage)
            if kind == wanted:
                self._steps.append(UpgradeStep(code, row, name_story(row), doubt=row.note if row.differs else ""))
                self._changes.append(rename(code, row.new))
            elif kind is None and wanted == NODE and code.name not in own_methods:
                self._steps.append(
                    UpgradeStep(code, row, f"If `{owner.text}` is a CNTK model: {name_story(row)}", False)
                )


def _obstacle(use: Use) -> str:
    """Return why a use cannot be converted, or nothing."""
    route, row, call = use.route, _last_row(use.route), use.code.call
    story = _story(route, _written(use)) if route.is_changed or route.unknown else ""
    if story and not use.is_sure:
        return f"If this is CNTK's, and not from another `import *`: {story}"
    if route.unknown or (row and not row.is_convertible):
        return story
    if row and row.becomes and not calls.fits_template(row, call):
        return story
    if row and call and row.same_until is not None and len(call.positional) > row.same_until:
        return f"{story} Arguments after the first {row.same_until} stand in other places now; pass them by name."
    return ""


def _story(route: Route, written: str) -> str:
    if route.unknown:
        return f"CNTK {LAST_RELEASE} has no `{written}`, and no successor of it is known."
    return name_story(route.rows[-1]) if route.rows else f"`{written}` is `{route.path}` in CNTK {LAST_RELEASE}."


def _written(use: Use) -> str:
    """Return the use's full dotted name in the release that it was written for."""
    imported = use.item.imported
    return ".".join([imported.module if imported.name else imported.bound, *use.names])


def _last_row(route: Route) -> Optional[OldName]:
    return route.rows[-1] if route.rows else None
