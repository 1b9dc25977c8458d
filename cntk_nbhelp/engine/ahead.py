"""Widen a finding's fixes to the cells that are still to come.

The diagnosis rests on what ran. The rule is then asked again with the other cells in sight, for its edits alone.
"""

from itertools import islice
from typing import Iterator, List, Optional, Sequence

from cntk_nbhelp.catalog import Entry
from cntk_nbhelp.context.cell import CellContext
from cntk_nbhelp.context.error import ErrorContext
from cntk_nbhelp.context.finding import Finding, FixDraft
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.changes import TextEdit

from .hooks import ask

MAX_PLACES_AHEAD = 20


def with_waiting_cells(finding: Finding, entry: Entry, ctx: ErrorContext) -> Finding:
    """Return an error's finding, with its fixes widened to the cells that have not run."""
    to_come = ctx.history.to_come() if any(fix.changes for fix in finding.fixes) else []
    if not to_come:
        return finding
    with ctx.looking_ahead(to_come) as wider:
        wider.hidden = None  # It would be closed along with this one.
        fixes = _widest(finding, ask(entry, "on_error", wider)).fixes
        return finding._replace(fixes=[_with_repeats(fix, wider.failing) for fix in fixes])


def with_waiting_places(findings: List[Finding], entry: Entry, ctx: CellContext) -> List[Finding]:
    """Return a check's findings with their wider fixes, and those for the same mistake in cells that have not run."""
    to_come = ctx.history.to_come() if any(fix.changes for fix in findings[0].fixes) else []
    if not to_come:
        return findings
    # The findings outlive this context, but only their text is read.
    with ctx.looking_ahead(to_come) as wider:
        found = {each.fault: each for each in islice(ask(entry, "after_cell", wider), MAX_PLACES_AHEAD)}
    ahead = [each for fault, each in found.items() if fault and fault.cell.place is not None]
    return [*(_widest(each, found.get(each.fault)) for each in findings), *ahead]


def _widest(finding: Finding, wider: Optional[Finding]) -> Finding:
    """Return the finding with the fixes of the wider one, if that is about the same mistake and can mend it."""
    if wider and wider.fault == finding.fault and any(fix.changes for fix in wider.fixes):
        chains = {fix.title: fix.chain for fix in finding.fixes}  # What the card shows stays with what ran.
        return finding._replace(fixes=[fix._replace(chain=chains.get(fix.title, ())) for fix in wider.fixes])
    return finding


def _with_repeats(fix: FixDraft, failed: Optional[Expr]) -> FixDraft:
    """Return the fix for the failing call, with the same changes to each copy of that call which is still to come."""
    if failed is None or not failed.is_call or not fix.changes:
        return fix
    start, end = failed.node.start, failed.node.end
    if not all(each.cell is failed.cell and start <= each.start <= each.end <= end for each in fix.changes):
        return fix
    repeated = [each for copy in _copies(failed) for each in _moved_to_copy(copy, failed, fix.changes)]
    return fix._replace(changes=[*fix.changes, *repeated])


def _copies(call: Expr) -> Iterator[Expr]:
    """Yield the calls that have not run and that have the same text, with each name standing for the same thing."""
    meanings = [name.binding for name in call.names()]
    for other in call.program.calls_spelled(call.spelling):
        is_alike = not other.cell.has_run and other.text == call.text
        if is_alike and [name.binding for name in other.names()] == meanings:
            yield other


def _moved_to_copy(copy: Expr, call: Expr, changes: Sequence[TextEdit]) -> Iterator[TextEdit]:
    """Yield the changes to a call, each moved to the same place in a copy of that call."""
    shift = copy.node.start - call.node.start
    return (each._replace(cell=copy.cell, start=each.start + shift, end=each.end + shift) for each in changes)
