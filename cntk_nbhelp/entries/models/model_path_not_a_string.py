import io
from typing import Optional, Tuple

from cntk_nbhelp.facts.strings import is_path_object
from cntk_nbhelp.files.opening import obstacle
from cntk_nbhelp.ruleapi import SAFE, ErrorContext, Expr, Finding, FixDraft, edits, live, ref

from ._access import LOADS, READS, RESTORE, RESUMES, SAVES, SESSION, Access, access_of

MAX_PATH_BYTES = 1000


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a file name that is a `Path`, an open file or anything else but a `str`."""
    access = access_of(ctx, *READS, *SAVES)
    if access is None or access.written is None or _is_accepted(access):
        return None
    what, fix = _what_and_fix(access, access.written, ctx)
    variant = "loaded" if access.target in LOADS else ""
    return ctx.finding(
        variant, at=access.written, fixes=[fix], function=access.function_label, given=access.written, what=what
    )


def _is_accepted(access: Access) -> bool:
    value = access.value
    is_model_in_bytes = live.is_a(value, bytes, bytearray) and not _is_name_in_bytes(value)
    if access.target in LOADS and (access.path or is_model_in_bytes):
        return True
    return type(value) is str or (value is None and access.target == SESSION)


def _what_and_fix(access: Access, given: Expr, ctx: ErrorContext) -> Tuple[str, Optional[FixDraft]]:
    """Return words for what was passed in place of a string, and the fix if there is one."""
    value, loads = access.value, access.target in LOADS
    if access.path:  # The notebook's other paths would fail in their turn.
        passed = filter(None, (call["filename"] for call in ctx.calls(*SAVES, RESTORE, *RESUMES)))
        paths = dict.fromkeys([given, *(path for path in passed if is_path_object(path, ctx))])
        changes = [edits.wrap(path, ref("builtins.str")) for path in paths]
        return "a `pathlib.Path`", ctx.fix("to_str", changes, safety=SAFE)
    if _is_name_in_bytes(value):
        return "a name in `bytes`", ctx.fix("decode", edits.suffix(given, ".decode()"))
    if loads and live.is_a(value, io.BytesIO):
        return "a `BytesIO`", ctx.fix("its_bytes", edits.suffix(given, ".getvalue()"))
    if live.is_a(value, io.BufferedReader, io.BufferedWriter, io.BufferedRandom, io.TextIOWrapper):
        path = given.argument(0, "file") if given.is_call_of("builtins.open") else None
        return "an open file", ctx.fix("its_name", edits.replace(given, path.text if path else f"{given.operand}.name"))
    if loads and live.is_cntk(value, "Function"):
        return "a model that is already in memory", ctx.fix("as_it_is", edits.replace(access.call, given.text))
    if type(value) is list and len(value) == 1 and type(value[0]) is str and not obstacle(value[0]):
        return "a list of one path", ctx.fix("its_item", edits.suffix(given, "[0]"))
    return live.describe(value), None


def _is_name_in_bytes(value: object) -> bool:
    return type(value) is bytes and 0 < len(value) < MAX_PATH_BYTES and min(value) >= ord(" ")
