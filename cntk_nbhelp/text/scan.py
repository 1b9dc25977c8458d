"""Find the CNTK errors in one stretch of text: each report is matched, and kept unless it shows another origin."""

import re
from typing import Container, Dict, List, NamedTuple, Optional, Sequence, Set, Tuple

from cntk_nbhelp import native_stack
from cntk_nbhelp.cached_property import cached_property
from cntk_nbhelp.catalog import Catalog, Match
from cntk_nbhelp.catalog.inference import match_by_place
from cntk_nbhelp.catalog.patterns import squash
from cntk_nbhelp.catalog.store import shows_signs
from cntk_nbhelp.diagnosis import Error
from cntk_nbhelp.failure import Failure

from . import matching, syntax
from .fit import Fit, fit_of
from .lines import clean_lines
from .openings import EntryPattern
from .origin import Origin, origin_of, shown_origin
from .reports import ErrorLines, split_reports, surroundings
from .rewording import match_by_wording

_LINES_AHEAD = 8  # A pattern may run on into lines that did not look like part of its message.
# This leaves out status codes and library versions.
_NUMBER = re.compile(r"(?<!failure )(?<![\w#(])(?<!so\.)\d+(?:\.\d+)?")
_MAX_CONTEXT_CHARACTERS = 12_000
# CNTK's loader tries two names for its native module. Whichever is not found says nothing of why the other failed.
_LOADER_MISS = re.compile(r"No module named '?(?:cntk\.)?_cntk_py")


class Occurrence(NamedTuple):
    line: int
    failure: Failure  # Its platform is not read yet.
    match: Optional[Match]  # It is None for a CNTK error that no entry explains.
    header: str  # This is "ValueError:", "EXCEPTION occurred:" or the like, or nothing.
    wording: str  # This is the message as it is compared with others.

    @property
    def is_matched(self) -> bool:
        """Return whether a pattern found the entry, as opposed to an inference."""
        return bool(self.match and not self.match.is_inferred)


def scan(text: str, catalog: Catalog, first_line: int = 1, only: Optional[Container[int]] = None) -> List[Occurrence]:
    """Return every CNTK error in the text, or only those whose message covers one of the given line numbers."""
    return _Scan(text, catalog, first_line).occurrences(only)


class _Scan:
    def __init__(self, text: str, catalog: Catalog, first_line: int) -> None:
        self._catalog = catalog
        self._lines = clean_lines(text, first_line)
        self._reports = split_reports(self._lines)
        self._positions = {report: position for position, report in enumerate(self._reports)}
        self._prefix_hits = matching.prefix_hits(self._lines, catalog)
        self._verdicts: Dict[str, Optional[Occurrence]] = {}  # A report like an earlier one shares its verdict.

    def occurrences(self, only: Optional[Container[int]]) -> List[Occurrence]:
        roots = [report for report in self._reports if report is report.chain[0] and self._is_asked(report, only)]
        found = {report: self._explain_chain(report.chain) for report in roots}
        explained_below = {
            report.parent for report, occurrence in found.items() if occurrence and occurrence.is_matched
        }
        occurrences: List[Occurrence] = []
        for report, occurrence in found.items():
            is_repeat = occurrence and occurrences and _is_same_message(occurrences[-1], occurrence)
            if occurrence and not is_repeat and (occurrence.is_matched or report not in explained_below):
                occurrences.append(occurrence)
        # A call stack with no message belongs to an error printed elsewhere, if there is one.
        return [one for one in occurrences if one.is_matched or self._has_message(one)] or occurrences[:1]

    def _has_message(self, occurrence: Occurrence) -> bool:
        """Return whether it has a message of its own.

        Where MPI ranks write at once, the line above one rank's call stack may be code from another's traceback.
        """
        return bool(occurrence.wording) and occurrence.failure.error.message not in self._traced_lines

    @cached_property
    def _traced_lines(self) -> Set[str]:
        return {line.strip() for report in self._reports for line in report.text(report.frames).splitlines()}

    def _is_asked(self, root: ErrorLines, only: Optional[Container[int]]) -> bool:
        indexes = (index for report in root.chain for index in (*report.message, *report.stack))
        return only is None or any(number in only for index in indexes for number in self._row_numbers(index))

    def _row_numbers(self, index: int) -> range:
        """Return the numbers of the rows that a line was wrapped over."""
        first = self._lines[index].number
        following = self._lines[index + 1].number if index + 1 < len(self._lines) else first + _LINES_AHEAD
        return range(first, max(first + 1, following))

    def _explain_chain(self, chain: Sequence[ErrorLines]) -> Optional[Occurrence]:
        """Return one occurrence for a chain of exceptions: the root, or the nearest to it that has an entry."""
        found = list(filter(None, map(self._explain, chain)))
        return min(
            found, key=lambda one: (not one.is_matched, bool(_LOADER_MISS.search(one.failure.headline))), default=None
        )

    def _explain(self, report: ErrorLines) -> Optional[Occurrence]:
        hits = [hit for index in self._searched_indexes(report) for hit in self._prefix_hits.get(index, ())]
        if not (hits or report.headed or report.stack):
            return None
        likeness = _NUMBER.sub("", report.text([*(report.parent or report).frames, *report.message, *report.stack]))
        if likeness not in self._verdicts:
            self._verdicts[likeness] = self._judge(report, hits)
        verdict = self._verdicts[likeness]
        return verdict and verdict._replace(line=report.line)

    def _judge(self, report: ErrorLines, hits: List[matching.PrefixHit]) -> Optional[Occurrence]:
        """Return the report as an occurrence, or None if it is no error of CNTK's."""
        message, header = report.text(report.message), _header(report)
        failure = self._failure(report)
        candidates = []
        if hits:
            candidates = matching.plausible_patterns((hit.candidate for hit in hits), *self._searched_text(report))
        context = surroundings(self._reports, self._positions[report]) if candidates or report.headed else ""
        failure = failure._replace(context=context[-_MAX_CONTEXT_CHARACTERS:])
        printed = _with_message(failure, message, failure.error.type)
        match, fit = self._match(report, candidates, failure)
        if match:
            if origin_of(printed, fit) is Origin.FOREIGN and not shows_signs(match.entry, failure):
                return None
            wording = max((one.rest for one in hits if one.candidate.entry.id == match.entry.id), key=len)
            return Occurrence(report.line, failure, match, header, wording)
        if not (report.headed or report.stack) or "warning" in header.lower():
            return None
        origin = shown_origin(printed)
        match = None if origin is Origin.FOREIGN else match_by_wording(failure, self._catalog, origin is Origin.CNTK)
        if origin is Origin.CNTK:
            match = match or match_by_place(failure, self._catalog)
        elif not match or origin_of(printed, Fit.PLAIN) is Origin.FOREIGN:
            return None
        return Occurrence(report.line, failure, match, header, squash(failure.error.message.partition("\n")[0]))

    def _searched_indexes(self, report: ErrorLines) -> List[int]:
        """Return the lines in which a pattern may start. A crash has no message, so its call stack speaks for it."""
        is_thrown = native_stack.MARKER in report.text(report.stack[:1]) and report.headed
        is_crash = not is_thrown or syntax.CRASH.search(report.text(report.message))
        # A traceback that was cut above its message may still end in the `raise` that wrote it.
        return [*(report.message or report.frames[-2:]), *(report.stack if is_crash else ())]

    def _match(
        self, report: ErrorLines, candidates: List[EntryPattern], failure: Failure
    ) -> Tuple[Optional[Match], Fit]:
        """Return the match for the lines as they were printed, header and all, and how well it fits."""
        if not candidates:
            return None, Fit.LOOSE
        own, onward = report.text(report.message), "\n".join(self._searched_text(report))
        whole = matching.best_match(candidates, _with_message(failure, onward))
        match = whole or matching.match_cut_short(candidates, _with_message(failure, own))
        used = (candidate for candidate in candidates if match and candidate.entry.id == match.entry.id)
        printed = onward if whole else own
        return match, max((fit_of(candidate, printed, is_cut_short=not whole) for candidate in used), default=Fit.LOOSE)

    def _searched_text(self, report: ErrorLines) -> Tuple[str, str]:
        """Return the report's own lines, and those that follow."""
        indexes = self._searched_indexes(report)
        ahead = range(indexes[-1] + 1, min(indexes[-1] + 1 + _LINES_AHEAD, len(self._lines)))
        return report.text(indexes), report.text(ahead)

    def _failure(self, report: ErrorLines) -> Failure:
        owner = report.parent or report
        error_type, message = syntax.split_header(report.text(report.message))
        message, marker, inline_stack = message.partition(native_stack.MARKER)
        stack = marker + inline_stack + report.text(report.stack or owner.stack)
        return Failure(Error(error_type, message.strip(), report.text(owner.frames), stack))


def _with_message(failure: Failure, message: str, error_type: str = "") -> Failure:
    return failure._replace(error=failure.error._replace(type=error_type, message=message))


def _header(report: ErrorLines) -> str:
    header = syntax.HEADER.search(report.text(report.message[:1]))
    return header.group() if header else ""


def _is_same_message(first: Occurrence, later: Occurrence) -> bool:
    """Return whether a later line of a message only matches its entry once more."""
    if not (first.match and later.match):
        return False
    is_near = later.line - first.line <= _LINES_AHEAD
    return is_near and first.match.entry is later.match.entry and first.wording[:12] != later.wording[:12]
