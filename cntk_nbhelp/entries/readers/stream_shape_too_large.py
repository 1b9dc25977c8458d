from typing import Any, Dict, Optional

from cntk_nbhelp.facts.reader_edits import resize_stream, shape_words
from cntk_nbhelp.facts.readers import CTF, HTK, Stream, all_readers, readers_of, source_call
from cntk_nbhelp.facts.wrong_path import path_span
from cntk_nbhelp.files import ctf
from cntk_nbhelp.files.opening import head_of
from cntk_nbhelp.files.speech import htk_header, scp_entries
from cntk_nbhelp.ruleapi import ErrorContext, Finding, code, live

from ._ctf import MAX_ROWS
from ._minibatches import MappedInput, misfits


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a stream that differs in size from its input, where the file sides with the input."""
    for pair in misfits(ctx):
        for reader in readers_of(source_call(pair.source, ctx), ctx) or all_readers(ctx, CTF):
            stream = next((stream for stream in reader.streams if stream.name == pair.stream.m_name), None)
            if stream and reader.kind == CTF and reader.file.text and type(stream.shape.value) is int:
                return _padded_rows(reader.file.text, stream, pair, ctx)
            if stream and reader.kind == HTK and stream.scp.text and stream.context.value is None:
                return _unasked_window(stream, pair, ctx)
    return None


def _padded_rows(path: str, stream: Stream, pair: MappedInput, ctx: ErrorContext) -> Optional[Finding]:
    """Return the finding for a CTF stream that is declared larger than its rows, which fit the input."""
    rows, size, field = head_of(path).lines[:MAX_ROWS], live.element_count(pair.variable.shape), stream.field.text
    fields = ctf.fields_by_name(rows).get(field, [])
    widths, is_sparse = {each.width for each in fields}, stream.is_sparse.value is True
    if not widths or (max(widths) > size if is_sparse else widths != {size}):
        return None
    contents = ctx.say("indices" if is_sparse else "values", size=size)
    row = next(row for row in rows if field in ctf.fields_by_name([row]))
    return ctx.finding(
        at=stream.shape.code,
        fixes=[ctx.fix("resize", resize_stream(stream, size, ctx), size=size)],
        excerpts=[row.excerpt(contents, fields[0].start, fields[0].end)],
        field=code(f"|{field}"),
        held=contents,
        hint=None if is_sparse else ctx.say("padding"),
        **_slots(path, stream, pair),
    )


def _unasked_window(stream: Stream, pair: MappedInput, ctx: ErrorContext) -> Optional[Finding]:
    """Return the finding for an HTK stream whose `shape` spans several frames, while the input takes one."""
    entries, size = scp_entries(stream.scp.text), live.element_count(pair.variable.shape)
    header = htk_header(entries[0].path) if entries else None
    if header is None or header.dimension != size:
        return None
    slots = _slots(entries[0].path, stream, pair)
    fixes = [ctx.fix("resize", resize_stream(stream, size, ctx), **slots), ctx.fix("widen", **slots)]
    return ctx.finding("window", at=stream.shape.code, fixes=fixes, **slots)


def _slots(path: str, stream: Stream, pair: MappedInput) -> Dict[str, Any]:
    return {
        "file": path_span(path),
        "stream": code(stream.name),
        "declared": stream.shape.value,
        "shape": shape_words(stream),
        "input": pair.key,
        "input_shape": pair.variable.shape,
        "size": live.element_count(pair.variable.shape),
    }
