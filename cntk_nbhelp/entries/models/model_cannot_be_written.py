import os
from typing import Optional

from cntk_nbhelp.facts.wrong_path import path_span
from cntk_nbhelp.ruleapi import ErrorContext, Finding, code

from ._access import SAVES, SESSION, access_of

MAX_NAME_BYTES = 255


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report why a model cannot be saved at its path."""
    access = access_of(ctx, *SAVES, SESSION)
    reason = _reason(access.path, ctx) if access and type(access.value) is str else ""
    if access is None or not reason:
        return None
    name = os.path.basename(access.path)[-60:] or "model.dnn"
    fix = ctx.fix("own_folder", function=access.call.function, path=repr(f"~/{name}"))
    variant = "" if access.path else "no_name"
    return ctx.finding(
        variant, at=access.written, fixes=[fix], file=access.span, reason=reason, owner=access.owner_label
    )


def _reason(path: str, ctx: ErrorContext) -> str:
    """Return words for what keeps a file from being written at the path, or nothing if that is not known."""
    if not path:
        return ctx.say("empty")
    existing = os.path.abspath(path)
    while not os.path.exists(existing) and existing != os.path.dirname(existing):
        existing = os.path.dirname(existing)
    if existing != os.path.abspath(path) and not os.path.isdir(existing):
        return ctx.say("file_as_folder", path=path_span(os.path.relpath(existing)))
    if not os.access(existing, os.W_OK):
        return ctx.say("locked_folder" if os.path.isdir(existing) else "locked_file", path=path_span(existing))
    name = os.path.basename(path)
    return ctx.say("too_long", name=code(name, 30)) if len(os.fsencode(name)) > MAX_NAME_BYTES else ""
