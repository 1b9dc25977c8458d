"""Judge how much it says for CNTK that a message matches a pattern."""

import enum
import re

from cntk_nbhelp.catalog.patterns import QUOTES

from . import syntax
from .openings import OPENING_CHARACTERS, EntryPattern

_LONG_PATTERN = 30
_MAX_PLAIN_WORDS = 9
_LAYOUT = re.compile(rf"[\s*_\\{QUOTES}]+")
_USERS_WORDS = re.compile(r"(?<!\S)(?:'[^']{0,300}'|[^\s/\\]*[/\\]\S*)|No such file or directory")
_IDENTIFIER = re.compile(r"[a-z][A-Z]|[a-z]_[a-z]|::|[A-Z]{3}")


class Fit(enum.IntEnum):
    LOOSE = 0  # Anyone could have written it, so something else must point to CNTK.
    PLAIN = 1  # The words are CNTK's, but few and ordinary: it is given up if any other program shows.
    SHORT = 2  # It is given up if a rival library shows.
    LONG = 3  # It is not given up merely because another library is named nearby.


def fit_of(candidate: EntryPattern, printed: str, is_cut_short: bool) -> Fit:
    """Return how strongly a match of this pattern, in the text as it was printed, points to CNTK."""
    if candidate.pattern.source in candidate.entry.pasted_patterns:
        return Fit.LOOSE
    is_long = candidate.pattern.weight >= _LONG_PATTERN
    if is_long and not is_cut_short:
        return Fit.LONG
    message = syntax.split_header(printed)[1]
    words = _USERS_WORDS.sub("", message.partition("\n")[0])
    is_technical = _IDENTIFIER.search(words)
    start = candidate.pattern.source.partition("{")[0]
    if is_cut_short and not _LAYOUT.sub("", message).startswith(_opening(start)):
        return Fit.LOOSE
    if not is_technical and not _is_verbatim(start, printed):
        return Fit.LOOSE
    if is_long:
        return Fit.LONG
    return Fit.SHORT if is_technical or len(words.split()) > _MAX_PLAIN_WORDS else Fit.PLAIN


def _is_verbatim(start: str, printed: str) -> bool:
    """Return whether the capitals and quotes are the pattern's: matching ignores them, but pasting keeps them."""
    has_quotes = set(QUOTES).isdisjoint(start) or not set(QUOTES).isdisjoint(printed)
    return has_quotes and _opening(start) in _LAYOUT.sub("", printed)


def _opening(start: str) -> str:
    return _LAYOUT.sub("", start)[:OPENING_CHARACTERS]
