import re
from typing import Optional

from cntk_nbhelp.facts.strings import text_of
from cntk_nbhelp.facts.wrong_path import path_span
from cntk_nbhelp.files.opening import read_bytes
from cntk_nbhelp.files.speech import HEADER_BYTES, HtkHeader, htk_header, scp_entries
from cntk_nbhelp.ruleapi import ErrorContext, Finding, FixDraft, edits

from ._corpus import feature_streams

MAX_FILES = 200

_OTHER_FORMATS = {b"\x93NUM": "a NumPy file", b"RIFF": "a WAV recording", b"NIST": "a SPHERE recording"}
_HEADER_FORMAT = re.compile(r"(?i)[<>!=]?([il]{2}|2[il])(hh|2h)")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the first listed file whose header does not fit its contents, or has another dimension than the first."""
    for stream in feature_streams(ctx):
        entries = scp_entries(stream.scp.text)
        first = htk_header(entries[0].path) if entries else None
        named = [entry for entry in entries if entry.path == ctx.captures.get("file")]
        for entry in named or entries[:MAX_FILES]:
            header = htk_header(entry.path)
            problem = _problem(entry.path, header, first, ctx) if header and first else ""
            if header and problem:
                fixes = [_size_in_bytes(header, ctx)] if _counts_values(header) else []
                excerpts = [entry.line.excerpt("listed here")]
                return ctx.finding(fixes=fixes, excerpts=excerpts, file=path_span(entry.path), problem=problem)
    return None


def _problem(path: str, header: HtkHeader, first: HtkHeader, ctx: ErrorContext) -> str:
    other_format = _OTHER_FORMATS.get(read_bytes(path, 4))
    if other_format:
        return ctx.say("other_format", format=other_format)
    if _counts_values(header):
        return ctx.say("counts_values", size=header.frame_bytes)
    if header.promised_bytes > header.file_bytes:
        return ctx.say(
            "cut_short", frames=header.frames, size=header.frame_bytes, rest=header.file_bytes - HEADER_BYTES
        )
    if header.dimension != first.dimension:
        return ctx.say("other_dimension", own=header.dimension, first=first.dimension)
    return ""


def _counts_values(header: HtkHeader) -> bool:
    """Return whether the header gives a frame's size in values, where it should give it in bytes."""
    return header.file_bytes - HEADER_BYTES == 4 * header.frames * header.frame_bytes


def _size_in_bytes(header: HtkHeader, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix for the `struct.pack` that wrote this header, if only one can have."""
    calls = (call.positional for call in ctx.calls("struct.pack") if len(call.positional) == 5)
    sizes = [size for layout, _, _, size, _ in calls if _HEADER_FORMAT.fullmatch(text_of(layout, ctx) or "")]
    sizes = [size for size in sizes if type(size.value) is not int or size.value == header.frame_bytes]
    return ctx.fix("bytes", edits.replace(sizes[0], f"4 * {sizes[0].operand}")) if len(sizes) == 1 else None
