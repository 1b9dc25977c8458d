"""Print to whatever standard output is: a terminal, a file, a pipe that closes early, a narrow code page."""

import json
import os
import re
import shutil
import sys
from typing import Any, Iterable, Optional, TextIO

from cntk_nbhelp.diagnosis import Diagnosis

_WIDEST = 100
# The last two ranges reverse the direction of text.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_PLAINER = {"…": "...", "×": "x", "→": "->", "—": "-", "–": "-", "‘": "'", "’": "'", "“": '"', "”": '"'}


def say(text: str, stream: Optional[TextIO] = None) -> None:
    """Print a line. Once the reader has gone, as `head` does, the rest is dropped and the exit code is kept."""
    stream = stream or sys.stdout
    try:
        stream.write(_encodable(text, stream.encoding or "utf-8") + "\n")
        stream.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def complain(message: str) -> None:
    say(f"cntk-nbhelp: {printable(message)}", sys.stderr)


def say_card(diagnosis: Diagnosis) -> None:
    from cntk_nbhelp.views.text import render_text

    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    say(render_text(diagnosis, colour=colour, width=width()))


def say_diff(lines: Iterable[str]) -> None:
    for line in lines:
        say("\t".join(map(printable, line.split("\t"))))


def say_json(diagnosis: Diagnosis, **extra: Any) -> None:
    say(json.dumps({**diagnosis.to_json(), **extra}))


def width() -> int:
    return max(40, min(_WIDEST, shutil.get_terminal_size((_WIDEST, 0)).columns))


def printable(text: str) -> str:
    """Return a name from outside, with nothing in it that a terminal would obey."""
    return _CONTROL.sub(lambda found: repr(found.group())[1:-1], text)


def _encodable(text: str, encoding: str) -> str:
    for character, plain in _PLAINER.items():
        if character in text and not character.encode(encoding, "ignore"):
            text = text.replace(character, plain)
    return text.encode(encoding, "backslashreplace").decode(encoding)
