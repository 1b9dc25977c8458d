"""Find help by symptom, message or id. Typos are forgiven.

%cntk_help loss never changes    the entry that fits best, and the ids of the next best
%cntk_help gpu-out-of-memory     the entry with that id
"""

from typing import TYPE_CHECKING

from IPython.core.error import UsageError

if TYPE_CHECKING:
    from cntk_nbhelp.capture.session import Session


def line(session: "Session", arguments: str) -> None:
    from cntk_nbhelp.cards import catalog_card
    from cntk_nbhelp.catalog.search import entry_named, search

    if not arguments.strip():
        raise UsageError("Say what you see, as in: %cntk_help loss never changes")
    named = entry_named(arguments, session.catalog)
    cards = [catalog_card(named)] if named else search(arguments, session.catalog)
    if not cards:
        print("No entry fits those words. Try others, or paste the error below %%cntk_explain.")
        return
    session.show(cards[0])
    if len(cards) > 1:
        print("\n".join(["Other entries:", *(f"%cntk_help {card.id}\n    {card.title}" for card in cards[1:])]))
