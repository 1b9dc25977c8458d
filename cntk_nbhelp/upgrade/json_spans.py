"""Change a notebook's sources inside its JSON text, so that every other character stays as it was saved."""

import json
import re
from typing import Iterator, List, NamedTuple, Sequence

_SEPARATORS = re.compile(r"[\s,:]*")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_DECODER = json.JSONDecoder()


class _Span(NamedTuple):
    start: int
    end: int


def with_sources(text: str, old: Sequence[str], new: Sequence[str]) -> str:
    """Return the JSON text with the new sources in it. `old` and `new` hold one for every cell, of any kind."""
    pieces, copied = [], 0
    for cell, before, after in zip(_cells(text), old, new):
        if before != after:
            span = (_member(text, cell.start, "source") or _member(text, cell.start, "input"))[0]
            pieces += [text[copied : span.start], _written_like(text[span.start : span.end], after)]
            copied = span.end
    return "".join(pieces) + text[copied:]


def _cells(text: str) -> Iterator[_Span]:
    start = text.index("{")
    sheets = [sheet.start for span in _member(text, start, "worksheets") for sheet in _parts(text, span.start)]
    for sheet in sheets or [start]:
        for cells in _member(text, sheet, "cells"):
            yield from _parts(text, cells.start)


def _parts(text: str, start: int) -> Iterator[_Span]:
    """Yield the items of the array, or the keys and values of the object, that opens at `start`."""
    end = start + 1
    while True:
        gap = _SEPARATORS.match(text, end)
        start = gap.end() if gap else end
        if text[start] in "]}":
            return
        end = _DECODER.raw_decode(text, start)[1]
        yield _Span(start, end)


def _member(text: str, start: int, key: str) -> List[_Span]:
    """Return a list of the one value for a key, or an empty one. Of a repeated key the last counts, as in `json`."""
    parts = list(_parts(text, start))
    return [value for name, value in zip(parts[::2], parts[1::2]) if json.loads(text[slice(*name)]) == key][-1:]


def _written_like(old: str, source: str) -> str:
    """Return the source as JSON like `old`: one string or a list of lines, with the same spacing and escapes."""
    ascii_only = all(ord(character) < 128 for character in old)
    if not old.startswith("["):
        return json.dumps(source, ensure_ascii=ascii_only)
    spans = list(_parts(old, 0))
    as_saved = {json.loads(old[slice(*span)]): old[slice(*span)] for span in spans}
    opening, closing = old[: spans[0].start], old[spans[-1].end :]
    separator = old[spans[0].end : spans[1].start] if len(spans) > 1 else "," + opening[1:]
    lines = [as_saved.get(line) or json.dumps(line, ensure_ascii=ascii_only) for line in _LINE.findall(source)]
    return opening + separator.join(lines) + closing
