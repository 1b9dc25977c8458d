"""Prove an entry that cannot be run here: its reported and composed texts must draw it."""

from typing import Iterator, Sequence

from cntk_nbhelp.catalog import Entry, bundled
from cntk_nbhelp.text import explain_text


def misread(entries: Sequence[Entry]) -> Iterator[str]:
    """Yield a sentence for each `reported` or `composed` text that draws another card, or none."""
    catalog = bundled().plus(entries)
    for entry in entries:
        for field, texts in (("reported", entry.reported), ("composed", entry.composed)):
            for index, text in enumerate(texts):
                drawn = next((card.id or "the general card" for card in explain_text(text, catalog)), "no card")
                if drawn != entry.id:
                    yield f"{entry.id}: `{field}[{index}]` draws {drawn}"
