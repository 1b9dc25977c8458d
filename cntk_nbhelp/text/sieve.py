"""Pick the few passages of a long log that are worth parsing, at close to the speed of reading it.

A log says the same things over and over with other numbers. So each block is reduced to line shapes (lines without
their numbers) and these are counted, all inside a few calls to C. Only the first line of a shape is looked at. When a
log has too many shapes for that, only lines with a cue word such as `error:` are counted and looked at from then on.
"""

import collections
import re
from typing import Callable, Counter, Dict, Iterable, Iterator, List, NamedTuple, Sequence, Tuple

from .decoding import decode_part
from .shapes import count_shapes, shape_of

BLOCK_BYTES = 2**17  # This is small enough to stay in the processor's cache between passes.

_BYTES_BEFORE, _BYTES_AFTER = 8000, 4000  # These hold the traceback above a message, and the call stack below.
_MAX_NEW_BYTES = 2**18  # After this much in lines of new shapes, cue words take over.
_MAX_LINE_BYTES = 2000
_FIRST_LOOKS = 100  # Each block earns more, so the work stays in proportion to the log.
_LOOKS_PER_BLOCK = 0.25
_MAX_SECOND_LOOKS = 2
_CUES = (b"error:", b"exception", b"fail", b"warning:")
_CUE = re.compile(rb"error ?(?:\w{1,3}\d+)?:(?! *[-\d.e%]+ *(?:$|[,;\r]))|exception|warning:|\[call stack\]")


class Passage(NamedTuple):
    first_line: int
    text: str
    shapes: Dict[int, bytes]  # This has the shape of each line to look at, by its number.


class _CandidateLine(NamedTuple):
    """This is a line that may be part of an error, and so is worth parsing."""

    start: int  # This is an offset in its block.
    end: int
    shape: bytes


class LogPrefilter:
    """This picks passages from a log. `counts`, `sample` and `passed_over` are complete once all have been taken."""

    def __init__(self, may_be_message: Callable[[str], bool]) -> None:
        """Start an empty count. `may_be_message` is asked about lines that have no cue word."""
        self._may_be_message = may_be_message
        self._second_looks: Counter[bytes] = collections.Counter()
        self._new_bytes_left = _MAX_NEW_BYTES
        self._looks_left = float(_FIRST_LOOKS)
        self.counts: Counter[bytes] = collections.Counter()
        self.sample: List[bytes] = []  # This has a line of each shape.
        self.passed_over = 0  # This counts lines with a cue word that were neither looked at nor like one that was.

    def passages(self, chunks: Iterable[bytes]) -> Iterator[Passage]:
        line, before = 1, b""
        for block, after in _with_next(_blocks(chunks)):
            is_last = not after  # What ended a run is at the end, so that is always read closely.
            self._looks_left += _FIRST_LOOKS if is_last else _LOOKS_PER_BLOCK
            if self._new_bytes_left > 0 or is_last:
                candidates, line_count = self._new_shapes(block)
            else:
                candidates, line_count = self._cue_lines(block)
            if candidates:
                yield from _passages(before, block, after[:_BYTES_AFTER], line, candidates)
            line += line_count
            before = (before + block[-_BYTES_BEFORE:])[-_BYTES_BEFORE:]

    def look_again(self, shape: bytes) -> None:
        """Forget a line that was no error of CNTK's, since the same words under another traceback may be."""
        if self._second_looks[shape] < _MAX_SECOND_LOOKS and self._looks_left > _FIRST_LOOKS / 2:
            self._second_looks[shape] += 1
            del self.counts[shape]

    def _new_shapes(self, block: bytes) -> Tuple[List[_CandidateLine], int]:
        """Return the notable lines whose shapes are new, and how many lines the block has."""
        counts = count_shapes(block)
        new = {shape for shape in counts if shape not in self.counts}
        self.counts.update(counts)
        line_count = sum(counts.values()) - 1
        if not new:
            return [], line_count
        candidates, start = [], 0
        for line, shape in zip(block.split(b"\n"), shape_of(block).split(b"\n")):
            if shape in new:
                new.remove(shape)
                self._new_bytes_left -= len(line) + 50
                self.sample.append(line[:_MAX_LINE_BYTES])
                if len(line) > _MAX_LINE_BYTES:
                    candidates += self._unseen(_cue_candidates(block, start, start + len(line)))
                elif self._is_notable(line):
                    candidates.append(_CandidateLine(start, start + len(line), shape))
            start += len(line) + 1
        return self._affordable(candidates), line_count

    def _is_notable(self, line: bytes) -> bool:
        return bool(_CUE.search(line.lower())) or self._may_be_message(decode_part(line))

    def _cue_lines(self, block: bytes) -> Tuple[List[_CandidateLine], int]:
        """Return the lines with a cue word whose shapes are new, and how many lines the block has."""
        line_count = len(block) - len(block.replace(b"\n", b""))  # This is twice as fast as `count`.
        return self._affordable(self._unseen(_cue_candidates(block, 0, len(block)))), line_count

    def _unseen(self, candidates: Iterable[_CandidateLine]) -> List[_CandidateLine]:
        """Count the candidates, and return the first of each new shape."""
        unseen = []
        for candidate in candidates:
            if candidate.shape not in self.counts:
                unseen.append(candidate)
            self.counts[candidate.shape] += 1
        return unseen

    def _affordable(self, candidates: List[_CandidateLine]) -> List[_CandidateLine]:
        """Return as many candidates as there are looks left for: the first, which may be the cause, and the last."""
        allowed = int(self._looks_left)
        if len(candidates) > allowed:
            dropped = slice(allowed // 2, len(candidates) - (allowed + 1) // 2)
            self.passed_over += sum(self.counts.pop(candidate.shape) for candidate in candidates[dropped])
            del candidates[dropped]
        self._looks_left -= len(candidates)
        return candidates


def _cue_candidates(block: bytes, start: int, end: int) -> List[_CandidateLine]:
    """Return the lines that hold a cue word; of an overlong line, the words after each cue."""
    lower = block[start:end].lower()
    spans = set()
    for cue in _CUES:
        at = lower.find(cue) if lower.rfind(cue) >= 0 else -1  # Most blocks have none, which `rfind` sees sooner.
        while at >= 0:
            first = lower.rfind(b"\n", max(0, at - _MAX_LINE_BYTES), at) + 1
            last = lower.find(b"\n", at, at + _MAX_LINE_BYTES)
            if last < 0 or at - first > _MAX_LINE_BYTES:
                first, last = at, at + len(lower[at : at + 60].partition(b"\n")[0])
            spans.add((start + first, start + last))
            at = lower.find(cue, last)
    return [_CandidateLine(first, last, shape_of(block[first:last] + b"\r")) for first, last in sorted(spans)]


def _passages(
    before: bytes, block: bytes, after: bytes, line: int, candidates: Sequence[_CandidateLine]
) -> Iterator[Passage]:
    """Yield the candidates with the text around them. `line` is the number of the block's first line."""
    data, shift = before + block + after, len(before)
    groups: List[List[_CandidateLine]] = []
    for candidate in candidates:
        if not groups or candidate.start - groups[-1][-1].end > _BYTES_BEFORE + _BYTES_AFTER:
            groups.append([])
        groups[-1].append(candidate)
    line -= before.count(b"\n")
    for group in groups:
        start = max(0, shift + group[0].start - _BYTES_BEFORE)
        shapes = {line + data.count(b"\n", 0, shift + candidate.start): candidate.shape for candidate in group}
        text = decode_part(data[start : shift + group[-1].end + _BYTES_AFTER])
        yield Passage(line + data.count(b"\n", 0, start), text, shapes)


def _blocks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the same bytes, cut after a line, or else after a word."""
    rest, has_line_feeds = b"", False
    for chunk in chunks:
        has_line_feeds = has_line_feeds or b"\n" in chunk
        if not has_line_feeds:
            chunk = chunk.replace(b"\r", b"\n")  # Old Macs end their lines so.
        end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r") + 1 or chunk.rfind(b" ") + 1 or len(chunk)
        yield b"".join((rest, memoryview(chunk)[:end]))
        rest = chunk[end:]
    yield rest + b"\n"


def _with_next(blocks: Iterable[bytes]) -> Iterator[Tuple[bytes, bytes]]:
    """Yield each block with the next. The last is only a scrap, so it is joined to the one before."""
    pending: List[bytes] = []
    for block in filter(None, blocks):
        pending.append(block)
        if len(pending) > 2:
            yield pending.pop(0), pending[0]
    yield b"".join(pending), b""
