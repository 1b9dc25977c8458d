import os
import re
from itertools import islice
from typing import Dict, Iterator, Optional, Tuple

from cntk_nbhelp.facts.strings import pad_number, rewrite, text_of
from cntk_nbhelp.facts.wrong_path import path_span, with_other_paths, wrong_path
from cntk_nbhelp.files.nearest import MAX_ENTRIES_IN_A_FOLDER
from cntk_nbhelp.files.opening import MISSING, obstacle
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, TextEdit, edits

from ._access import READS, Access, access_of, path_argument, read_instead, save_of, saved_paths

MAX_FILES_READ = 200


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a path that leads to no readable model, with the file that was likely meant."""
    access = access_of(ctx, *READS)
    finding = wrong_path(access.path, access.written, ctx, access.can_read) if access and access.path else None
    if access is None or finding is None or obstacle(access.path) != MISSING:
        return finding
    if re.match(r"(?i)(https?|ftp|s3|gs|wasbs?)://", access.path):
        fix = ctx.fix("download", address=repr(access.path))
        return ctx.finding("address", fixes=[fix], file=access.span, function=access.function_label)
    numbered = _past_series(access, finding, ctx)
    if numbered:
        return numbered
    if finding.fixes:
        return finding._replace(fixes=[with_other_paths(fix, _later_paths(access, ctx), ctx) for fix in finding.fixes])
    saved = saved_paths(access, ctx)[:3]
    note = ctx.say("saved", files=list(map(path_span, saved)) or None)
    return finding._replace(cause=f"{finding.cause} {note}".rstrip(), fixes=read_instead(access, saved, ctx))


def _later_paths(access: Access, ctx: ErrorContext) -> Iterator[Tuple[str, Expr]]:
    """Yield the paths that the rest of the failing cell reads, and that nothing saves."""
    for call in filter(access.call.precedes, access.call.root.calls(*READS)):
        written = path_argument(call)
        path = text_of(written, ctx)
        if written and path and save_of(path, ctx) is None:
            yield path, written


def _past_series(access: Access, finding: Finding, ctx: ErrorContext) -> Optional[Finding]:
    """Return the finding for a path that is numbered like other files, such as that of an epoch after the last."""
    folder, name = os.path.split(access.path)
    parts = re.fullmatch(r"(.*?)(\d{1,9})(\D*)", name)
    series = _series(folder, parts[1], parts[3]) if parts else {}
    if len(series) < MAX_FILES_READ:
        series = {number: path for number, path in series.items() if access.can_read(path)}
    if not (parts and series and access.written):
        return None
    asked = int(parts[2])
    nearest = min(series, key=lambda number: (abs(number - asked), number))
    cause = ctx.say(
        "series" if len(series) > 1 else "series_of_one",
        file=access.span,
        first=path_span(series[min(series)]),
        last=path_span(series[max(series)]),
        count=asked if asked == nearest + 1 == len(series) and 0 in series else None,
        nearest=nearest,
    )
    change = _renumbered(access.written, asked, nearest, series[nearest], ctx)
    return finding._replace(cause=cause, fixes=[ctx.fix("read", change, file=path_span(series[nearest]))])


def _series(folder: str, prefix: str, suffix: str) -> Dict[int, str]:
    """Return the paths in a folder that are named with a number between this prefix and suffix, by that number."""
    if not os.path.isdir(folder or ".") or not os.access(folder or ".", os.R_OK):
        return {}
    pattern = re.compile(re.escape(prefix) + r"(\d{1,9})" + re.escape(suffix))
    with os.scandir(folder or ".") as files:
        found = [pattern.fullmatch(file.name) for file in islice(files, MAX_ENTRIES_IN_A_FOLDER)]
    return {int(each[1]): os.path.join(folder, each[0]) for each in found if each}


def _renumbered(written: Expr, asked: int, nearest: int, path: str, ctx: ErrorContext) -> TextEdit:
    """Return the edit that leads to `path`. A count such as `epochs` stays, since the training uses it too."""
    number = next((name for name in written.origin.names() if type(name.value) is int and name.value == asked), None)
    if number and nearest == asked - 1:
        use = next((step for step in number.trail if not step.enclosing_function), number)
        is_operand = use.holder is not None and use.holder.operator not in ("", "=")
        less = f"({use.text} - 1)" if is_operand else f"{use.operand} - 1"
        return edits.replace(use, str(nearest) if use.is_literal else less)
    padded = pad_number(written.origin, len(re.findall(r"\d+", path)[-1])) if number and nearest == asked else None
    return padded or rewrite(written, path, ctx, lambda use: type(use.value) is int)
