"""The rule behind an entry's `[argument]` table, which edits an argument that has the wrong type."""

from typing import Any, List, Optional

from cntk_nbhelp import edits
from cntk_nbhelp.catalog.entry import AUTHORED, ArgumentTest, FixTemplate
from cntk_nbhelp.context.error import ErrorContext
from cntk_nbhelp.context.finding import Finding, FixDraft
from cntk_nbhelp.context.wording import worded, written
from cntk_nbhelp.diagnosis import REVIEW
from cntk_nbhelp.live.descriptions import describe
from cntk_nbhelp.live.objects import bases_of, type_name
from cntk_nbhelp.live.values import UNKNOWN
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.uses import is_steady
from cntk_nbhelp.syntax.changes import TextEdit


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the failing call's argument if it fits the test, and mend each call that is given the same type."""
    test = ctx.entry.argument
    if test is None or (test.of and not ctx.failed_in(*test.of)):
        return None
    given = next((each for each in ctx.arguments if each.name in test.names and _fits(each.value, test)), None)
    if given is None or given.code is None:
        return None
    others = (call[given.name] for call in ctx.calls(*test.of)) if test.of else ()
    places = [given.code, *(other for other in others if other and type(other.value) is type(given.value))]
    slots: Any = {"given": given.code, "type": type_name(given.value), "description": describe(given.value)}
    slots["parameter"] = given.name
    # A helper's parameter may get another type next time.
    is_sure = ctx.entry.family != AUTHORED and all(map(is_steady, places))
    fixes = []
    for template in (each for each in ctx.entry.fixes if each.edits_argument):
        title = worded(ctx.entry.phrases.get(template.id, template.title), slots, ctx.label)
        changes = [change for place in dict.fromkeys(places) for change in _changes(template, place, given.name)]
        fixes.append(FixDraft(title, changes, template.safety if is_sure else REVIEW))
    return ctx.finding(at=given.code, fixes=fixes, **slots)


def _fits(value: Any, test: ArgumentTest) -> bool:
    classes = {base.__name__ for base in bases_of(value)}
    is_listed = not test.is_a or not classes.isdisjoint(test.is_a)
    return value is not UNKNOWN and is_listed and classes.isdisjoint(test.is_not)


def _changes(template: FixTemplate, place: Expr, parameter: str) -> List[TextEdit]:
    if template.remove:
        return edits.remove_argument(place.holder or place, parameter)
    return [edits.replace(place, written(template.replace, {"given": place, "operand": place.operand}))]
