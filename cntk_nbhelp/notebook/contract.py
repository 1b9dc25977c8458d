"""The records that pass between the kernel and a front end. `docs/jupyterlab.md` gives their JSON."""

from typing import Any, Mapping, NamedTuple, Optional, Sequence

# These are the reasons why the user is asked before a cell runs.
DISCARDS_WEIGHTS = "discards-weights"
WRITES_FILE = "writes-file"
REPEATS_STEP = "repeats-step"
CHANGES_RESULT = "changes-result"
HAS_NOT_RUN = "has-not-run"


class CodeCell(NamedTuple):
    """A code cell as a front end shows it. The number in its prompt may be from an earlier kernel."""

    id: str
    source: str
    number: Optional[int] = None
    editable: bool = True
    before: str = ""  # In a click, this is the text that the fix replaces.


class Click(NamedTuple):
    """What the user asks for, on the notebook as it would be after the edit."""

    cells: Sequence[CodeCell]
    edited: Sequence[str] = ()  # These cells are changed or inserted by the fix, or are in its `also_run`.
    card: Optional[str] = None  # This cell shows the card.
    wanted: Sequence[str] = ()  # The user asked for these by name, as with the rest of a Run All.
    skipped: Sequence[str] = ()  # The user refused to run these.
    files: Sequence[Mapping[str, Any]] = ()  # These are the fix's edits to helper modules, as a card holds them.


class Question(NamedTuple):
    """Something that the user must agree to before the cell runs."""

    cell: str
    kind: str
    text: str


class StaleCell(NamedTuple):
    """A cell that the plan does not run, although its result is then out of date."""

    cell: str
    text: str


class Plan(NamedTuple):
    run: Sequence[str] = ()  # These are in the order of the notebook.
    questions: Sequence[Question] = ()
    stale: Sequence[StaleCell] = ()
