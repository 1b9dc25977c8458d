"""Fit the text view to a stream."""

import os
import shutil
from typing import IO

from cntk_nbhelp.diagnosis import Diagnosis

from .text import render_text

MAX_COLUMNS = 100


def render_for(stream: IO[str], diagnosis: Diagnosis) -> str:
    """Return the card as text, coloured and as wide as the window only if the stream is a terminal."""
    if not stream.isatty():
        return render_text(diagnosis, width=MAX_COLUMNS)
    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return render_text(diagnosis, colour, min(shutil.get_terminal_size().columns, MAX_COLUMNS))
