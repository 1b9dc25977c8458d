"""Find entries from what a person types: a symptom, a pasted error or an id, typos included."""

import functools
import re
from typing import Dict, List, Optional

from cntk_nbhelp.cards import catalog_card
from cntk_nbhelp.diagnosis import Diagnosis, Error
from cntk_nbhelp.failure import Failure
from cntk_nbhelp.text import explain_text

from .entry import Entry
from .ranking import Index
from .store import Catalog

MAX_HITS = 8
MAX_CHARACTERS = 100_000  # Of a longer text the end is read, since the error comes last.

_MAX_MESSAGE_CHARACTERS = 2000


def search(words: str, catalog: Catalog) -> List[Diagnosis]:
    """Return the few cards that fit best: the entry with that id, then what `explain` says, then by the words."""
    words = words[-MAX_CHARACTERS:]
    named = entry_named(words, catalog)
    cards = [catalog_card(named)] if named else []
    explained = explain_text(words, catalog)
    cards += explained
    # The words of a traceback are mostly those of its frames.
    message = explained[0].error.message if explained and explained[0].error else words
    message = message[:_MAX_MESSAGE_CHARACTERS]
    matched = [match.entry for match in catalog.match(Failure(Error(message=message))) if not match.needs_evidence]
    cards += map(catalog_card, [*matched, *_index(catalog).rank(message)][:MAX_HITS])
    distinct: Dict[str, Diagnosis] = {}
    for card in cards:
        if card.id:
            distinct.setdefault(card.id, card)
    return list(distinct.values())[:MAX_HITS]


def entry_named(name: str, catalog: Catalog) -> Optional[Entry]:
    """Return the entry with this id, in any case, and with underscores or spaces for its hyphens."""
    return catalog.get("-".join(re.findall(r"[^\W_]+", name.lower())))


@functools.lru_cache(maxsize=2)
def _index(catalog: Catalog) -> Index:
    return Index(catalog)
