import re
from typing import Iterator, Optional

from cntk_nbhelp.facts.strings import text_of
from cntk_nbhelp.facts.surroundings import uses_cntk
from cntk_nbhelp.facts.wrong_path import path_span
from cntk_nbhelp.files.opening import read_bytes
from cntk_nbhelp.ruleapi import CellContext, Context, ErrorContext, Expr, Finding, TextEdit, edits, live, ref

_FROMFILE = "numpy.fromfile"
TRIGGER_NAMES = (_FROMFILE,)

_SAMPLE_BYTES = 4096
_BOM = b"\xef\xbb\xbf"
_NUMBERS = re.compile(rb"[-+0-9.eE,\s]*")
_BYTE_TYPES = ("numpy.int8", "numpy.uint8", "numpy.byte", "numpy.ubyte")
_BYTE_CODES = re.compile(r"u?int8|u?byte|[<>=|]?([uiSa]1|[bBc])")


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report `np.fromfile` that reads a file of decimal numbers as raw floats."""
    yield from filter(None, (_misread(call, ctx) for call in ctx.calls_run(_FROMFILE)))


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report `np.fromfile` that read decimal text as raw floats, and so gave the failing code the wrong count."""
    calls = ctx.failing.calls_behind(_FROMFILE) if ctx.failing and ctx.mentions("fromfile") and uses_cntk(ctx) else []
    return next(filter(None, (_misread(call, ctx) for call in calls)), None)


def _misread(call: Expr, ctx: Context) -> Optional[Finding]:
    file, dtype = call.argument(0, "file"), call.argument(1, "dtype")
    if file is None or call.argument(3, "sep") or (dtype and _is_one_byte(dtype)):
        return None
    path = text_of(file.origin.argument(0, "file") if file.origin.is_call_of("builtins.open", "io.open") else file, ctx)
    head = read_bytes(path, _SAMPLE_BYTES) if path else b""
    start = head.replace(_BOM, b"", 1)
    if not path or len(start.replace(b",", b" ").split()) < 2 or not _NUMBERS.fullmatch(start):
        return None
    separator = "," if b"," in start else " "
    # With commas `fromfile` reads only the first line, and after a byte order mark nothing.
    stops_early = (separator == "," and b"\n" in start.strip()) or head != start
    change = _loadtxt(call, head) if stops_early else edits.append_item(call, f"sep={separator!r}")
    return ctx.finding(at=call, fixes=[ctx.fix("separator", change)], file=path_span(path))


def _is_one_byte(dtype: Expr) -> bool:
    """Return whether it is a type of one byte, with which the characters themselves are read."""
    if live.type_name(dtype.value) == "dtype":
        return bool(dtype.value.itemsize == 1)
    return any(
        step.refers_to(*_BYTE_TYPES) or (type(step.value) is str and _BYTE_CODES.fullmatch(step.value))
        for step in dtype.upstream
    )


def _loadtxt(call: Expr, head: bytes) -> TextEdit:
    """Return the edit that reads the file with `np.loadtxt` in place of `np.fromfile`."""
    file, dtype, count = call.argument(0, "file"), call.argument(1, "dtype"), call.argument(2, "count")
    passed = [each.text for each in (file, dtype) if each]
    if b"," in head:
        passed.append("delimiter=','")
    if head.startswith(_BOM):
        passed.append("encoding='utf-8-sig'")
    first = f"[:{count.text}]" if count and count.value != -1 else ""
    return edits.replace(call, f"{ref('numpy')}.loadtxt({', '.join(passed)}).ravel(){first}")
