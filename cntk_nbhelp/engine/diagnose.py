"""Turns an ErrorContext into a Diagnosis: asks the rule of each matching entry, and puts its Finding on the card."""

import re
from contextlib import suppress
from typing import Callable, ContextManager, List, Optional, Set

from cntk_nbhelp.cards import entry_card, general_card
from cntk_nbhelp.catalog import Catalog, Entry, Match
from cntk_nbhelp.catalog.inference import match_by_place
from cntk_nbhelp.catalog.priorities import FALLBACK
from cntk_nbhelp.catalog.store import shows_signs
from cntk_nbhelp.context.base import Context
from cntk_nbhelp.context.error import ErrorContext
from cntk_nbhelp.context.finding import Finding, FixDraft
from cntk_nbhelp.diagnosis import Diagnosis, Fix
from cntk_nbhelp.edits import new_cell_before
from cntk_nbhelp.prose import as_sentence
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.program import OutOfTime

from .ahead import with_waiting_cells
from .authors import as_authored
from .behind import stale_value_card
from .chain import with_chain
from .fallback import arguments_finding, with_names
from .fixes import build_fix, spelled
from .hooks import ask
from .module_edits import outdated_notes

Guard = Callable[[], ContextManager[None]]  # It logs and swallows a fault of ours, so the rest of the card survives.

MAX_FIXES = 4


def diagnose(ctx: ErrorContext, catalog: Catalog, guard: Guard) -> Optional[Diagnosis]:
    """Return the card for an error, or None if the error is not CNTK's.

    A rule that confirms its entry can claim any error, such as a NameError.
    """
    matches = catalog.match(ctx.failure)
    if matches and matches[0].is_authors_own:  # A course may explain any error, and in its own way.
        matches = matches[:1]
    by_text = (match for match in matches if not match.needs_evidence)
    is_claimed = any(match.is_authors_own or shows_signs(match.entry, ctx.failure) for match in by_text)
    is_ours = is_claimed or ctx.is_cntk_error
    matches = [match for match in matches if is_ours or match.needs_evidence or match.is_also_shared]
    if any(not match.needs_evidence and match.entry.priority > FALLBACK for match in matches):
        matches = [match for match in matches if match.entry.priority > FALLBACK]
    for match in matches:
        with guard():
            ctx.captures = match.captures
            finding: Optional[Finding] = ask(match.entry, "on_error", ctx)
            if finding:
                with guard():
                    finding = with_names(finding, ctx)
                with guard():
                    finding = with_waiting_cells(finding, match.entry, ctx)
                return with_finding(entry_card(match, ctx.failure), match.entry, finding, ctx, ctx.failing)
    if not is_ours:
        return None
    best = next((match for match in matches if not match.needs_evidence), None) or match_by_place(ctx.failure, catalog)
    card = entry_card(best, ctx.failure) if best else general_card(ctx.failure)
    with guard():
        return _with_arguments(card, best, ctx)
    return card


def with_finding(
    card: Diagnosis, entry: Optional[Entry], finding: Finding, ctx: Context, failed: Optional[Expr] = None
) -> Diagnosis:
    """Return the entry's card, made specific by a finding. `failed` is the expression that raised, if one did."""
    sentences = (finding.title, finding.cause, *finding.evidence)
    title, cause, *evidence = (as_sentence(spelled(text, ctx)) for text in sentences)
    built = [(proposal, build_fix(proposal, ctx)) for proposal in finding.fixes]
    fixes: List[Fix] = [fix for _, fix in built if fix]
    with_edits = [proposal for proposal, fix in built if fix and proposal.changes]
    fault = finding.fault or failed
    excerpts = [fault.excerpt(finding.fault_label)] if fault else []
    if fault and failed and fault.statement != failed.statement:
        excerpts.append(failed.excerpt("the error is raised here"))
    excerpts = list({(line.where, line.line, line.start): line for line in (*excerpts, *finding.excerpts)}.values())
    with suppress(OutOfTime):
        excerpts = with_chain(excerpts, fault, failed, with_edits, ctx)
    general = card
    card = card._replace(
        title=title or card.title,
        cause=cause or card.cause,
        evidence=evidence if finding.cause else [*card.evidence, *evidence],
        fixes=fixes[:MAX_FIXES] or card.fixes,
        excerpts=excerpts,
        comparisons=finding.comparisons,
        tables=finding.tables,
        reproduced=card.reproduced or (finding.is_tried and not card.origin),
    )
    if entry and entry.given:
        suspects = [*(ctx.running if isinstance(ctx, ErrorContext) else ()), *filter(None, [fault])]
        card = as_authored(card, general, entry, suspects, ctx)
    card = stale_value_card(card, failed, ctx) or card
    outdated = outdated_notes({excerpt.where for excerpt in card.excerpts}, ctx)
    card = card._replace(evidence=[*outdated, *card.evidence])
    numbers = _cells_named(card)
    return card._replace(cells=[cell.ref for cell in ctx.history.runs if cell.number in numbers])


def _cells_named(card: Diagnosis) -> Set[int]:
    """Return the numbers of the cells that the card's text refers to, as in "cell [3]"."""
    said = repr((card._replace(fixes=()), [(fix.title, fix.warning) for fix in card.fixes]))
    return set(map(int, re.findall(r"[Cc]ell \[(\d{1,9})\]", said)))


def _with_arguments(card: Diagnosis, match: Optional[Match], ctx: ErrorContext) -> Diagnosis:
    """Return a card that no rule made specific, with the failing call's arguments as evidence."""
    card = with_finding(card, match.entry if match else None, arguments_finding(ctx), ctx, ctx.failing)
    if match is None or "fixes" in match.entry.given or not ctx.history.runs:
        return card
    cell = ctx.history.runs[-1]
    inserted = {
        remedy.title: build_fix(FixDraft(remedy.title, [new_cell_before(cell, remedy.snippets["python"])]), ctx)
        for remedy in match.entry.fixes
        if remedy.insert
    }
    return card._replace(fixes=[inserted.get(fix.title) or fix for fix in card.fixes])
