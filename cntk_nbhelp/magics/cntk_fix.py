"""Write out a fix from the last card, and say where it goes and what to run. A module of yours is edited in its file.

%cntk_fix           the best fix
%cntk_fix 2         the second
%cntk_fix --undo    restore the files that it last edited
"""

import re
from typing import TYPE_CHECKING, Any, List, Mapping, Sequence

from IPython.core.error import UsageError

from cntk_nbhelp.diagnosis import INSERT_BEFORE, Edit, Fix
from cntk_nbhelp.prose import code, counted, listed

if TYPE_CHECKING:
    from cntk_nbhelp.capture.session import Session
    from cntk_nbhelp.notebook.model import Notebook

_MAGIC_ALONE = re.compile(r"\s*%?cntk_fix\b[^\n]*\s*")


def line(session: "Session", arguments: str) -> None:
    from cntk_nbhelp.views.parts import in_full_view, printable
    from cntk_nbhelp.views.size import capped

    if arguments.strip() == "--undo":
        if not session.module_undo:
            raise UsageError("`%cntk_fix` has edited no file.")
        print(printable(_edit_modules(session, session.module_undo, "Restored")))
        session.module_undo = ()
        return
    if session.last is None:  # An error here would stop Run All in a notebook that has been mended.
        print("There has been no card, so there is nothing to fix. This line can be deleted.")
        return
    fixes = capped(session.last).fixes  # Code that the card did not show is not inserted.
    number = arguments.strip() or "1"
    if number not in map(str, range(1, len(fixes) + 1)):
        raise UsageError(
            f"There is no fix {printable(number)}: the last card has {counted(len(fixes), 'fix', 'fixes')}."
        )
    fix = fixes[int(number) - 1]
    in_files = [edit.to_json() for edit in fix.edits if edit.path]
    if in_files:
        print(printable(f"{_edit_modules(session, in_files, 'Edited')} `%cntk_fix --undo` takes that back."))
        fix = fix._replace(edits=[edit for edit in fix.edits if not edit.path])
    if in_files and not fix.edits:
        print(printable(" ".join(_what_to_run(session, fix, True))))
    elif fix.edits and hasattr(session.shell, "kernel"):
        _write_for_notebook(session, fix)
    elif fix.edits or (fix.snippet and fix.language == "python"):
        blocks = [_runnable(edit.new_source) if len(fix.edits) > 1 else edit.new_source for edit in fix.edits]
        _set_next_input(session, "\n\n".join(blocks) or fix.snippet)
        print(printable(" ".join([f"The next input holds the fix: {fix.title}.", *_what_to_run(session, fix, False)])))
    elif fix.also_run:
        print(printable(" ".join([f"{fix.title}.", *_what_to_run(session, fix, True)])))
    else:
        lines = [f"This fix is not Python code to run here. {fix.title}", fix.warning, in_full_view(fix.snippet)]
        print(printable("\n".join(filter(None, lines))))


def _edit_modules(session: "Session", edits: Sequence[Mapping[str, Any]], done: str) -> str:
    """Apply edits to the user's module files, and return what to tell the user. `done` is its first word."""
    from cntk_nbhelp.notebook.module_files import edit_modules
    from cntk_nbhelp.views.parts import printable

    problem, undo, note = edit_modules(edits, session.recorder.history)
    if problem:
        raise UsageError(printable(problem))
    session.module_undo = undo
    return f"{done} {listed([code(edit['path']) for edit in edits])}. {note}".strip()


def _write_for_notebook(session: "Session", fix: Fix) -> None:
    """Write each mended cell under a comment that says where it goes. A kernel cannot edit other cells itself."""
    from cntk_nbhelp.views.parts import printable

    notebook = session.recorder.history
    blocks = [f"# ---- {_instruction(edit, notebook)}\n{edit.new_source}" for edit in fix.edits]
    steps = ["Then delete this cell.", *_what_to_run(session, fix, True)]
    ending = "\n".join(f"# ---- {printable(' '.join(step.split()))}" for step in steps)
    _set_next_input(session, "\n\n".join([*blocks, ending]))
    print(printable(f"{fix.title}: copy the code to where the `# ----` lines say."))


def _set_next_input(session: "Session", text: str) -> None:
    """Put the text in the next cell, or in place of one that holds only the magic and would otherwise stay."""
    running = session.recorder.running
    session.shell.set_next_input(text, replace=bool(running and _MAGIC_ALONE.fullmatch(running.source)))


def _instruction(edit: Edit, notebook: "Notebook") -> str:
    cell = notebook.texts.get(edit.cell_id or edit.old_source)
    if cell is None or (cell.source != edit.old_source and edit.action != INSERT_BEFORE):
        raise UsageError(
            "A cell that this fix edits has been changed or deleted. Run the card's cell for a fresh card."
        )
    if edit.action == INSERT_BEFORE:
        return f"Put this in a new cell above {cell.where}, and run it in its turn:"
    return f"Replace all of {cell.where} with this:"


def _what_to_run(session: "Session", fix: Fix, with_edited: bool) -> List[str]:
    """Return the plan as sentences. Without `with_edited`, the edited cells are left out of those to run."""
    from cntk_nbhelp.notebook.clicks import click_for
    from cntk_nbhelp.notebook.planner import plan

    if not (fix.edits or fix.also_run):
        return []
    notebook = session.recorder.history
    click = click_for(fix, notebook, session.last_shown_by.key if session.last_shown_by else None)
    run, questions, stale = plan(notebook, click, session.shell.user_ns)
    cells = [notebook.texts[id].where for id in run if id in notebook.texts and (with_edited or id not in click.edited)]
    order = [f"Run {listed(cells, limit=len(cells))}{', in that order' if len(cells) > 1 else ''}."] if cells else []
    return [*order, *(each.text for each in questions), *(each.text for each in stale)]


def _runnable(source: str) -> str:
    return re.sub(r"\A\s*%%", "# %%", source)  # A cell magic works only on a cell's first line.
