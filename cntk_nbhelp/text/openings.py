"""Index the catalog's patterns by their first characters, to build only the entries that a text hints at."""

import collections
import functools
import re
from typing import Dict, List, NamedTuple

from cntk_nbhelp.catalog import Catalog, Entry
from cntk_nbhelp.catalog.listing import LazyEntry
from cntk_nbhelp.catalog.patterns import Pattern

OPENING_CHARACTERS = 20  # This is also the least that must be left of a message that was cut short.

# A text is cut into tiles. Wherever an opening stands, a tile begins at one of its first few characters.
_TILE_CHARACTERS = 4
_TILE = re.compile("." * _TILE_CHARACTERS)


class EntryPattern(NamedTuple):
    """This is a pattern together with its entry."""

    pattern: Pattern
    entry: Entry


class PrefixIndex:
    def __init__(self, catalog: Catalog) -> None:
        self._listings: Dict[str, List[LazyEntry]] = collections.defaultdict(list)
        for listing in catalog.listings():
            for lead in listing.leads:
                self._listings[lead[:OPENING_CHARACTERS]].append(listing)
        self._order = {opening: index for index, opening in enumerate(self._listings)}
        self._patterns: Dict[str, List[EntryPattern]] = {}
        self._short: List[str] = []  # These are too short to be sure to hold a tile.
        self._by_tile: Dict[str, List[str]] = collections.defaultdict(list)
        for opening in self._listings:
            if len(opening) < 2 * _TILE_CHARACTERS - 1:
                self._short.append(opening)
            else:
                for start in range(_TILE_CHARACTERS):
                    self._by_tile[opening[start : start + _TILE_CHARACTERS]].append(opening)

    def within(self, squashed: str) -> List[str]:
        """Return the openings that are in the text, in the catalog's order."""
        tiles = self._by_tile.keys() & _TILE.findall(squashed)
        candidates = set(self._short).union(*map(self._by_tile.__getitem__, tiles))
        return sorted(filter(squashed.__contains__, candidates), key=self._order.__getitem__)

    def __getitem__(self, opening: str) -> List[EntryPattern]:
        """Return the patterns that start this way, and that text alone can match."""
        if opening not in self._patterns:
            self._patterns[opening] = [
                EntryPattern(pattern, listing.entry)
                for listing in dict.fromkeys(self._listings[opening])
                for pattern in _text_patterns(listing)
                if pattern.literals[0][:OPENING_CHARACTERS] == opening
            ]
        return self._patterns[opening]


def _text_patterns(listing: LazyEntry) -> List[Pattern]:
    entry = listing.entry
    own = (pattern for pattern in listing.patterns if pattern.source in entry.patterns and not entry.needs_evidence)
    return [*own, *map(Pattern, entry.pasted_patterns)]


@functools.lru_cache(maxsize=2)
def openings_of(catalog: Catalog) -> PrefixIndex:
    return PrefixIndex(catalog)
