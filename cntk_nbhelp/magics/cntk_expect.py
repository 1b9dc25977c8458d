"""Mark a cell that must draw the card of one entry, an error or a warning. The card is shown, and Run All goes on.

%%cntk_expect input-not-fed
"""

from typing import TYPE_CHECKING, Any, List, Optional, Tuple

from IPython.core.error import UsageError

from cntk_nbhelp.diagnosis import Diagnosis
from cntk_nbhelp.prose import clip

from ._arguments import words_of
from ._failing import ExpectationNotMet

if TYPE_CHECKING:
    from cntk_nbhelp.capture.session import Session


def cell(session: "Session", arguments: str, body: str) -> None:
    from cntk_nbhelp.authoring.expecting import ending_expectation
    from cntk_nbhelp.capture.patch import Patch

    expected = _entry_id(session, arguments)
    errors: List[Tuple[Any, ...]] = []
    cards: List[Optional[Diagnosis]] = []

    def hold_back(_: object, *error: Any) -> None:
        errors.append(error)
        cards.append(session.card_for(error[1]))

    patch = Patch(session.shell, "_showtraceback", hold_back)
    try:
        result = session.shell.run_cell(body)
    finally:
        patch.undo()
    drawn = [card for card in cards if card]
    if not errors and result.success and session.recorder.running:
        drawn += session.warnings(session.recorder.running, session.native_output, expected)
    card = next((card for card in drawn if card.id == expected), None)
    if card:
        if errors:
            print(f"This cell fails on purpose, with {_headline(card)}")
        session.offer(ending_expectation(card, session.recorder.running))
        return
    for error in errors:
        session.shell._showtraceback(*error)
    for other in drawn:
        session.offer(other)
    happened = _what_happened(drawn, errors, result.error_in_exec)
    raise ExpectationNotMet(f"this cell should draw the card `{expected}`, but it {happened}.")


def _what_happened(drawn: List[Diagnosis], errors: List[Tuple[Any, ...]], unshown: Optional[BaseException]) -> str:
    """Return what the cell did instead, as a clause. `unshown` counts only if IPython showed no traceback."""
    if drawn and drawn[-1].id:
        return f"drew `{drawn[-1].id}`"
    raised = type(unshown) if unshown else None
    if errors:
        raised = errors[-1][0]
    return f"raised {raised.__name__ if raised else 'nothing'}"


def _entry_id(session: "Session", arguments: str) -> str:
    from cntk_nbhelp.catalog.search import search

    words = words_of(arguments)
    if len(words) != 1:
        raise UsageError("%%cntk_expect takes one entry's id, as in: %%cntk_expect input-not-fed")
    if session.catalog.get(words[0]) is None:
        similar = search(words[0], session.catalog)
        nearest = f" The nearest is {similar[0].id}." if similar else ""
        raise UsageError(f"No entry has the id {words[0]!r}.{nearest}")
    return words[0]


def _headline(card: Diagnosis) -> str:
    from cntk_nbhelp.views.parts import printable

    return printable(f"{card.error.type}: {clip(' '.join(card.error.message.split()), 200)}")
