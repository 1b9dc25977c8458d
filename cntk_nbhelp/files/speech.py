"""Read HTK's files: the scp list of utterances, the MLF of labels, the state list, and a feature file's header."""

import os
import re
import struct
from typing import List, NamedTuple, Optional

from .opening import FileLine, head_of, read_bytes, size_of

HEADER_BYTES = 12
MLF_HEADER = "#!MLF!#"
TIME_PER_FRAME = 100_000  # An MLF counts in units of 100 ns, and CNTK takes a frame to last 10 ms.

_COMPRESSED = 0o2000
_RANGE = re.compile(r"\[\s*([0-9]{1,12}),\s*([0-9]{1,12})\]")
_TIME = re.compile(r"[0-9]{1,18}(\.[0-9]*)?")


class ScpEntry(NamedTuple):
    """A line `name=path[first,last]`. What the line lacks is empty or None."""

    line: FileLine
    name: str
    path: str  # A leading `...` is replaced by the scp's folder.
    first: Optional[int]
    last: Optional[int]

    @property
    def key(self) -> str:
        return utterance_key(self.name)

    @property
    def frames(self) -> Optional[int]:
        return None if self.first is None or self.last is None else self.last - self.first + 1


class Segment(NamedTuple):
    """A line `start end label` of an MLF, in frames. `start` and `end` are None if the line has no times."""

    line: FileLine
    start: Optional[int]
    end: Optional[int]
    label: str


class Utterance(NamedTuple):
    line: FileLine  # This is the line with its name.
    key: str
    segments: List[Segment]
    is_closed: bool = False  # A line with a lone full stop closes it.

    @property
    def frames(self) -> Optional[int]:
        return self.segments[-1].end if self.segments else None


class HtkHeader(NamedTuple):
    frames: int
    frame_bytes: int
    kind: int
    file_bytes: int

    @property
    def dimension(self) -> int:
        """Return the number of values in a frame."""
        return self.frame_bytes // (2 if self.kind & _COMPRESSED else 4)

    @property
    def promised_bytes(self) -> int:
        return HEADER_BYTES + self.frames * self.frame_bytes


def utterance_key(name: str) -> str:
    """Return what CNTK joins features and labels by.

    That is the name and its folder, less the last extension and a leading `*/`.
    """
    name = name.strip('"')
    return re.sub(r"\.[^./\\]*$", "", name[2:] if name.startswith("*/") else name)


def scp_entries(path: str) -> List[ScpEntry]:
    """Return the entries in the head of the file, blank lines included."""
    return [_scp_entry(line) for line in head_of(path).lines]


def _scp_entry(line: FileLine) -> ScpEntry:
    name, equals, rest = line.text.partition("=")
    name, rest = (name, rest) if equals else ("", name)
    words = rest.partition("[")[0].split()
    if not equals and len(words) == 2 and size_of(words[1]):  # Kaldi writes `name path`.
        name, rest = rest.split(None, 1)
    path, bracket, bounds = rest.partition("[")
    found = _RANGE.fullmatch(bracket + bounds)
    if path.startswith("..."):
        path = (os.path.dirname(line.path) or ".") + path[3:]
    if found is None:
        return ScpEntry(line, name, path, None, None)
    return ScpEntry(line, name, path, int(found.group(1)), int(found.group(2)))


def mlf_utterances(path: str) -> List[Utterance]:
    """Return the utterances in the head of the file."""
    head = head_of(path)
    utterances: List[Utterance] = []
    for line in head.lines:
        text = line.text.strip()
        is_open = bool(utterances) and not utterances[-1].is_closed
        if text in ("", MLF_HEADER):
            continue
        if text == "." and utterances:
            utterances[-1] = utterances[-1]._replace(is_closed=True)
        elif is_open and not text.startswith('"'):
            utterances[-1].segments.append(_segment(line))
        else:
            utterances.append(Utterance(line, utterance_key(text), []))
    is_cut = utterances and not head.is_whole and not utterances[-1].is_closed
    return utterances[:-1] if is_cut else utterances


def _segment(line: FileLine) -> Segment:
    words = line.text.split()
    if len(words) < 3 or not all(map(_TIME.fullmatch, words[:2])):
        return Segment(line, None, None, words[0])
    start, end = map(float, words[:2])
    unit = TIME_PER_FRAME if end - start >= TIME_PER_FRAME - 1 else 1  # CNTK also accepts frame numbers.
    return Segment(line, int(start / unit + 0.5), int(end / unit + 0.5), words[2])


def state_list(path: str) -> Optional[List[str]]:
    """Return the symbols, whose places are their class ids, or None unless all of the file can be read."""
    head = head_of(path)
    return [line.text for line in head.lines if line.text] if head.is_whole and head.lines else None


def htk_header(path: str) -> Optional[HtkHeader]:
    """Return the header, or None if the file is too short to have one.

    Like CNTK, it takes the byte order in which the period is smaller.
    """
    data = read_bytes(path, HEADER_BYTES)
    if len(data) < HEADER_BYTES:
        return None
    readings = (struct.unpack(order + "IIHH", data) for order in "><")
    frames, _, frame_bytes, kind = min(readings, key=lambda reading: reading[1])
    return HtkHeader(frames, frame_bytes, kind, size_of(path))
