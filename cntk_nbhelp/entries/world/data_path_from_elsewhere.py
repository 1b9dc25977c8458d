import glob
import os
from typing import Optional

from cntk_nbhelp.facts.strings import text_of
from cntk_nbhelp.facts.surroundings import is_beside_cntk, texts_passed
from cntk_nbhelp.facts.wrong_path import change_path, path_span, wrong_path
from cntk_nbhelp.files.makers import notebooks_naming
from cntk_nbhelp.files.nearest import nearest_files, with_slashes
from cntk_nbhelp.files.opening import MISSING, obstacle
from cntk_nbhelp.ruleapi import ErrorContext, Finding

_FILE_SEARCHES = ("glob.glob", "os.walk", "os.path.exists", "os.path.isfile", "os.path.isdir")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a path that worked on Windows or on the author's machine, or a file that another notebook makes."""
    if not is_beside_cntk(ctx):
        return None
    is_looked_for = any(ctx.mentions(target.rpartition(".")[2]) for target in _FILE_SEARCHES)
    return (_windows_path(ctx) if is_looked_for else None) or _moved_file(ctx)


def _windows_path(ctx: ErrorContext) -> Optional[Finding]:
    """Return the finding for a path with backslashes that a search or the notebook's own test did not find."""
    failed = ctx.failing
    starts = [failed, *failed.tests] if failed else []
    searches = (call for start in starts for call in start.calls_behind(*_FILE_SEARCHES))
    for written in filter(None, (call.argument(0) for call in searches)):
        path = text_of(written, ctx) or ""
        slashed = with_slashes(path)
        if slashed != path and not os.path.exists(path) and next(glob.iglob(slashed), None):
            fix = ctx.fix("slashes", change_path(written, slashed, ctx))
            return ctx.finding(at=written, fixes=[fix], path=path_span(path))
    return None


def _moved_file(ctx: ErrorContext) -> Optional[Finding]:
    """Return the finding for a missing file that lies elsewhere, or that another notebook may make."""
    if not isinstance(ctx.exception, OSError):
        return None
    named = getattr(ctx.exception, "filename", None)
    passed = (pair for pair in texts_passed(ctx) if pair[0] == named or (not named and pair[0].strip() in ctx.message))
    path, written = next(passed, ("", None))
    if written is None or obstacle(path) != MISSING:
        return None
    if os.path.isdir(with_slashes(path)):
        fix = ctx.fix("slashes", change_path(written, with_slashes(path), ctx))
        return ctx.finding(at=written, fixes=[fix], path=path_span(path))
    name = os.path.basename(with_slashes(path)).lower()
    same = [each.path for each in nearest_files(path) if os.path.basename(each.path).lower() == name]
    finding = wrong_path(path, written, ctx, same.__contains__) if same or notebooks_naming(path) else None
    if finding is None or same:
        return finding
    return finding._replace(fixes=[ctx.fix("make")])
