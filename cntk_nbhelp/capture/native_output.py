"""Pick CNTK's own lines out of what native code in this process prints to `stderr`."""

import contextlib
import re
from typing import Optional

from .stderr_tee import TAIL_BYTES, CapturedOutput, StderrTee, mirrored

# The diagnostics of CNTK and of the libraries in its wheel begin so. Another library's lines could hold anything.
_OWN_LINE = (
    r"(WARNING|Warning|ERROR|Error|INFO|NOTE|Note|OMP|attempt):|\[Note:\]|\[libprotobuf |Validat|Node '"
    r"|(CU[A-Z]+|cuDNN) failure|terminate called|  what\(\):|About to throw exception|Premature end of JPEG"
)
_ECHO = r"(?ms)^About to throw exception '(?:.*?'\r?$|.*)"


class NativeOutput:
    """CNTK's native output. It stays empty on a system where `stderr` cannot be copied without harm."""

    def __init__(self) -> None:
        self._tee: Optional[StderrTee] = None
        with contextlib.suppress(OSError):
            self._tee = StderrTee()

    def peek(self) -> str:
        """Return what CNTK has printed since the last `take`, or its start and its end if it is long."""
        return _text(self._tee.captured()) if self._tee else ""

    def take(self) -> str:
        """Return what `peek` does, and clear it."""
        text = self.peek()
        if self._tee:
            self._tee.clear()
        return text

    def mirror_to(self, descriptor: Optional[int]) -> None:
        if self._tee:
            self._tee.mirror_to(descriptor)

    def close(self) -> None:
        if self._tee:
            self._tee.close()


def last_output(mirror: bytes) -> str:
    """Return what CNTK said last, from the mirror file of a dead process."""
    end = mirrored(mirror)
    whole_lines = end.partition(b"\n")[2] if len(end) == TAIL_BYTES else end
    return _own_lines(whole_lines.decode("utf-8", "replace"))


def _text(output: CapturedOutput) -> str:
    parts = [output.start.rpartition(b"\n")[0], output.end.partition(b"\n")[2]] if output.end else [output.start]
    # CNTK repeats each exception here, even one that is caught, and the card already has it.
    texts = [_own_lines(re.sub(_ECHO, "", part.decode("utf-8", "replace"))) for part in parts if part]
    return "\n...\n".join(filter(None, texts))


def _own_lines(text: str) -> str:
    return "\n".join(line for line in text.splitlines() if re.match(_OWN_LINE, line))
