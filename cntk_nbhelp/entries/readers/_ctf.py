"""Find the row of a CTF file that made its reader fail, and build the fixes that read a cleaned copy of the file."""

import difflib
import re
from typing import Any, Dict, Iterable, Iterator, List, NamedTuple, Optional

from cntk_nbhelp.facts.reader_edits import read_through, shape_words
from cntk_nbhelp.facts.readers import CTF, Reader, Setting, Stream, readers_at_fault
from cntk_nbhelp.facts.wrong_path import line_span, path_span
from cntk_nbhelp.files import ctf
from cntk_nbhelp.files.opening import FileLine, head_of, line_at, size_of
from cntk_nbhelp.ruleapi import UNKNOWN, ErrorContext, Excerpt, FixDraft, asked_once, code, live

from ._minibatches import live_streams, stream_size

MAX_ROWS = 10_000
MAX_SAMPLED_ROWS = 100
MAX_OFFSETS = 3

_DENSE_STORAGE = 0
_OFFSET = re.compile(r"at offset ([0-9]{1,18}) in the input file")
_CLEANER = '''
def {name}(path):
    """Write a copy of a CTF file {purpose}, and return its path."""
    import re
    with open(path, encoding='utf-8') as old, open(path + '.fixed', 'w', encoding='utf-8') as new:
        new.writelines(re.sub(r'{pattern}', r'{replacement}', line.rstrip() + '\\n') for line in old)
    return path + '.fixed'
'''

Fields = Dict[str, List[ctf.Field]]


class CtfFault(NamedTuple):
    """The first flaw in a reader's CTF file, with the rows that were read to find it."""

    reader: Reader
    rows: List[FileLine]  # These are the rows that were read.
    is_whole: bool  # This says whether they are all that the file has.
    flaw: ctf.Flaw

    @property
    def stream(self) -> Stream:
        """Return the stream whose field has the flaw."""
        field = self.flaw.column.field if self.flaw.column else None
        return next(stream for stream in self.reader.streams if stream.field.value == field)

    @property
    def fields(self) -> List[ctf.Field]:
        """Return the flawed stream's field from each row that has it."""
        return ctf.fields_by_name(self.rows).get(self.stream.field.text, [])

    @property
    def slots(self) -> Dict[str, Any]:
        """Return the slots that describe the fault, which the entries share."""
        line, text = self.flaw.line, self.flaw.text
        words = {"where": line_span(line), "file": path_span(line.path), "text": code(text, 40)}
        if self.flaw.column:
            stream = self.stream
            words.update(field=code(f"|{stream.field.text}"), stream=code(stream.name), shape=shape_words(stream))
        return words

    def excerpts(self, label: str) -> List[Optional[Excerpt]]:
        """Return the excerpts of the flawed row and, if the flaw is in a field, of its StreamDef."""
        row = self.flaw.line.excerpt(label, self.flaw.start, self.flaw.end)
        return [row, self.stream.excerpt("the stream is declared here") if self.flaw.column else None]


class Cleaning(NamedTuple):
    """A substitution on every line of a file."""

    name: str
    purpose: str
    pattern: str
    replacement: str


def ctf_fault(ctx: ErrorContext, *kinds: str) -> Optional[CtfFault]:
    """Return the first flaw in the file, if it is of one of these kinds."""
    fault: Optional[CtfFault] = _first_fault(ctx)
    return fault if fault and fault.flaw.kind in kinds else None


def ctf_readers(ctx: ErrorContext) -> List[Reader]:
    """Return the CTF readers that may have failed and whose file is known.

    If the message names a file, only that file's readers are returned.
    """
    found = re.search(r"(?s)the input file \((.*)\)\.", ctx.message)
    readers = [_with_live_streams(reader, ctx) for reader in readers_at_fault(ctx, CTF)]
    if found is None:
        return [reader for reader in readers if reader.file.text]
    exact = [reader for reader in readers if reader.file.text == found.group(1)]
    unknown = (reader for reader in readers if not reader.file.text)
    return exact or [reader._replace(file=Setting(found.group(1), reader.file.code)) for reader in unknown]


def columns_of(reader: Reader) -> List[ctf.Column]:
    """Return what a reader expects of each field, for the streams whose settings are known."""
    return [
        ctf.Column(stream.field.text, stream.shape.value, stream.is_sparse.value is True)
        for stream in reader.streams
        if stream.field.text and type(stream.shape.value) is int and type(stream.is_sparse.value) in (bool, type(None))
    ]


def first_fields(path: str) -> Fields:
    """Return the fields of a file's first rows."""
    return ctf.fields_by_name(head_of(path).lines[:MAX_SAMPLED_ROWS]) if path else {}


def likeness(name: str, field: str) -> float:
    """Return how alike a field of the file is spelled to a name that a reader has for it, from 0 to 1."""
    return difflib.SequenceMatcher(None, field.lower()[:100], name.lower()).ratio()


def any_field(names: Iterable[str]) -> str:
    """Return a pattern for one of these fields. Only plain names go in, since it becomes a part of the user's code."""
    plain = sorted({name for name in names if re.fullmatch(r"\w+", name)}, key=lambda name: (-len(name), name))
    return f"(?:{'|'.join(plain) or '(?!)'})"


def cures(fault: CtfFault, cleaning: Cleaning) -> bool:
    """Return whether the cleaning leaves the rows that were read with no flaw, and each dense field at full size."""
    cleaned = "".join(re.sub(cleaning.pattern, cleaning.replacement, row.text.rstrip() + "\n") for row in fault.rows)
    rows = [FileLine("", number, text) for number, text in enumerate(cleaned.split("\n")[:-1], 1)]
    columns, fields = columns_of(fault.reader), ctf.fields_by_name(rows)
    dense = (column for column in columns if not column.is_sparse)
    is_full = all(field.width == column.size for column in dense for field in fields.get(column.field, ()))
    return bool(rows) and is_full and ctf.first_flaw(rows, columns, fault.is_whole) is None


def cleaned_copy(fault: CtfFault, cleaning: Cleaning) -> Optional[FixDraft]:
    """Return the fix that reads a cleaned copy of the file, if that `cures` it."""
    path = fault.reader.file.code
    if path is None or not cures(fault, cleaning):
        return None
    changes = read_through(cleaning.name, _CLEANER.format(**cleaning._asdict()), [path])
    return FixDraft(f"Read a copy of {fault.slots['file']} {cleaning.purpose}", changes)


def _with_live_streams(reader: Reader, ctx: ErrorContext) -> Reader:
    """Return the reader, with what the code does not show filled in from the failing source.

    The source knows a stream's name, but not its field.
    """
    sources = (argument.value for argument in ctx.arguments if live.is_cntk(argument.value, "MinibatchSource"))
    known = live_streams(next(sources, None))
    streams = reader.streams
    if not streams:
        named = sorted(known.keys() & first_fields(reader.file.text).keys())
        streams = [Stream(name, None, Setting(name), Setting(UNKNOWN), Setting(UNKNOWN)) for name in named]
    return reader._replace(streams=[_with_live_settings(each, known.get(each.name)) for each in streams])


def _with_live_settings(stream: Stream, known: Any) -> Stream:
    """Return the stream, with an unknown size or sparseness taken from the live stream `known`."""
    if known is not None and stream.shape.value is UNKNOWN:
        stream = stream._replace(shape=Setting(stream_size(known), stream.shape.code))
    if known is not None and stream.is_sparse.value is UNKNOWN:
        stream = stream._replace(is_sparse=Setting(known.m_storage_format != _DENSE_STORAGE, stream.is_sparse.code))
    return stream


@asked_once
def _first_fault(ctx: ErrorContext) -> Optional[CtfFault]:
    for reader in ctf_readers(ctx):
        head, columns = head_of(reader.file.text), columns_of(reader)
        rows = head.lines[:MAX_ROWS]
        is_whole = head.is_whole and len(rows) == len(head.lines)
        flaw = ctf.first_flaw(rows, columns, is_whole, ctx.check_deadline)
        if flaw:
            return CtfFault(reader, rows, is_whole, flaw)
        if is_whole:
            continue
        for line in _suspect_lines(reader.file.text, ctx):
            flaw = ctf.flaw_in_row(line, columns)
            if flaw:
                return CtfFault(reader, [*rows, line], is_whole, flaw)
    return None


def _suspect_lines(path: str, ctx: ErrorContext) -> Iterator[FileLine]:
    """Yield the lines at which CNTK last complained, and the file's last, which may be cut short."""
    reported = [int(offset) for offset in _OFFSET.findall(ctx.failure.error.native_output)[-MAX_OFFSETS:]]
    offsets = [*(place for offset in reported for place in (offset - 1, offset)), size_of(path) - 1]
    return filter(None, (line_at(path, offset) for offset in dict.fromkeys(offsets)))
