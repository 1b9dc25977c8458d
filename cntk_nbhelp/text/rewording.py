"""Recognise a message that another release worded a little differently, by the words that it shares with a pattern."""

import functools
import re
from typing import List, NamedTuple, Optional, Sequence, Tuple

from cntk_nbhelp.catalog import Catalog, Match
from cntk_nbhelp.catalog.inference import best_inferred
from cntk_nbhelp.catalog.patterns import Pattern
from cntk_nbhelp.failure import Failure

from .openings import EntryPattern

BY_WORDING = "The message is worded a little differently from the one in the catalog, as between releases."
MIN_WORDS = 5
_MIN_SHARE_OF_PATTERN = 0.8
_MIN_SHARE_OF_MESSAGE = 0.5
_MAX_MESSAGE_CHARACTERS = 600
_VARYING = re.compile(r"\{\w*\}|\[[^\[\]]*\]|'[^' ]*'")  # These are placeholders, shapes and quoted names.
_QUOTED_NAME = re.compile(r" '\w")
_WORD = re.compile(r"[A-Za-z_]{2,}")
_FILLERS = re.compile("the|an|of|to|is|are|be|for|in|that|this|its|as|has|have|do|does|and|currently|specified")


class _Wording(NamedTuple):
    words: Sequence[str]
    candidate: EntryPattern


def match_by_wording(failure: Failure, catalog: Catalog, is_cntks: bool) -> Optional[Match]:
    """Return the entry with a similar wording, or None. Unless `is_cntks`, it must share one more word."""
    least_words = MIN_WORDS if is_cntks else MIN_WORDS + 1
    candidates = similar_patterns(failure.error.message.partition("\n")[0], catalog, least_words)
    return best_inferred((candidate.entry for candidate in candidates), failure, BY_WORDING)


def similar_patterns(message: str, catalog: Catalog, least_words: int) -> List[EntryPattern]:
    """Return the patterns that have most in common with the message, if that is nearly all of them and much of it."""
    words = _words(message[:_MAX_MESSAGE_CHARACTERS])
    if len(words) < least_words:
        return []
    present = set(words)
    shared: List[Tuple[int, EntryPattern]] = []
    for wording in _wordings(catalog):
        least = max(least_words, _MIN_SHARE_OF_PATTERN * len(wording.words), _MIN_SHARE_OF_MESSAGE * len(present))
        if sum(word in present for word in wording.words) >= least:
            count = _shared_in_order(wording.words, words)
            if count >= least:
                shared.append((count, wording.candidate))
    most = max((count for count, _ in shared), default=0)
    return [candidate for count, candidate in shared if count == most]


def _words(text: str) -> List[str]:
    words = (word.lower() for word in _WORD.findall(_VARYING.sub(" ", text)))
    return [word.rstrip("s") for word in words if not _FILLERS.fullmatch(word)]


@functools.lru_cache(maxsize=2)
def _wordings(catalog: Catalog) -> List[_Wording]:
    sources = ((source, entry) for entry in catalog if not entry.needs_evidence for source in entry.patterns)
    # Where a pattern quotes a name, that name is what tells it from others.
    worded = ((_words(source), source, entry) for source, entry in sources if not _QUOTED_NAME.search(source))
    return [
        _Wording(words, EntryPattern(Pattern(source), entry))
        for words, source, entry in worded
        if len(words) >= MIN_WORDS
    ]


def _shared_in_order(one: Sequence[str], other: Sequence[str]) -> int:
    """Return the length of the longest common subsequence."""
    lengths = [0] * (len(other) + 1)
    for word in one:
        above = lengths[:]
        for index, each in enumerate(other):
            lengths[index + 1] = above[index] + 1 if word == each else max(lengths[index], above[index + 1])
    return lengths[-1]
