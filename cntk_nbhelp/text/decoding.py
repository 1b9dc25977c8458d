"""Turn the bytes of a log into text, in chunks: UTF-8, UTF-16 or UTF-32, with or without a BOM, or Windows-1252."""

import codecs
import itertools
import json
from typing import Any, Iterable, Iterator, Tuple

_SAMPLE_BYTES = 8192
_LEADING_ZEROS = bytes(4)  # This starts a log that was truncated while its program went on writing.
_FORMATS = (
    (b"\x1f\x8b", "gzip data; unpack it first"),
    (b"PK\x03\x04", "a zip archive or an Office document; save the text as a plain file"),
    (b"\x89PNG", "an image; copy the error as text"),
    (b"\xff\xd8\xff", "an image; copy the error as text"),
    (b"%PDF-", "a PDF document; copy the error as text"),
)
_CONTROL_BYTES = bytes([*range(1, 7), *range(14, 26), *range(28, 32)])  # No terminal output holds these.
_AS_WINDOWS_1252 = "cntk_nbhelp.windows-1252"


class NotText(ValueError):
    """The bytes are binary data. The message says so, without naming the file."""


def _as_windows_1252(error: Any) -> Tuple[str, int]:
    """Return the bytes that are not UTF-8 as Windows-1252, and where to go on decoding.

    The programs that share a log do not share an encoding.
    """
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_AS_WINDOWS_1252, _as_windows_1252)


def decode(data: bytes) -> str:
    """Return the text of a whole file, without its BOM and with its line ends as they are. Raises NotText."""
    return decode_part(b"".join(as_narrow_bytes([data])))


def decode_part(data: bytes) -> str:
    """Return the text of a piece of what `as_narrow_bytes` yields."""
    return data.decode("utf-8", _AS_WINDOWS_1252)


def as_narrow_bytes(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yield a file's chunks with no BOM and with ASCII as single bytes, ready for `decode_part`. Raises NotText."""
    chunks = iter(chunks)
    first = next(chunks, b"")
    if first.startswith(_LEADING_ZEROS) and first.strip(b"\0"):
        first = first.lstrip(b"\0")
    # This tells the forms of Unicode apart for any text. Statistical detectors give up on cut or coloured logs.
    encoding = json.detect_encoding(first)
    chunks = itertools.chain([first], chunks)
    # Without a BOM it goes by the first zero alone, which a binary file may have too. UTF-8 is searched undecoded.
    has_bom = encoding in ("utf-16", "utf-32")
    if has_bom or (not encoding.startswith("utf-8") and first.count(0) > len(first) / 4):
        chunks = (text.encode("utf-8") for text in codecs.iterdecode(chunks, encoding, "replace"))
    start = next(chunks, b"")
    problem = why_not_text(start)
    if problem:
        raise NotText(problem)
    yield start[len(codecs.BOM_UTF8) :] if start.startswith(codecs.BOM_UTF8) else start
    yield from chunks


def why_not_text(start: bytes) -> str:
    """Return what a file that starts so is instead of text, as a clause, or nothing if it may be text."""
    for signature, kind in _FORMATS:
        if start.startswith(signature):
            return f"it is not text but {kind}"
    sample = start[:_SAMPLE_BYTES]
    controls = len(sample) - len(sample.translate(None, _CONTROL_BYTES))
    # A few zeros are left in a log by a crash, or by PowerShell appending UTF-16 to it.
    if controls > max(2, len(sample) / 50) or sample.count(0) > len(sample) / 2 or (controls and b"\0" in sample):
        return "it is binary data, not text"
    return ""
