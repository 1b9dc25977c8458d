"""Build a Diagnosis from the catalog alone, as for pasted text. The engine adds the live evidence to it."""

import re
from typing import List

from .catalog import Catalog, Entry, Match
from .catalog.patterns import fill
from .catalog.tailoring import fixes_for, for_case
from .catalog.versions import describe, version_hints
from .diagnosis import Diagnosis, Error
from .failure import Failure, Platform
from .prose import clip

MAX_MESSAGE_CHARACTERS = 1500
MAX_DETAIL_CHARACTERS = 2000


def cards_for(failure: Failure, catalog: Catalog) -> List[Diagnosis]:
    """Return a card for each entry that the text alone supports, best first."""
    return [entry_card(match, failure) for match in catalog.match(failure) if not match.needs_evidence]


def catalog_card(entry: Entry) -> Diagnosis:
    """Return an entry's card as a page of the reference, with no error at hand."""
    return entry_card(Match(entry, {}), Failure(Error()))


def entry_card(match: Match, failure: Failure) -> Diagnosis:
    entry = for_case(match, failure)
    authors = {name: getattr(entry if "cases" in entry.given else match.entry, name) for name in entry.given}
    if entry.from_api_names:
        from .catalog.api_answers import reworded_for_name  # Most errors need no table.

        entry = reworded_for_name(entry, failure)
    entry = entry._replace(**authors)  # What an author gave also replaces what a bundled case or the table would say.
    return Diagnosis(
        id=entry.id,
        severity=entry.severity,
        title=entry.title,
        cause=entry.cause,
        evidence=list(filter(None, (fill(line, match.captures) for line in entry.evidence))),
        version_hints=version_hints(entry, failure.platform),
        error=_bounded(failure.error),
        fixes=fixes_for(entry, failure.platform),
        sources=entry.sources,
        reproduced=bool(entry.reproductions) and not entry.origin,  # Only bundled examples are known to have run.
        origin=entry.origin,
    )


def general_card(failure: Failure) -> Diagnosis:
    """Return the card for a CNTK error that no entry explains."""
    error = _bounded(failure.error)
    first_line = next(iter(error.message.strip().splitlines()), "")
    return Diagnosis(
        id=None,
        severity="error",
        title=clip(first_line.replace("`", "'"), 160) or f"CNTK raised {error.type or 'an error'}",
        cause="This error comes from CNTK, but the catalog has no entry that explains it.",
        version_hints=list(filter(None, [describe(failure.platform)])),
        error=error,
        report=_report(error, failure.platform),
    )


def _bounded(error: Error) -> Error:
    details = (clip(text, MAX_DETAIL_CHARACTERS) for text in (error.frames, error.native_stack, error.native_output))
    return Error(error.type, clip(error.message, MAX_MESSAGE_CHARACTERS), *details)


def _report(error: Error, platform: Platform) -> str:
    """Return text to paste into a bug report, without user or host names."""
    from .anonymous import anonymous  # Most errors need no report.

    facts = [("CNTK", platform.cntk), ("build", platform.build), ("Python", platform.python), ("OS", platform.os)]
    said = "\n\n".join(filter(None, [Failure(error).headline, error.frames, error.native_stack]))
    said = re.sub(r"\b\w+…", "…", said)  # A name that was cut short would not be recognised.
    return "\n\n".join(filter(None, [", ".join(f"{name} {value}" for name, value in facts if value), anonymous(said)]))
