"""Tell the user what a long command is doing."""

import contextlib
import shutil
import time
from typing import Iterator, TextIO


class SetupProgress:
    """This prints one line for each step. On a terminal, the installer's latest line shows beneath it."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.on_terminal = stream.isatty()

    def say(self, text: str) -> None:
        self.detail("")
        print(text, file=self._stream, flush=True)

    def detail(self, line: str) -> None:
        if self.on_terminal:
            width = shutil.get_terminal_size().columns - 1
            print(f"  {line.strip()}"[:width].ljust(width), end="\r", file=self._stream, flush=True)

    @contextlib.contextmanager
    def step(self, title: str) -> Iterator[None]:
        self.say(f"{title} ...")
        start = time.monotonic()
        try:
            yield
        finally:
            self.detail("")
        self.say(f"  done in {time.monotonic() - start:.0f} s")
