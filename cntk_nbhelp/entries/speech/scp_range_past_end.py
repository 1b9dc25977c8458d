from typing import Optional, Sequence

from cntk_nbhelp.facts.readers import Stream
from cntk_nbhelp.facts.wrong_path import line_span, path_span
from cntk_nbhelp.files.speech import ScpEntry, htk_header, scp_entries
from cntk_nbhelp.ruleapi import ErrorContext, Finding, FixDraft

from ._corpus import feature_streams
from ._scp import MAX_HEADERS, read_completed_copy

_BOTH_ONE_LESS = "bounds = [int(bound) - 1 for bound in bounds]"
_END_ONE_LESS = "bounds[1] = int(bounds[1]) - 1"


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the line of the scp file that asks for more frames than its file has."""
    file = ctx.captures.get("file", "")
    header = htk_header(file)
    if header is None:
        return None
    for stream in feature_streams(ctx):
        entries, last = scp_entries(stream.scp.text), header.frames - 1
        for entry in entries:
            if entry.path == file and (entry.last or 0) > last:
                return ctx.finding(
                    at=stream.scp.code,
                    fixes=[_one_frame_earlier(stream, entries, ctx)],
                    excerpts=[entry.line.excerpt(f"the last frame is {last}", entry.line.text.rfind("["))],
                    scp=path_span(stream.scp.text),
                    file=path_span(file),
                    where=line_span(entry.line),
                    range=f"{entry.first} to {entry.last}",
                    frames=header.frames,
                    last=last,
                )
    return None


def _one_frame_earlier(stream: Stream, entries: Sequence[ScpEntry], ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix if each end is one too high, and so meets the next start or the file's length."""
    counts_from_one = min(entry.first or 0 for entry in entries) == 1
    first_frame = 1 if counts_from_one else 0
    starts = {(entry.path, (entry.first or 0) - first_frame) for entry in entries}
    for entry in entries[:MAX_HEADERS]:
        header = htk_header(entry.path)
        if (entry.path, entry.last) not in starts and not (header and entry.last == header.frames):
            return None
    if stream.scp.code is None:
        return None
    changes = read_completed_copy(stream, [stream.scp.code], _BOTH_ONE_LESS if counts_from_one else _END_ONE_LESS)
    return ctx.fix("shift" if counts_from_one else "shorten", changes, scp=path_span(stream.scp.text))
