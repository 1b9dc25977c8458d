"""Find the catalog's patterns in lines of text, where a message may start anywhere, span lines or be cut short."""

import bisect
import collections
import itertools
import re
from typing import Dict, Iterable, List, NamedTuple, Optional, Sequence

from cntk_nbhelp.catalog import Catalog, Match
from cntk_nbhelp.catalog.patterns import Pattern, Text, squash
from cntk_nbhelp.failure import Failure

from . import syntax
from .lines import Line
from .openings import OPENING_CHARACTERS, EntryPattern, openings_of

_CUT_MARK = re.compile(r"(?:\.{2,}|…|\[\.\.\.\]|[\s'\"`])*$")


class PrefixHit(NamedTuple):
    """This is the opening of a pattern, seen in a line."""

    candidate: EntryPattern
    rest: str  # This is the line from there on, squashed.


def may_be_message(line: str, catalog: Catalog) -> bool:
    """Return whether a pattern matches the line, or a distinctive start of one does."""
    text, openings = Text(line), openings_of(catalog)
    candidates = (candidate for opening in openings.within(text.squashed) for candidate in openings[opening])
    return any(_is_plausible(candidate.pattern, text) for candidate in candidates)


def plausible_patterns(candidates: Iterable[EntryPattern], message: str, following: str) -> List[EntryPattern]:
    """Return the patterns that are worth the cost of gathering a message's context, each once."""
    own, later, both = Text(message), Text(following), Text(f"{message}\n{following}")
    return [
        candidate
        for candidate in {id(candidate): candidate for candidate in candidates}.values()
        if _is_plausible(candidate.pattern, both)
        # A pattern may run on into the following lines, but not just to borrow a message that is whole there.
        and (candidate.pattern.match(own) is not None or candidate.pattern.match(later) is None)
    ]


def _is_plausible(pattern: Pattern, text: Text) -> bool:
    """Return whether the text has enough of the pattern for a match, whole or cut short."""
    position, remaining = 0, OPENING_CHARACTERS
    for literal in pattern.literals:
        at = text.squashed.find(literal[:remaining], position)
        if at < 0:
            return False
        position, remaining = at + len(literal[:remaining]), max(0, remaining - len(literal))
    return True


def prefix_hits(lines: Sequence[Line], catalog: Catalog) -> Dict[int, List[PrefixHit]]:
    """Return the patterns that may start in each line, by its index. One pass spares a match for each line."""
    squashed = [squash(line.text) for line in lines]
    ends = list(itertools.accumulate(map(len, squashed)))
    whole = "".join(squashed)
    seen: Dict[int, List[PrefixHit]] = collections.defaultdict(list)
    openings = openings_of(catalog)
    for opening in openings.within(whole):
        at = whole.find(opening)
        while at >= 0:
            index = bisect.bisect_right(ends, at)
            seen[index] += [PrefixHit(candidate, whole[at : ends[index]]) for candidate in openings[opening]]
            at = whole.find(opening, ends[index])
    return dict(seen)


def best_match(candidates: Iterable[EntryPattern], failure: Failure) -> Optional[Match]:
    """Return the match that the catalog would choose among these patterns only, or None."""
    sources: Dict[str, List[str]] = collections.defaultdict(list)
    entries = {}
    for pattern, entry in candidates:
        sources[entry.id].append(pattern.source)
        entries[entry.id] = entry
    narrowed = Catalog(entries[name]._replace(patterns=sources[name], shared_patterns=()) for name in sorted(entries))
    match = next(iter(narrowed.match(failure)), None)
    return match and Match(entries[match.entry.id], match.captures)


def match_cut_short(candidates: Iterable[EntryPattern], failure: Failure) -> Optional[Match]:
    """Return the entry whose pattern the message breaks off in, if no other message starts that way."""
    message = failure.headline.rstrip()
    kept = message[: len(message) - len(_trailing_marks(message))]
    text = Text(kept)
    starts = [(Pattern(_start_found(candidate.pattern, text)), candidate) for candidate in candidates]
    longest = max((start.weight for start, _ in starts), default=0)
    best = [(start, candidate) for start, candidate in starts if start.weight == longest]
    # Entries may share a message and differ in their conditions; different messages leave it open.
    wholes = sorted("".join(candidate.pattern.literals) for _, candidate in best)
    entry_ids = {candidate.entry.id for _, candidate in best}
    is_one_message = len(entry_ids) == 1 or all(whole.startswith(wholes[0]) for whole in wholes)
    if longest < OPENING_CHARACTERS or not is_one_message:
        return None
    # An entry for one ending of the message has nothing to show that it is that one.
    general = {candidate.entry.id for _, candidate in best if "".join(candidate.pattern.literals) == wholes[0]}
    shortened = (EntryPattern(start, candidate.entry) for start, candidate in best if candidate.entry.id in general)
    return best_match(shortened, failure)


def _trailing_marks(message: str) -> str:
    found = _CUT_MARK.search(message[-20:])
    return found.group() if found else ""


def _start_found(pattern: Pattern, text: Text) -> str:
    """Return the start of the pattern that the text ends in, or nothing if the text goes on otherwise."""
    source, position = "", 0
    for literal, name in zip(pattern.literals, [*pattern.names, ""]):
        at = text.find(literal, position)
        if at < 0:
            part = _overlap(text.squashed[position:], literal)
            return source + part if len(part) > 3 or _ends_in_placeholder(pattern, text, literal, position) else ""
        source, position = f"{source}{literal}{{{name}}}", at + len(literal)
    return ""


def _ends_in_placeholder(pattern: Pattern, text: Text, missing: str, position: int) -> bool:
    """Return whether the message starts as the pattern does and shows no other ending."""
    starts_alike = squash(syntax.split_header(text.original)[1]).startswith(pattern.literals[0])
    ends_otherwise = text.squashed.endswith((".", "!", "?")) or missing[:10] in text.squashed[position:]
    return starts_alike and not ends_otherwise


def _overlap(text: str, literal: str) -> str:
    """Return the longest start of the literal that ends the text, unless it would end inside a number."""
    size = next((size for size in range(len(literal), 0, -1) if text.endswith(literal[:size])), 0)
    return "" if size and literal[size - 1 : size + 1].isdigit() else literal[:size]
