import re
from itertools import islice
from typing import Iterator, Optional, Tuple

from cntk_nbhelp.facts.ctf_warnings import SILENCING_NAMES, places_warned_of, silenced_readers
from cntk_nbhelp.facts.reader_edits import resize_stream
from cntk_nbhelp.facts.readers import CTF, Stream, all_readers
from cntk_nbhelp.files.ctf import fields_by_name, fields_of
from cntk_nbhelp.files.opening import FileLine, head_of, line_at
from cntk_nbhelp.ruleapi import CellContext, Finding, code

TRIGGER_NAMES = SILENCING_NAMES
TRIGGER_OUTPUT = "has a sparse suffix"

_SIZES = re.compile(r"sparse suffix \(expected size = (\d+), actual size = (\d+)\)")
_ShortRow = Tuple[str, Optional[FileLine], int, int]  # These are the path, the row, and the sizes expected and found.


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report the first short row of each CTF file that CNTK warned of, or whose warnings may be missed."""
    for path, line, expected, actual in list(_warned_of(ctx)) or _found_in_files(ctx):
        short = [field for field in fields_of(line) if len(field.values) == actual] if line else []
        if line is None or not short:
            yield ctx.finding()
            continue
        field = next((field for field in short if _stream(path, field.name, expected, ctx)), short[0])
        stream, head = _stream(path, field.name, expected, ctx), head_of(path)
        widths = [len(each.values) for each in fields_by_name(head.lines).get(field.name, [])]
        fix = ctx.fix("complete", line=line)
        if stream and set(widths) == {actual}:
            fix = ctx.fix("resize", resize_stream(stream, actual, ctx), actual=actual)
        rows = max(sum(width < expected for width in widths), 1)
        yield ctx.finding(
            "seen",
            fixes=[fix],
            excerpts=[line.excerpt(ctx.say("values", actual=actual, expected=expected), field.start, field.end)],
            rows=ctx.say("rows" if head.is_whole else "more_rows", rows=rows),
            path=code(path),
            field=code(f"|{field.name}"),
            line=line,
            expected=expected,
            actual=actual,
        )


def _warned_of(ctx: CellContext) -> Iterator[_ShortRow]:
    for path, offset in places_warned_of(ctx, TRIGGER_OUTPUT).items():
        matches = (_SIZES.search(line) for line in ctx.cntk_output.splitlines() if f"({path})" in line)
        expected, actual = next((map(int, sizes.groups()) for sizes in matches if sizes), (0, 0))
        yield path, line_at(path, offset), expected, actual


def _found_in_files(ctx: CellContext) -> Iterator[_ShortRow]:
    for reader in silenced_readers(ctx):
        dense = [each for each in reader.streams if not each.is_sparse.value and type(each.shape.value) is int]
        sizes = {each.field_read: each.shape.value for each in dense}
        rows = (
            (reader.file.value, line, sizes[field.name], len(field.values))
            for line in head_of(reader.file.value).lines
            for field in fields_of(line)
            if len(field.values) < sizes.get(field.name, 0) and ":" not in field.text
        )
        yield from islice(rows, 1)


def _stream(path: str, field: str, size: int, ctx: CellContext) -> Optional[Stream]:
    streams = (stream for reader in all_readers(ctx, CTF) if reader.file.value == path for stream in reader.streams)
    return next((each for each in streams if each.field_read == field and each.shape.value == size), None)
