import os
import re
from typing import Optional
from urllib.parse import urlsplit

from cntk_nbhelp.facts.strings import quoted, text_of
from cntk_nbhelp.facts.surroundings import is_beside_cntk, texts_passed
from cntk_nbhelp.facts.wrong_path import path_span
from cntk_nbhelp.files.nearest import nearest_files
from cntk_nbhelp.files.opening import obstacle
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, edits, ref, uses

_ADDRESS = re.compile(r"(?:https?|ftp)://")
_READERS = ("pandas.read_csv", "pandas.read_table", "numpy.loadtxt", "numpy.genfromtxt")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a download that fails, and use a copy of the file if there is one."""
    if not is_beside_cntk(ctx):
        return None
    addresses = (pair for pair in texts_passed(ctx) if _ADDRESS.match(pair[0]))
    address, written = next(addresses, ("", None))
    if written is None or written.holder is None:
        return None
    parts, status = urlsplit(address), vars(ctx.exception).get("code")
    name = os.path.basename(parts.path)
    return ctx.finding(
        "refused" if type(status) is int else "",
        at=written,
        fixes=[_use_copy(written, written.holder, name, ctx)],
        evidence=[ctx.say("cntk_ai")] if f".{parts.hostname}".endswith(".cntk.ai") else [],
        file=path_span(name or "/"),
        host=path_span(parts.hostname or ""),  # The rest of an address may hold a key.
        status=status,
    )


def _use_copy(address: Expr, call: Expr, name: str, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix that uses a local copy of the file in place of the download, if there is one."""
    is_retrieval = call.target.endswith(".urlretrieve")  # Both `urllib` and `six` provide it.
    saved = call.argument(1, "filename") if is_retrieval and call.statement == call else None
    path = text_of(saved, ctx)
    if saved and path and not obstacle(path):
        lines = f"if not {ref('os.path')}.exists({saved.text}):\n    {call.text}"
        return ctx.fix("keep", edits.replace_statement(call, lines), file=path_span(path))
    if obstacle(name):
        copies = [each.path for each in nearest_files(name) if os.path.basename(each.path) == name]
    else:
        copies = [name]
    if len(copies) != 1 or not uses.is_steady(address):
        return None
    if saved:
        change = edits.replace(call, f"{ref('shutil.copyfile')}({quoted(copies[0])}, {saved.text})")
    elif call.is_call_of(*_READERS):
        change = edits.replace(address, quoted(copies[0]))
    else:
        return None
    return ctx.fix("copy", change, file=path_span(copies[0]))
