"""Cap the size of a card, as every card is saved in the notebook."""

from typing import Any

from cntk_nbhelp.diagnosis import INSERT_BEFORE, Diagnosis, Fix, lines_written
from cntk_nbhelp.hunks import hunks_between
from cntk_nbhelp.prose import clip

MAX_TEXT_CHARACTERS = 2500
MAX_ITEMS = 40
MAX_CODE_CHARACTERS = 100_000  # This is for all the fixes of a card together.
_CHARACTERS_AROUND_A_LINE = 80  # This allows for a line's markup in HTML.
_TOO_LONG = "Its code is too long to show whole, so it is not offered."


def capped(diagnosis: Diagnosis) -> Diagnosis:
    """Return the card as it is shown and saved. Prose is cut short, but code never is: it is whole or left out."""
    fixes, room = [], MAX_CODE_CHARACTERS
    for fix in diagnosis.fixes[:MAX_ITEMS]:
        words: Fix = _clipped(fix._replace(snippet="", edits=(), rerun=(), also_run=()))
        size = _code_size(fix)
        if size > room:
            fixes.append(Fix(words.title, language=words.language, warning=_TOO_LONG))
            continue
        room -= size
        # Beside edits the snippet is not drawn, so it may hold only what they show.
        snippet = lines_written(fix.edits) if fix.edits else fix.snippet
        fixes.append(fix._replace(title=words.title, snippet=_sendable(snippet), warning=words.warning))
    rest: Diagnosis = _clipped(diagnosis._replace(fixes=()))
    return rest._replace(fixes=fixes, report=_sendable(diagnosis.report))


def _code_size(fix: Fix) -> int:
    if not fix.edits:
        return len(fix.snippet)
    size = 0
    for edit in fix.edits:
        if edit.action == INSERT_BEFORE:
            lines = edit.new_source.split("\n")
        else:
            hunks = hunks_between(edit.old_source, edit.new_source)
            lines = [line for hunk in hunks for line in (*hunk.old, *hunk.new)]
        size += sum(len(line) + _CHARACTERS_AROUND_A_LINE for line in lines)
    return size


def _sendable(text: str) -> str:
    """Return the text without lone surrogates, as from a file name that is not UTF-8, which cannot be sent or saved."""
    return text.encode("utf-8", "replace").decode("utf-8")


def _clipped(value: Any) -> Any:
    if isinstance(value, str):
        return _sendable(clip(value, MAX_TEXT_CHARACTERS))
    if hasattr(value, "_make"):
        return value._make(map(_clipped, value))
    return [_clipped(item) for item in value[:MAX_ITEMS]] if isinstance(value, (list, tuple)) else value
