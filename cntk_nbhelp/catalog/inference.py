"""Find the entry for an error that no pattern matches. That is an inference, and the card says so."""

import functools
from typing import Iterable, List, Optional, Tuple

from cntk_nbhelp.failure import Failure

from .entry import Entry
from .patterns import Pattern, Text
from .store import Catalog, Match, conditions_hold

BY_PLACE = "The catalog does not have this message. The card goes by where the error was raised."


def match_by_place(failure: Failure, catalog: Catalog) -> Optional[Match]:
    """Return the entry whose `raised_in` names a call in the error's traceback or call stack, or None."""
    calls = Text(f"{failure.error.frames}\n{failure.error.native_stack}")
    found = (entry for place, entry in _places(catalog) if place.match(calls) is not None)
    # In a kernel, only its rule can speak for an entry that needs evidence.
    usable = (entry for entry in found if not (failure.platform.live and entry.needs_evidence))
    return best_inferred(usable, failure, BY_PLACE)


@functools.lru_cache(maxsize=2)
def _places(catalog: Catalog) -> List[Tuple[Pattern, Entry]]:
    return [(Pattern(source), entry) for entry in catalog for source in entry.raised_in]


def best_inferred(entries: Iterable[Entry], failure: Failure, caveat: str) -> Optional[Match]:
    """Return the best of the entries that fit, with the caveat as its evidence."""
    whole_text = Text(failure.whole_text)
    fitting = (entry for entry in entries if not entry.from_api_names and conditions_hold(entry, whole_text))
    entry = max(fitting, key=lambda entry: (entry.priority, bool(entry.when)), default=None)
    return entry and Match(entry._replace(evidence=[caveat]), {}, is_inferred=True)
