"""Ask the rules that have `after_cell` about a cell that raised nothing. `docs/rules.md` has their contract.

A check runs after cells that are right, so it rules its mistake out cheaply, by live values or by `ctx.mentions`,
before it parses anything. A false alarm costs more than a miss.
"""

import functools
from typing import Any, Callable, Dict, FrozenSet, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from cntk_nbhelp.cards import entry_card
from cntk_nbhelp.catalog import Catalog, Match, bundled
from cntk_nbhelp.catalog.signatures import last_name
from cntk_nbhelp.context.cell import CellContext
from cntk_nbhelp.context.finding import Finding
from cntk_nbhelp.diagnosis import Diagnosis, Error
from cntk_nbhelp.engine.diagnose import Guard, with_finding
from cntk_nbhelp.failure import Failure, Platform
from cntk_nbhelp.syntax.cells import Cell

from .ahead import with_waiting_places
from .hooks import ask, rules_with

MAX_PLACES = 10
MAX_KINDS_OF_WARNING = 10
_WITHOUT_DIGITS = dict.fromkeys(range(ord("0"), ord("9") + 1))


class Mistake(NamedTuple):
    """What one check found after a cell, or one warning that CNTK printed."""

    entry_id: str
    findings: Sequence[Finding]
    said: str = ""  # This is the line of CNTK's output that set off the check.
    captures: Optional[Dict[str, str]] = None

    @property
    def keys(self) -> List[Tuple[str, str, str]]:
        """Return what stays the same when a cell is run again with the same mistake."""
        return [
            (self.entry_id, fault.cell.key, fault.text) if fault else (self.entry_id, "", title)
            for fault, title in ((finding.fault, finding.title) for finding in self.findings)
        ]

    @property
    def cell(self) -> Optional[Cell]:
        fault = self.findings[0].fault
        return fault.cell if fault else None


@functools.lru_cache(maxsize=None)
def _checks() -> Dict[str, Any]:
    """Return the rules by entry id, with those that others can suppress last."""
    found = rules_with("after_cell").items()
    return dict(sorted(found, key=lambda pair: len(getattr(pair[1], "SUPPRESSED_BY", ()))))


@functools.lru_cache(maxsize=None)
def trigger_words() -> FrozenSet[str]:
    """Return the words in a cell's code that make at least one check due."""
    return frozenset(word for module in _checks().values() for word in map(last_name, module.TRIGGER_NAMES))


def mistakes(
    ctx: CellContext, catalog: Callable[[], Catalog], is_wanted: Callable[[str], bool], guard: Guard
) -> Iterator[Mistake]:
    """Yield what the checks find, and what CNTK warned of. The catalog is slow to load, so it is asked for late."""
    lines = ctx.cntk_output.splitlines()
    for entry_id, module in _checks().items():
        trigger = getattr(module, "TRIGGER_OUTPUT", None)
        said = next((line for line in lines if trigger and trigger in line), "")
        is_due = said or ctx.run_mentions(*module.TRIGGER_NAMES)
        if (
            not is_due
            or not is_wanted(entry_id)
            or not ctx.reported_ids.isdisjoint(getattr(module, "SUPPRESSED_BY", ()))
        ):
            continue
        findings: List[Finding] = []
        entry = bundled().get(entry_id)
        assert entry
        with guard():
            findings += (finding for _, finding in zip(range(MAX_PLACES), ask(entry, "after_cell", ctx)))
        if findings:
            with guard():
                findings = with_waiting_places(findings, entry, ctx)
            ctx.reported_ids.add(entry_id)
            yield Mistake(entry_id, findings, said)
    first_of_kind = {line.translate(_WITHOUT_DIGITS): line for line in reversed(lines) if line.startswith("WARNING")}
    for line in list(first_of_kind.values())[:MAX_KINDS_OF_WARNING]:
        match = next((match for match in catalog().match(Failure(Error("", line))) if not match.needs_evidence), None)
        if (
            match
            and match.entry.severity == "warning"
            and match.entry.id not in _checks()
            and is_wanted(match.entry.id)
        ):
            yield Mistake(match.entry.id, [Finding()], line, match.captures)


def cards_of(mistake: Mistake, ctx: CellContext, catalog: Catalog, platform: Platform) -> List[Diagnosis]:
    """Return one card, whose first fix mends every place, or no card if the catalog lacks the entry."""
    entry = catalog.get(mistake.entry_id)
    if entry is None:
        return []
    first, *others = mistake.findings
    others = [other for other in others if other.fault and other.fault != first.fault]
    if first.fixes and first.fixes[0].changes:
        more = [change for other in others if other.fixes for change in other.fixes[0].changes]
        first = first._replace(
            fixes=[first.fixes[0]._replace(changes=[*first.fixes[0].changes, *more]), *first.fixes[1:]]
        )
    also = [other.fault.excerpt("here too") for other in others if other.fault]
    card = entry_card(Match(entry, mistake.captures or {}), Failure(Error(native_output=mistake.said), platform))
    return [
        with_finding(card, entry, first._replace(excerpts=[*first.excerpts, *also]), ctx)._replace(severity="warning")
    ]
