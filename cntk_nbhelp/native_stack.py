"""Split off the C++ call stack that CNTK appends to its messages."""

import re
from itertools import groupby
from typing import Tuple

MARKER = "[CALL STACK]"

_ADDRESSES = re.compile(r"^\s*(?:\[0x[0-9a-f]+\]|[->] )|\+ 0x[0-9a-f]+\s*$")
_INTERPRETER = re.compile(r"_?Py[A-Z_]|__libc_start")


def split(message: str) -> Tuple[str, str]:
    """Return the message proper, and the stack's named frames down to where Python called in."""
    proper, _, stack = message.partition(MARKER)
    frames = []
    for line in stack.splitlines():
        frame = " ".join(_ADDRESSES.sub("", line).partition(" (")[0].split()).replace(":: ", "::")
        if _INTERPRETER.match(frame):
            break
        if frame:
            frames.append(frame)
    return proper.strip(), "\n".join(frame for frame, _ in groupby(frames))
