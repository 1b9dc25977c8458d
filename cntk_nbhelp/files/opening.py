"""Read a user's file safely. Only regular files are opened, as a pipe or a device could block, or lose data."""

import os
import stat
from typing import List, NamedTuple, Optional

from cntk_nbhelp.diagnosis import Excerpt

MAX_BYTES = 1 << 20
MAX_COUNTED_BYTES = 32 << 20
MAX_EXCERPT_CHARACTERS = 120

MISSING = "does not exist"
FOLDER = "is a folder"
EMPTY = "is empty"

_BOM = "\ufeff"
# A control character in a file must not act on a terminal or break a line.
_VISIBLE = dict.fromkeys([*range(9), *range(10, 32), *range(127, 160), 0x2028, 0x2029], "\ufffd")


class FileLine(NamedTuple):
    path: str
    number: int  # Lines count from 1. This is 0 if the line lies too far into the file to count.
    text: str  # The line end is left off.

    @property
    def where(self) -> str:
        """Return the line's place in words, such as `line 3`."""
        return f"line {self.number:,}" if self.number else "a later line"

    def excerpt(self, label: str = "", start: int = 0, end: Optional[int] = None) -> Excerpt:
        """Return the line, or the part of a long one around `start`, underlined from there to `end`."""
        first = 0 if start < MAX_EXCERPT_CHARACTERS // 2 else start - MAX_EXCERPT_CHARACTERS // 3
        lead, last = "…" if first else "", first + MAX_EXCERPT_CHARACTERS
        text = lead + self.text[first:last].translate(_VISIBLE) + ("…" if len(self.text) > last else "")
        shift = len(lead) - first
        end = len(self.text) if end is None else end
        return Excerpt(self.path, self.number, text, start + shift, min(end + shift, len(text)), label)


class Head(NamedTuple):
    """The lines at the start of a text file."""

    lines: List[FileLine]
    is_whole: bool  # This says whether they are all of the file's lines.


def obstacle(path: str) -> str:
    """Return why nothing can be read from a path, such as MISSING, or nothing for a readable file.

    The reason is worded to follow the path's name.
    """
    try:
        status = os.stat(path)
    except PermissionError:
        return "is in a folder that you may not read"
    except (OSError, ValueError):
        return MISSING
    if not stat.S_ISREG(status.st_mode):
        return FOLDER if stat.S_ISDIR(status.st_mode) else "is a pipe or a device, not a regular file"
    if not os.access(path, os.R_OK):
        return "cannot be read with your permissions"
    return "" if status.st_size else EMPTY


def size_of(path: str) -> int:
    """Return the size in bytes, or 0 for anything but a readable regular file."""
    return 0 if obstacle(path) else os.path.getsize(path)


def read_bytes(path: str, count: int = MAX_BYTES, offset: int = 0) -> bytes:
    """Return at most `count` bytes from `offset`; none if there is an `obstacle`."""
    if obstacle(path):
        return b""
    try:
        # O_NONBLOCK guards against a pipe that has taken the file's place since it was looked at.
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | getattr(os, "O_NONBLOCK", 0))) as file:
            file.seek(offset)
            return file.read(count) or b""
    except OSError:
        return b""


def head_of(path: str) -> Head:
    """Return the whole lines in the first MAX_BYTES of a text file, split as CNTK splits them: at line feeds alone."""
    data = read_bytes(path)
    is_whole = len(data) == size_of(path)
    *texts, rest = _decoded(data).lstrip(_BOM).split("\n")
    if rest and is_whole:
        texts.append(rest)
    return Head([FileLine(path, number, text.rstrip("\r")) for number, text in enumerate(texts, 1)], is_whole)


def line_at(path: str, offset: int) -> Optional[FileLine]:
    """Return the line that holds a byte, or None if there is no such byte or the line is longer than MAX_BYTES."""
    size, first = size_of(path), max(offset - MAX_BYTES, 0)
    if not 0 <= offset < size:
        return None
    _, starts, before = read_bytes(path, offset - first, first).rpartition(b"\n")
    after, ends, _ = read_bytes(path, MAX_BYTES, offset).partition(b"\n")
    if (first and not starts) or (not ends and offset + len(after) < size):
        return None
    return FileLine(path, _line_number(path, offset), _decoded(before + after).lstrip(_BOM).rstrip("\r"))


def _line_number(path: str, offset: int) -> int:
    if offset > MAX_COUNTED_BYTES:
        return 0
    blocks = (read_bytes(path, min(MAX_BYTES, offset - start), start) for start in range(0, offset, MAX_BYTES))
    return 1 + sum(block.count(b"\n") for block in blocks)


def _decoded(data: bytes) -> str:
    return data.decode("utf-8", "replace")
