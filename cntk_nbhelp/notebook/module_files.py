"""Apply a card's edits to the files of the user's own modules, all of them or none, and reload those."""

import ast
import contextlib
import importlib.util
import os
import re
import sys
from typing import Any, Dict, List, Mapping, NamedTuple, Sequence

from cntk_nbhelp.diagnosis import REPLACE, Edit
from cntk_nbhelp.files.rewriting import Refused, require_rewritable, rewrite
from cntk_nbhelp.hunks import Anchor, Hunk, places_of
from cntk_nbhelp.live.modules import is_installed, source_of
from cntk_nbhelp.prose import clip, code
from cntk_nbhelp.syntax.cells import Cell, History, Module
from cntk_nbhelp.upgrade.files import CodeFile

from .module_uses import with_importers, writers_of

Json = Mapping[str, Any]

_LINE_END = re.compile(r"\r\n?|\n")


class Outcome(NamedTuple):
    problem: str = ""  # If there is one, no file has changed.
    undo: Sequence[Json] = ()  # These are the edits that restore the files.
    note: str = ""  # This says what was reloaded, or why that failed.


class _Change(NamedTuple):
    module: Module
    old: bytes
    new: bytes
    undo: Edit


def edit_modules(
    edits: Sequence[Json], history: History, is_trial: bool = False, others: Sequence[Module] = ()
) -> Outcome:
    """Make the edits, which are as a saved card holds them. A trial makes every check, and changes nothing.

    `others` may be edited although the history does not have them.
    """
    changes: Dict[str, _Change] = {}
    path = ""
    try:
        for edit in edits:
            path = str(edit.get("path"))
            if path in changes:
                raise Refused("the fix edits it twice")
            changes[path] = _checked(edit, [*history.modules.values(), *others])
        with contextlib.ExitStack() as rollback:
            if not is_trial:
                for path in changes:
                    module, old, new, _ = changes[path]
                    rewrite(module.path, old, new)
                    rollback.callback(rewrite, module.path, new, old)
            rollback.pop_all()
    except (Refused, OSError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        return Outcome(f"{code(clip(path, 200))} is left as it is: {reason}.")
    undo = [change.undo.to_json() for change in changes.values()]
    return Outcome("", undo, "" if is_trial else reload([change.module for change in changes.values()], history))


def reload_written_by(cell: Cell, history: History) -> str:
    """Reload the module that a `%%writefile` cell has just changed, and return a sentence on how it went, or ""."""
    written = (module for module in history.modules.values() if any(writers_of(module, [cell])))
    changed = [module for module in written if source_of(module.path) != module.source]
    return reload(changed, history)


def reload(modules: Sequence[Module], history: History) -> str:
    """Reload the modules and those of the user's that import them. Return a sentence that says how it went."""
    for module in modules:
        # Python trusts bytecode whose source has the same size and was written in the same second.
        with contextlib.suppress(OSError):
            os.remove(importlib.util.cache_from_source(module.path))
    imported = [module for module in with_importers(modules, history) if module.name in sys.modules]
    for module in imported:
        try:
            importlib.reload(sys.modules[module.name])
        except (Exception, SystemExit) as error:
            return f"Reloading {code(module.name)} raised {code(type(error).__name__)}, so {_unload(imported)}"
    return f"Reloaded {', '.join(code(module.name) for module in imported)}." if imported else ""


def _unload(modules: Sequence[Module]) -> str:
    """Forget modules that are half reloaded, and return the advice to give.

    The next import then runs them anew, and its error gets a card.
    """
    for module in modules:
        sys.modules.pop(module.name, None)
    return "run the cell that imports it again."


def _checked(edit: Json, modules: Sequence[Module]) -> _Change:
    """Return the change that an edit makes to a module's file, or raise Refused."""
    # A card may be a stranger's, so its path is only compared with those of the modules, and never opened.
    module = next((each for each in modules if each.file == edit.get("path")), None)
    if module is None:
        raise Refused("it is not a module of your own that this notebook imports")
    if is_installed(module.name, module.path):
        raise Refused("it belongs to an installed package")
    file = CodeFile(module.path)
    require_rewritable(module.path)
    old = file.sources[0]
    original, new = file.content([old]), patched_file(old, edit)
    try:
        content = file.content([new])
        ast.parse(content)
    except UnicodeError:
        raise Refused("its encoding cannot hold the new lines; save it as UTF-8") from None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise Refused("it would no longer be valid Python") from None
    undo = Edit(REPLACE, None, _LINE_END.sub("\n", new), _LINE_END.sub("\n", old), path=module.where)
    return _Change(module, original, content, undo)


def patched_file(text: str, edit: Json) -> str:
    """Return the text after an edit, or raise Refused.

    Other lines keep their ends, and new lines end as the one in their place did.
    """
    lines, ends = _LINE_END.split(text), _LINE_END.findall(text)
    usual = ends[0] if ends else "\n"
    ends.append(usual)
    hunks = _hunks_of(edit)
    starts = places_of(hunks, lines, edit.get("line_count"))
    if starts is None:
        raise Refused("its lines are no longer those in the fix")
    for start, hunk in reversed(list(zip(starts, hunks))):
        span = slice(start, start + len(hunk.old))
        like = ends[span] or [usual]
        ends[span] = [like[min(at, len(like) - 1)] for at in range(len(hunk.new))]
        lines[span] = hunk.new
    return "".join(line + end for line, end in zip(lines, [*ends[:-1], ""]))


def _hunks_of(edit: Json) -> List[Hunk]:
    try:
        hunks = [_hunk_of(saved) for saved in edit["hunks"]]
    except (AttributeError, KeyError, TypeError, ValueError):
        hunks = []
    if edit.get("action") != REPLACE or type(edit.get("line_count")) not in (int, type(None)) or not hunks:
        raise Refused("the card's edit is not well formed")
    return hunks


def _hunk_of(saved: Json) -> Hunk:
    anchor = Anchor(int(saved["anchor"]["line"]), str(saved["anchor"]["opening"])) if saved.get("anchor") else None
    counts = (int(saved.get(name, 1)) for name in ("occurrence", "occurrences"))
    hunk = Hunk(int(saved["line"]), saved["old"], saved["new"], anchor, *counts)
    # A line end within a line would write code that the diff does not show as a line of its own.
    if type(hunk.old) is not list or type(hunk.new) is not list or any(map(_LINE_END.search, [*hunk.old, *hunk.new])):
        raise ValueError
    return hunk
