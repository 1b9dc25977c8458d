"""Put what an author's entry gives on a card, ahead of what a bundled rule found."""

from contextlib import suppress
from typing import List, Optional, Sequence

from cntk_nbhelp.catalog.entry import Entry, FixTemplate
from cntk_nbhelp.context.base import Context
from cntk_nbhelp.context.finding import FixDraft
from cntk_nbhelp.diagnosis import Diagnosis, Fix
from cntk_nbhelp.edits import new_cell_before
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.program import OutOfTime

from .code_edits import changes_for
from .fixes import build_fix


def as_authored(card: Diagnosis, general: Diagnosis, entry: Entry, suspects: Sequence[Expr], ctx: Context) -> Diagnosis:
    """Return the card with each field that the author gave. `general` is the card before the rule's finding."""
    if "finding" not in entry.given:
        card = _with_wording(card, general, entry)
    if "fixes" not in entry.given:
        return card
    templates = {template.title: template for template in entry.fixes}
    authored = [fix for fix in general.fixes if fix.title in templates and not templates[fix.title].edits_argument]
    authored = [_with_edits(templates[fix.title], suspects, ctx) or fix for fix in authored]
    effects = [fix.edits for fix in authored]
    found = [fix for fix in card.fixes if fix.edits and fix.edits not in effects]
    fixes: List[Fix] = [*found, *authored] if "argument" in entry.given else [*authored, *found]
    return card._replace(fixes=fixes or general.fixes)


def _with_wording(card: Diagnosis, general: Diagnosis, entry: Entry) -> Diagnosis:
    """Return the card in the author's words. A cause in the user's own names is still shown, as evidence."""
    evidence = list(card.evidence)
    if {"title", "cases"} & set(entry.given):
        card = card._replace(title=general.title)
    if {"cause", "cases"} & set(entry.given) and card.cause != general.cause:
        card, evidence = card._replace(cause=general.cause), [card.cause, *evidence]
    own = general.evidence if "evidence" in entry.given else ()
    return card._replace(evidence=list(dict.fromkeys([*own, *evidence])))


def _with_edits(template: FixTemplate, suspects: Sequence[Expr], ctx: Context) -> Optional[Fix]:
    """Return the fix as a click applies it, or None if it has no edits or its code is not found."""
    if not ctx.history.runs:
        return None
    with suppress(OutOfTime):
        changes = changes_for(template.edits, suspects, ctx)
        if template.insert and (changes or not template.edits):
            changes.append(new_cell_before(ctx.history.runs[-1], template.snippets["python"]))
        return build_fix(FixDraft(template.title, changes), ctx) if changes else None
    return None
