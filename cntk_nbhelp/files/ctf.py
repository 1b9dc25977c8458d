"""Parse and check CNTK's text format (CTF).

A row is `[sequence id] |field values |field values`, with dense values or `index:value` pairs.
"""

import re
from itertools import groupby
from typing import Callable, Dict, Iterable, Iterator, List, NamedTuple, Optional, Sequence, Set

from .opening import FileLine

# These are the kinds of `Flaw`.
BLANK = "blank"  # The row has no field.
STRAY_TEXT = "stray text"  # Text other than a sequence id stands outside the named fields.
REPEATED_FIELD = "repeated field"
NOT_A_NUMBER = "not a number"
TOO_MANY_VALUES = "too many values"
INDEX_TOO_LARGE = "index too large"
SPARSE_AS_DENSE = "sparse as dense"
DENSE_AS_SPARSE = "dense as sparse"
MISSING_FIELD = "missing field"

_FIELD = re.compile(r"\|([^\s|]*)([^|]*)")
_VALUE = re.compile(r"\S+")
_ID = re.compile(r"[ \t]*([0-9]*)[ \t]*")
_NUMBER = r"[-+]?[0-9]+(?:\.|(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)"  # CNTK reads neither `.5` nor `1.e3`.
_DENSE = re.compile(_NUMBER)
_SPARSE = re.compile(rf"([0-9]{{1,20}}):{_NUMBER}")
_PLAIN_DENSE = re.compile(rf"(?:[ \t]+{_NUMBER})*[ \t]*")


class Column(NamedTuple):
    """The name, size and form that a StreamDef expects of a field."""

    field: str
    size: int
    is_sparse: bool = False


class Field(NamedTuple):
    """One `|name values` part of a row."""

    name: str
    text: str  # This is all that follows the name.
    start: int  # This is the position of its bar in the line.
    end: int

    @property
    def values(self) -> List[str]:
        return self.text.split()

    @property
    def width(self) -> int:
        """Return the smallest `shape` that holds the field's values."""
        if ":" not in self.text:
            return len(self.values)
        return max((int(pair.group(1)) + 1 for pair in map(_SPARSE.fullmatch, self.values) if pair), default=0)


class Flaw(NamedTuple):
    """Something in a row that CNTK refuses, with its span in the line."""

    kind: str
    line: FileLine
    start: int = 0
    end: Optional[int] = None
    column: Optional[Column] = None

    @property
    def text(self) -> str:
        return self.line.text[self.start : self.end]


def fields_of(line: FileLine) -> List[Field]:
    """Return the line's fields, without its comments, which are written `|# text`."""
    return [
        Field(found.group(1), found.group(2), found.start(), found.start() + len(found.group().rstrip()))
        for found in _FIELD.finditer(line.text)
        if not found.group(1).startswith("#")
    ]


def fields_by_name(lines: Iterable[FileLine]) -> Dict[str, List[Field]]:
    named: Dict[str, List[Field]] = {}
    for line in lines:
        for field in fields_of(line):
            named.setdefault(field.name, []).append(field)
    return named


def first_flaw(
    lines: Sequence[FileLine],
    columns: Sequence[Column],
    is_whole: bool = True,
    check_deadline: Callable[[], None] = lambda: None,
) -> Optional[Flaw]:
    """Return the first thing in these consecutive lines that CNTK refuses.

    A short row is no flaw, as CNTK pads it. Unless `is_whole`, the last sequence may go on past these lines.
    """
    wanted = {column.field: column for column in columns}
    sequences = _sequences(lines)
    for place, sequence in enumerate(sequences):
        seen: Set[str] = set()
        for line in sequence:
            check_deadline()
            fields = fields_of(line)
            flaw = _row_flaw(line, fields, wanted)
            if flaw:
                return flaw
            seen.update(field.name for field in fields)
        absent = next((column for column in columns if column.field not in seen), None)
        may_go_on = not is_whole and place == len(sequences) - 1
        if absent and not may_go_on:
            return Flaw(MISSING_FIELD, sequence[0], column=absent)
    return None


def flaw_in_row(line: FileLine, columns: Sequence[Column]) -> Optional[Flaw]:
    """Return the first thing that CNTK refuses in one line from the middle of a file."""
    if _sequence_id(line):
        return first_flaw([line], columns, is_whole=False)
    return _row_flaw(line, fields_of(line), {column.field: column for column in columns}) or first_flaw([line], columns)


def _sequence_id(line: FileLine) -> str:
    found = _ID.match(line.text)
    return found.group(1) if found else ""


def _sequences(lines: Sequence[FileLine]) -> List[List[FileLine]]:
    """Return the rows grouped into sequences.

    If the first row has no id, each row is a sequence. Otherwise one with no id goes on with the one before.
    """
    first = next((place for place, line in enumerate(lines) if line.text.strip() or line.number != place + 1), None)
    rows = [] if first is None else lines[first:]  # Blank lines are allowed at the very start.
    if not rows or not _sequence_id(rows[0]):
        return [[line] for line in rows]
    ids = [""]
    for line in rows:
        ids.append(_sequence_id(line) or ids[-1])
    return [[line for _, line in group] for _, group in groupby(zip(ids[1:], rows), key=lambda pair: pair[0])]


def _row_flaw(line: FileLine, fields: Sequence[Field], wanted: Dict[str, Column]) -> Optional[Flaw]:
    lead = line.text.partition("|")[0]
    if not _ID.fullmatch(lead) or (lead.strip() and lead == line.text):
        return Flaw(STRAY_TEXT, line, 0, len(lead.rstrip()))
    if not fields:
        return Flaw(BLANK, line)
    seen = set()
    for field in fields:
        if not field.name:
            return Flaw(STRAY_TEXT, line, field.start, field.start + 2)
        column = wanted.get(field.name)
        if column and field.name in seen:
            return Flaw(REPEATED_FIELD, line, field.start, field.end, column)
        seen.add(field.name)
        if column is None:
            continue
        find_flaws = _sparse_flaws if column.is_sparse else _dense_flaws
        flaw = next(find_flaws(line, field, column), None)
        if flaw:
            return flaw
    return None


def _value_flaws(line: FileLine, field: Field, column: Column, kind_of: Callable[[str], str]) -> Iterator[Flaw]:
    """Yield a flaw for each value of the field to which `kind_of` gives a kind."""
    offset = field.start + 1 + len(field.name)
    for value in _VALUE.finditer(field.text):
        kind = kind_of(value.group())
        if kind:
            yield Flaw(kind, line, offset + value.start(), offset + value.end(), column)


def _dense_flaws(line: FileLine, field: Field, column: Column) -> Iterator[Flaw]:
    def kind_of(value: str) -> str:
        if _DENSE.fullmatch(value):
            return ""
        return SPARSE_AS_DENSE if _SPARSE.fullmatch(value) else NOT_A_NUMBER

    if not _PLAIN_DENSE.fullmatch(field.text):
        yield from _value_flaws(line, field, column, kind_of)
    if len(field.values) > column.size:
        yield Flaw(TOO_MANY_VALUES, line, field.start, field.end, column)


def _sparse_flaws(line: FileLine, field: Field, column: Column) -> Iterator[Flaw]:
    def kind_of(value: str) -> str:
        pair = _SPARSE.fullmatch(value)
        if pair:
            return INDEX_TOO_LARGE if int(pair.group(1)) >= column.size else ""
        return DENSE_AS_SPARSE if ":" not in field.text and _DENSE.fullmatch(value) else NOT_A_NUMBER

    return _value_flaws(line, field, column, kind_of)
