import codecs
import re
from typing import Optional

from cntk_nbhelp.facts.reader_edits import openings_for_writing, read_through
from cntk_nbhelp.facts.readers import Setting
from cntk_nbhelp.facts.strings import rewrite, text_of
from cntk_nbhelp.facts.wrong_path import path_span
from cntk_nbhelp.files.opening import read_bytes
from cntk_nbhelp.ruleapi import ErrorContext, Finding, FixDraft

from ._ctf import ctf_readers

# UTF-32's little-endian mark starts with UTF-16's.
_STARTS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (b"\x1f\x8b", "gzip"),
)
_CONVERTER = '''
def as_utf8(path):
    """Write a plain UTF-8 copy of a {kind} file, and return its path."""{imports}
    with {opening} as old, open(path + '.utf8', 'w', encoding='utf-8') as new:
        new.writelines(old)
    return path + '.utf8'
'''


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a file that is UTF-16, UTF-32 or compressed."""
    for reader in ctf_readers(ctx):
        file, encoding = reader.file, _encoding(read_bytes(reader.file.text, 4))
        if encoding:
            state = ctx.say("gzip" if encoding == "gzip" else "encoded", encoding=encoding.upper())
            return ctx.finding(at=file.code, fixes=[_fix(file, encoding, ctx)], file=path_span(file.text), state=state)
    return None


def _encoding(start: bytes) -> str:
    """Return the encoding, or `gzip`, that a file's first four bytes show, or nothing for plain text."""
    marked = next((name for mark, name in _STARTS if start.startswith(mark)), "")
    zeros = "".join("x" if byte else "0" for byte in start)  # With no mark, UTF-16 shows by its zero bytes.
    return marked or {"x0x0": "utf-16-le", "0x0x": "utf-16-be"}.get(zeros, "")


def _fix(file: Setting, encoding: str, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix that mends the code which wrote the file, or else reads a converted copy."""
    chosen = (call.argument(None, "encoding") for call in openings_for_writing(file.text, ctx))
    wide = [each for each in chosen if each and re.search("16|32", text_of(each, ctx) or "")]
    if wide:
        return ctx.fix("write", [rewrite(each, "utf-8", ctx) for each in wide], file=path_span(file.text))
    if file.code is None:
        return None
    if encoding == "gzip":
        definition = _CONVERTER.format(kind=encoding, imports="\n    import gzip", opening="gzip.open(path, 'rt')")
    else:
        definition = _CONVERTER.format(kind=encoding, imports="", opening=f"open(path, encoding={encoding!r})")
    return ctx.fix("copy", read_through("as_utf8", definition, [file.code]), file=path_span(file.text))
