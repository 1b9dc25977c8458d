"""Reword a card for someone who has only the file: a prompt number means nothing outside the kernel that gave it."""

import re
from typing import Any, Match, Sequence

from cntk_nbhelp.proof.kernel import ShownCard

from .draft import Draft

# Text is wrapped, so any space may be the end of a line.
_CELL = re.compile(r"\b([Cc])(?:ell\s+\[(\d+)\]|ode\s+cell\s+(\d+)\s+from\s+the\s+top)(?:,\s+line\s+(\d+))?")
_WHAT_TO_RUN = re.compile(r"\n  Then run cells? \[.*(?:\n  \S.*)*")
_SCRIPT_EXCERPT = re.compile(r"(--> line (\d+)\n) *\d+ \|")
_FIELDS_WITH_CODE = ("edits", "text", "snippet")


def with_places(card: ShownCard, draft: Draft, executed: Sequence[str]) -> ShownCard:
    """Return the card with cells named as the draft does. `executed` has a part's id for each prompt, from 1."""
    from_top = [part.id for part in draft.parts if part.is_run]

    def place(found: Match[str]) -> str:
        initial, prompt, position, line = found.groups()
        ids, number = (executed, int(prompt)) if prompt else (from_top, int(position))
        if not 0 < number <= len(ids):
            return found.group()
        where = draft.where(ids[number - 1], int(line or 0))
        if draft.is_script and not line:
            where = f"the code from {where}"
        return where.capitalize() if initial == "C" else where

    def with_names(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: item if name in _FIELDS_WITH_CODE else with_names(item) for name, item in value.items()}
        if isinstance(value, list):
            return [with_names(item) for item in value]
        return _CELL.sub(place, value) if isinstance(value, str) else value

    text = with_names(_WHAT_TO_RUN.sub("", card.text))
    text = _SCRIPT_EXCERPT.sub(lambda found: f"{found.group(1)}{found.group(2):>3} |", text)
    return ShownCard(with_names(card.diagnosis), text)
