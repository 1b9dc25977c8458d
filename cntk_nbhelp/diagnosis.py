"""A Diagnosis is all that a card says, as plain data. Its JSON form is public and is saved in notebooks.

Prose is plain text with code in backticks, and names a cell as `cell [3]`. Fields may be added, never changed.
"""

import textwrap
from typing import Any, Dict, NamedTuple, Optional, Sequence

from .hunks import anchor_from, hunks_between

MIME_TYPE = "application/vnd.cntk-nbhelp.diagnosis+json"
SCHEMA = 2

# These say how far a fix can be trusted.
SAFE = "safe"  # It is certainly what was meant.
REVIEW = "review"  # It runs, but the user should read it.
MANUAL = "manual"  # It is advice, or a snippet with blanks, and has no edits.

REPLACE = "replace"
INSERT_BEFORE = "insert_before"


class CellRef(NamedTuple):
    """A cell, by the number in its prompt and by the id that the front end sent, if any."""

    number: Optional[int]
    cell_id: Optional[str]


class Edit(NamedTuple):
    """A new text for the cell that ran as `old_source`, or a new cell before it. Its JSON holds only what changes."""

    action: str
    cell_id: Optional[str]
    old_source: str
    new_source: str
    number: Optional[int] = None
    path: str = ""  # If this is set, it edits the file of one of the user's modules, and no cell.

    def to_json(self) -> Dict[str, Any]:
        return _saved_edit(self)


class Fix(NamedTuple):
    """One remedy. Its edits apply all together or not at all."""

    title: str
    safety: str = MANUAL
    snippet: str = ""
    edits: Sequence[Edit] = ()
    language: str = "python"
    rerun: Sequence[CellRef] = ()  # These cells were planned to run when the card was made. A click plans anew.
    warning: str = ""  # This is what that plan would ask first.
    also_run: Sequence[CellRef] = ()  # These cells must run although they are not edited.


class Excerpt(NamedTuple):
    """A line of a cell or a file, underlined from `start` to `end` (in code points)."""

    where: str  # This is "cell [3]" or a file's name.
    line: int
    text: str
    start: int = 0
    end: int = 0
    label: str = ""


class Table(NamedTuple):
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    marked: Sequence[int] = ()  # These rows are at fault.
    bars: Sequence[Sequence[Optional[float]]] = ()  # Each is the length, from 0 to 1, of a bar before a cell's text.


class Side(NamedTuple):
    """A shape or a list of axes, one part for each axis."""

    label: str
    parts: Sequence[str]
    marked: Sequence[int] = ()  # These parts are at fault.


class Comparison(NamedTuple):
    """Shapes or axes that should agree, drawn one above the other and aligned on their last part."""

    caption: str
    sides: Sequence[Side]


class Error(NamedTuple):
    """What CNTK itself said. The last three fields are shown folded."""

    type: str = ""
    message: str = ""
    frames: str = ""  # These are the Python frames inside CNTK.
    native_stack: str = ""
    native_output: str = ""  # These are CNTK's own lines on the C library's stderr.


class Diagnosis(NamedTuple):
    """One card. `id` names the catalog entry, and is None for a CNTK error that no entry explains."""

    id: Optional[str]
    severity: str  # This is "error", "warning", or "info" for a report that found nothing wrong.
    title: str
    cause: str
    evidence: Sequence[str] = ()
    version_hints: Sequence[str] = ()
    error: Error = Error()
    fixes: Sequence[Fix] = ()  # The best comes first.
    excerpts: Sequence[Excerpt] = ()  # The failing line comes first.
    comparisons: Sequence[Comparison] = ()
    tables: Sequence[Table] = ()
    cells: Sequence[CellRef] = ()  # The card names these cells.
    sources: Sequence[str] = ()
    reproduced: bool = True  # This is False if the entry is known only from reports, or is not bundled.
    report: str = ""  # This is text to copy into a bug report.
    stepwise: bool = False  # If set, the cause, the evidence and the fixes are revealed one at a time, for teaching.
    origin: str = ""  # This names the file or cell that the entry was loaded from. It is empty for a bundled entry.

    def to_json(self) -> Dict[str, Any]:
        return {"schema": SCHEMA, **_plain(self)}

    def _repr_mimebundle_(self, **_: object) -> Dict[str, Any]:
        from .views import bundle

        return bundle(self)


def lines_written(edits: Sequence[Edit]) -> str:
    """Return the code that the edits add, as a snippet."""
    blocks = []
    for edit in edits:
        if edit.action == INSERT_BEFORE:
            blocks.append(edit.new_source)
        else:
            hunks = hunks_between(edit.old_source, edit.new_source)
            blocks.append(textwrap.dedent("\n".join(line.rstrip("\r") for hunk in hunks for line in hunk.new)))
    return "\n".join(blocks).strip("\n")


def _saved_edit(edit: Edit) -> Dict[str, Any]:
    """Return the edit without the lines that it leaves alone, which the card does not show."""
    line_count = edit.old_source.rstrip().count("\n") + 1
    place = {"path": edit.path} if edit.path else {"cell_id": edit.cell_id, "number": edit.number}
    cell = {"action": edit.action, **place, "line_count": line_count}
    if edit.action == INSERT_BEFORE:
        return {**cell, "new_source": edit.new_source, "anchor": _plain(anchor_from(edit.old_source.split("\n")))}
    return {**cell, "hunks": _plain(hunks_between(edit.old_source, edit.new_source))}


def _plain(value: Any) -> Any:
    if isinstance(value, Edit):
        return _saved_edit(value)
    if hasattr(value, "_asdict"):
        return {name: _plain(field) for name, field in value._asdict().items()}
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    return value
