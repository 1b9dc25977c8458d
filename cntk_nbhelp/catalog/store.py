"""The Catalog holds entries by id, and finds those that match a failure."""

import functools
import os
import re
from typing import Dict, Iterable, Iterator, List, NamedTuple, Optional, Sequence, Tuple, Union

from cntk_nbhelp.cached_property import cached_property
from cntk_nbhelp.failure import Failure

from .entry import AUTHORED, Case, Entry
from .listing import LazyEntry, list_folder
from .patterns import Pattern, Text

ENTRIES_FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "entries")
_KEY_LENGTH = 6
# CNTK names a node by its operation and a number, and an exported model keeps these names.
_NODE_UID = re.compile(
    r"\b(?:Input|Parameter|Constant|Block|Times|Convolution|Pooling|BatchNormalization)\d+(?![A-Za-z])"
)


class Match(NamedTuple):
    entry: Entry
    captures: Dict[str, str]
    is_shared: bool = False  # It matched by one of the entry's `shared_patterns`.
    is_also_shared: bool = False  # One of those fits, whether or not one of its own does.
    is_inferred: bool = False  # No pattern fits, but the wording or the place of the error points to the entry.

    @property
    def needs_evidence(self) -> bool:
        return self.is_shared or self.entry.needs_evidence

    @property
    def is_authors_own(self) -> bool:
        """Return whether an author added the entry, as opposed to rewording a bundled one."""
        return self.entry.family == AUTHORED and not self.needs_evidence and bundled().get(self.entry.id) is None


class Catalog:
    """This holds entries by id. A later entry replaces an earlier one with its id."""

    def __init__(self, entries: Iterable[Union[Entry, LazyEntry]], problems: Sequence[str] = ()) -> None:
        self._listings = {entry.id: entry if isinstance(entry, LazyEntry) else LazyEntry.of(entry) for entry in entries}
        self.problems = problems  # These say why some files were left out.

    def __iter__(self) -> Iterator[Entry]:
        return (listing.entry for listing in self._listings.values())

    def get(self, entry_id: str) -> Optional[Entry]:
        return self._listings[entry_id].entry if entry_id in self._listings else None

    def listings(self) -> Iterable[LazyEntry]:
        return self._listings.values()

    def plus(self, entries: Iterable[Entry]) -> "Catalog":
        return Catalog([*self._listings.values(), *entries])

    @cached_property
    def lead_index(self) -> Dict[str, List[Tuple[int, str, LazyEntry]]]:
        """Return the leads by their first characters, so that a larger catalog costs no more.

        Each comes as its entry's place in the catalog, the lead, and the entry.
        """
        index: Dict[str, List[Tuple[int, str, LazyEntry]]] = {"": []}
        for place, listing in enumerate(self._listings.values()):
            for lead in listing.leads:
                key = lead[:_KEY_LENGTH] if len(lead) >= _KEY_LENGTH else ""
                index.setdefault(key, []).append((place, lead, listing))
        return index

    def _candidates(self, squashed: str) -> Iterator[Tuple[Pattern, Entry]]:
        """Yield the patterns whose first literal is in the text, in the catalog's order."""
        keys = self.lead_index.keys() & {"", *(squashed[at : at + _KEY_LENGTH] for at in range(len(squashed)))}
        found = {place: listing for key in keys for place, lead, listing in self.lead_index[key] if lead in squashed}
        for _, listing in sorted(found.items()):
            yield from ((pattern, listing.entry) for pattern in listing.patterns if pattern.literals[0] in squashed)

    def match(self, failure: Failure) -> List[Match]:
        """Return the entries that fit: an author's own first, then by priority, a `when`, and the most text matched."""
        headline, whole_text = Text(failure.headline), Text(failure.whole_text)
        ranked: Dict[str, Tuple[Tuple[int, bool, int], Match]] = {}
        shared = set()
        for pattern, entry in self._candidates(headline.squashed):
            captures = pattern.match(headline)
            if captures is None or not conditions_hold(entry, whole_text):
                continue
            rank = (entry.priority, bool(entry.when), pattern.weight)
            is_shared = pattern.source not in entry.patterns or (entry.from_api_names and failure.platform.live)
            if entry.from_api_names and not is_shared and not _table_confirms(entry, failure):
                continue
            if is_shared:
                shared.add(entry.id)
            best = ranked.get(entry.id)
            if best is None or (not is_shared, rank) > (not best[1].is_shared, best[0]):
                ranked[entry.id] = rank, Match(entry, captures, is_shared)
        matches = [match for _, match in sorted(ranked.values(), key=lambda pair: pair[0], reverse=True)]
        matches = [match._replace(is_also_shared=match.entry.id in shared) for match in matches]
        return sorted(matches, key=lambda match: not match.is_authors_own)


def _table_confirms(entry: Entry, failure: Failure) -> bool:
    from .api_answers import answer_for  # Most errors need no table.

    answer = answer_for(failure)
    return answer is not None and answer.entry_id == entry.id


def conditions_hold(owner: Union[Entry, Case], text: Text) -> bool:
    """Return whether the text meets the `when` and `unless` of an entry or a case."""
    return (not owner.when or _any_in(owner.when, text)) and not _any_in(owner.unless, text)


def shows_signs(entry: Entry, failure: Failure) -> bool:
    """Return whether the report shows that another program's error is about CNTK, for an entry that explains such."""
    if not entry.signs:
        return False
    return _any_in(entry.signs, Text(failure.whole_text)) or bool(_NODE_UID.search(failure.whole_text))


def _any_in(sources: Sequence[str], text: Text) -> bool:
    return any(Pattern(source).match(text) is not None for source in sources)


@functools.lru_cache(maxsize=None)
def bundled() -> Catalog:
    return Catalog(*list_folder(ENTRIES_FOLDER))
