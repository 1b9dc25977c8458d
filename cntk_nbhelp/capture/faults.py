"""Contain our own faults, so that one costs the card, or a part of it, and never the user's traceback."""

import contextlib
import sys
import traceback
from typing import Iterator

NOTICE = "cntk_nbhelp failed while looking at this cell; `%cntk_explain --fault` shows where."


class Faults:
    def __init__(self) -> None:
        self.last = ""  # This is text, so that no frame is kept alive.
        self._announced = False

    @contextlib.contextmanager
    def guard(self) -> Iterator[None]:
        """Catch and note any exception but an interrupt. This is the one place that catches everything."""
        try:
            yield
        except Exception as fault:
            if type(fault).__name__ != "OutOfTime":
                self.last = "".join(traceback.format_exception(type(fault), fault, fault.__traceback__, chain=False))
                if not self._announced:
                    print(NOTICE, file=sys.stderr)
                self._announced = True

    def new_cell(self) -> None:
        self._announced = False
