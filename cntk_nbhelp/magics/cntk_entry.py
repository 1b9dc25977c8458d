"""Add catalog entries of your own, or reword bundled ones.

%%cntk_entry             the cell is one entry, in TOML
%cntk_entry SOURCE...    load a file, a notebook, a folder of files, or an installed package's `cntk_entries` folder
%cntk_entry --draft      draft an entry from the last error or warning, and from how you mended it
"""

from typing import TYPE_CHECKING

from IPython.core.error import UsageError

from ._arguments import words_of
from ._failing import InvalidEntries

if TYPE_CHECKING:
    from cntk_nbhelp.capture.session import Session


def line(session: "Session", arguments: str) -> None:
    sources = words_of(arguments)
    if sources == ["--draft"]:
        _draft(session)
    elif not sources or any(source.startswith("--") for source in sources):
        raise UsageError("%cntk_entry takes files, folders or packages to load, or --draft alone.")
    else:
        count, problems = session.authored.load(sources)
        session.record_entries()
        if problems:
            raise InvalidEntries("\n".join([f"{count} loaded, but not these:", *problems]))


def cell(session: "Session", arguments: str, body: str) -> None:
    if arguments.strip():
        raise UsageError("%%cntk_entry takes no arguments; the entry goes on the lines below it.")
    running = session.recorder.running
    try:
        # The added line stands for the magic's own, so that line numbers are those shown.
        session.authored.load_cell("\n" + body, running.where if running else "this cell")
    except ValueError as problem:
        raise InvalidEntries(str(problem)) from None
    session.record_entries()


def _draft(session: "Session") -> None:
    from cntk_nbhelp.authoring.drafting import draft
    from cntk_nbhelp.views.parts import printable

    if session.last_mistake is None:
        raise UsageError("There has been no error or warning to draft an entry from. Make the mistake in a cell first.")
    try:
        text, note = draft(session.last_mistake, session.recorder.history, session.shell.user_ns)
    except ValueError as problem:
        raise UsageError(printable(str(problem))) from None
    session.shell.set_next_input("%%cntk_entry\n" + text)
    print(printable(note))
