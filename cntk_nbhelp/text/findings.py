"""Gather occurrences into distinct errors, each with its card, first line and count."""

import collections
import re
from typing import Counter, Dict, List, NamedTuple, Optional, Tuple

from cntk_nbhelp import native_stack
from cntk_nbhelp.cards import entry_card, general_card
from cntk_nbhelp.catalog.priorities import LAST_RESORT
from cntk_nbhelp.diagnosis import Diagnosis
from cntk_nbhelp.failure import Failure, Platform

from .platforms import read_platform, with_fallback
from .scan import Occurrence

_MAX_WORDINGS = 10  # Further wordings of one entry are counted with the first.
_MIN_SHARED = 12
# These differ between repeats of one error: numbers, and all from the GPU and host names on.
_INCIDENTAL = re.compile(r"(?:;gpu=|;?hostname=|\[callstack\]).*|0x[\da-f]+|[\W\d]")


class LoggedError(NamedTuple):
    diagnosis: Diagnosis
    line: int  # This is of its first occurrence, from 1; in a notebook, it counts within the cell's output.
    count: int  # type: ignore[assignment]  # It hides `tuple.count`.
    cell: Optional[int] = None  # In a notebook, this is the cell's position from 1.


class DistinctError:
    """This is one error, however often it was printed."""

    def __init__(self, first: Occurrence, cell: Optional[int], wording: str) -> None:
        self.first = self.fullest = first
        self.cell = cell
        self.wording = wording
        # One throw may be printed both bare and under its type, so each form is counted apart.
        self.counts: Counter[str] = collections.Counter()


class ErrorGroups:
    def __init__(self) -> None:
        self._by_entry: Dict[Optional[str], List[DistinctError]] = collections.defaultdict(list)

    def add(self, occurrence: Occurrence, cell: Optional[int]) -> DistinctError:
        known = self._by_entry[occurrence.match.entry.id if occurrence.match else None]
        wording = _INCIDENTAL.sub("", occurrence.wording)
        distinct = next((one for one in known if _is_same(one.wording, wording)), None)
        if not distinct and occurrence.match and len(known) >= _MAX_WORDINGS:
            distinct = known[0]
        if not distinct:
            distinct = DistinctError(occurrence, cell, wording)
            known.append(distinct)
        if occurrence.failure.error.frames and not distinct.fullest.failure.error.frames:
            distinct.fullest = occurrence
        distinct.counts[occurrence.header] += 1
        return distinct

    def findings(self, platform: Platform) -> List[LoggedError]:
        """Return the distinct errors, best first."""
        ranked = sorted((distinct for known in self._by_entry.values() for distinct in known), key=_rank)
        return [
            LoggedError(_card(one.fullest, platform), one.first.line, max(one.counts.values()), one.cell)
            for one in ranked
        ]


def _is_same(one: str, other: str) -> bool:
    """Return whether the wordings are equal, or one is the other cut short."""
    return one == other or (min(len(one), len(other)) >= _MIN_SHARED and (one in other or other in one))


def _card(occurrence: Occurrence, platform: Platform) -> Diagnosis:
    failure = occurrence.failure
    shown = with_fallback(read_platform(failure._replace(context=occurrence.header).whole_text), platform)
    stack = native_stack.split(native_stack.MARKER + failure.error.native_stack.replace(native_stack.MARKER, ""))[1]
    failure = Failure(failure.error._replace(native_stack=stack), shown, failure.context)
    return entry_card(occurrence.match, failure) if occurrence.match else general_card(failure)


def _rank(distinct: DistinctError) -> Tuple[int, ...]:
    """Return a sort key that puts errors before warnings, and then goes by cell.

    A notebook's later failures often follow from its first. Within a log, specific entries come first, then those that
    yield, last resorts, and the general card. A failed attempt that CNTK goes on to retry comes after them all.
    """
    match = distinct.first.match
    if not match:
        vagueness = 3
    elif match.is_inferred or match.entry.priority <= LAST_RESORT:
        vagueness = 2
    else:
        vagueness = 1 if match.entry.priority < 0 else 0
    is_warning = bool(match and match.entry.severity == "warning")
    is_retried = distinct.first.failure.error.message.startswith("attempt:") and not any(distinct.counts.keys())
    return is_warning, distinct.cell or 0, is_retried, vagueness, distinct.first.line
