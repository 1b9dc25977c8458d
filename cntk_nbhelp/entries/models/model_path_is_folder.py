import os
from itertools import islice
from typing import List, Optional

from cntk_nbhelp.facts.strings import quoted
from cntk_nbhelp.facts.wrong_path import path_span
from cntk_nbhelp.files.nearest import MAX_ENTRIES_IN_A_FOLDER
from cntk_nbhelp.ruleapi import ErrorContext, Finding, FixDraft, edits, ref

from ._access import READS, SAVE, SAVES, SESSION, Access, access_of

MAX_CHOICES = 3
MAX_FILES_READ = 20


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a folder that is given where a model's file belongs."""
    access = access_of(ctx, *READS, *SAVES)
    if access is None or not (os.path.isdir(access.path) or (access.target in SAVES and access.path.endswith("/"))):
        return None
    if access.target in (*SAVES, SESSION):
        fixes = [_inside(access, "write", "model.dnn" if access.target == SAVE else "checkpoint.dnn", ctx)]
        contents = None
    else:
        names = _models_inside(access)
        fixes = [_inside(access, "read", name, ctx) for name in names[:MAX_CHOICES]]
        files = list(map(path_span, names))
        contents = ctx.say("newest_first", files=files) if len(files) > 1 else (files or ctx.say("no_model"))
    return ctx.finding(
        at=access.written, fixes=fixes, file=access.span, function=access.function_label, contents=contents
    )


def _models_inside(access: Access) -> List[str]:
    """Return the names of the files in the folder that the call could read, the newest first."""
    if not os.access(access.path, os.R_OK):
        return []
    with os.scandir(access.path) as entries:
        files = [entry for entry in islice(entries, MAX_ENTRIES_IN_A_FOLDER) if entry.is_file()]
    files.sort(key=lambda file: (file.stat().st_mtime_ns, len(file.name), file.name), reverse=True)
    return [file.name for file in files[:MAX_FILES_READ] if access.can_read(file.path)]


def _inside(access: Access, key: str, name: str, ctx: ErrorContext) -> FixDraft:
    """Return the fix that adds a file's name. The folder's own constant stays, since other paths are built from it."""
    path, change = os.path.join(access.path, name), None
    if access.written:
        place = next((step for step in access.written.trail if not step.enclosing_function), access.written)
        if place.is_literal and not place.names():
            change = edits.replace(place, quoted(path, place))
        else:
            change = edits.wrap(place, ref("os.path.join"), repr(name))
    return ctx.fix(key, change, file=path_span(path))
