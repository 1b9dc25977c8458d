"""Explain a log of any length, in constant memory."""

import itertools
from typing import Iterable, List, NamedTuple, Optional

from cntk_nbhelp.catalog import Catalog
from cntk_nbhelp.failure import Platform

from .decoding import decode_part
from .findings import ErrorGroups, LoggedError
from .matching import may_be_message
from .platforms import read_platform, with_fallback
from .scan import scan
from .sieve import BLOCK_BYTES, LogPrefilter

MAX_BYTES_PARSED_WHOLE = 2**16

_SAMPLE_LINES = 300  # A banner with the version is among the first things that a program prints.


class LogReading(NamedTuple):
    findings: List[LoggedError]  # The best comes first.
    passed_over: int = 0  # This many lines look like errors, beyond the many that were examined.


class LogReader:
    """This reads one or more logs of the same run, such as the outputs of a notebook's cells."""

    def __init__(self, catalog: Catalog, platform: Optional[Platform] = None) -> None:
        self._catalog = catalog
        self._platform = platform or Platform()
        self._groups = ErrorGroups()
        self._passed_over = 0

    def read(self, chunks: Iterable[bytes], cell: Optional[int] = None) -> None:
        """Read a log from the chunks that `decoding.as_narrow_bytes` gives."""
        chunks, start = iter(chunks), b""
        for chunk in chunks:
            start += chunk
            if len(start) > MAX_BYTES_PARSED_WHOLE:
                self._read_long(itertools.chain([start], chunks), cell)
                return
        text = decode_part(start)
        for occurrence in scan(text, self._catalog):
            self._groups.add(occurrence, cell)
        self._platform = with_fallback(self._platform, read_platform(text))

    def read_text(self, text: str, cell: Optional[int] = None) -> None:
        starts = range(0, len(text), BLOCK_BYTES)
        self.read((text[start : start + BLOCK_BYTES].encode("utf-8", "replace") for start in starts), cell)

    def result(self) -> LogReading:
        return LogReading(self._groups.findings(self._platform), self._passed_over)

    def _read_long(self, chunks: Iterable[bytes], cell: Optional[int]) -> None:
        sieve = LogPrefilter(lambda line: may_be_message(line, self._catalog))
        counted = []
        for passage in sieve.passages(chunks):
            occurrences = scan(passage.text, self._catalog, passage.first_line, passage.shapes)
            for line in passage.shapes.keys() - {occurrence.line for occurrence in occurrences}:
                sieve.look_again(passage.shapes[line])
            for occurrence in occurrences:
                distinct = self._groups.add(occurrence, cell)
                counted.append((distinct, occurrence.header, passage.shapes.get(occurrence.line)))
        for distinct, header, shape in counted:
            if shape:
                distinct.counts[header] += sieve.counts.pop(shape, 1) - 1
        sample = decode_part(b"\n".join(sieve.sample[:_SAMPLE_LINES]))
        self._platform = with_fallback(self._platform, read_platform(sample))
        self._passed_over += sieve.passed_over
