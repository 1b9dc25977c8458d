from typing import Optional

from cntk_nbhelp.facts.strings import quoted, text_of
from cntk_nbhelp.facts.surroundings import is_beside_cntk
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, edits, loops

_OPEN = ("builtins.open", "io.open", "gzip.open", "bz2.open")
_READ_BYTES = ("pickle.", "_pickle.", "struct.", "_struct.", "numpy.frombuffer", "numpy.load")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a file that is opened for bytes and used for text, or the reverse, which Python 2 did not tell apart."""
    failed = ctx.failing
    call = _opening(failed) if failed and is_beside_cntk(ctx) else None
    if failed is None or call is None:
        return None
    written = call.argument(1, "mode")
    mode = text_of(written, ctx) if written else "r"
    if mode is None:
        return None
    is_compressed = call.target.startswith(("gzip.", "bz2."))  # These open for bytes unless the mode has a `t`.
    has_bytes = "t" not in mode if is_compressed else "b" in mode
    takers = (failed.target, *(each.target for each in failed.statement.calls() if each.contains(failed)))
    wants_bytes = "not bytes" in ctx.message and failed.spelling == "write"
    wants_bytes = wants_bytes or any(each.startswith(_READ_BYTES) and each != "numpy.loadtxt" for each in takers)
    if wants_bytes == has_bytes or (type(ctx.exception) is UnicodeDecodeError and not wants_bytes):
        return None
    wanted = mode.replace("t", "").replace("b", "")
    if wants_bytes:
        wanted += "b"
    elif is_compressed:
        wanted += "t"
    change = edits.replace(written, quoted(wanted, written)) if written else edits.append_item(call, f"mode={wanted!r}")
    return ctx.finding("bytes" if wants_bytes else "", at=call, fixes=[ctx.fix("mode", change, mode=wanted)])


def _opening(code: Expr) -> Optional[Expr]:
    """Return the call that opened the file which the code uses, or whose lines it is given by a loop."""
    looped = filter(None, (loops.looped_over(step) for step in code.upstream if step.is_name))
    return next((call for each in (code, *looped) for call in each.calls_behind(*_OPEN)), None)
