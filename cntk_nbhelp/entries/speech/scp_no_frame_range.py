import os
from typing import Optional, Sequence

from cntk_nbhelp.facts.reader_edits import read_through
from cntk_nbhelp.facts.readers import HTK, Stream, all_readers
from cntk_nbhelp.facts.wrong_path import line_span, path_span
from cntk_nbhelp.files.speech import TIME_PER_FRAME, ScpEntry, htk_header, scp_entries, utterance_key
from cntk_nbhelp.ruleapi import ErrorContext, Finding, FixDraft, code

from ._corpus import feature_streams, label_streams, path_at
from ._scp import MAX_HEADERS, read_completed_copy

_FROM_HEADER = """if not bounds:  # the whole file: its header starts with the number of frames
                with open(path, 'rb') as features:
                    bounds = 0, int.from_bytes(features.read(4), 'big') - 1"""
_ARCHIVE_COMPLETER = r'''
def with_ranges_from_mlf(scp, mlf):
    """Write an scp file for an archive that holds the MLF's utterances in order, and return its path."""
    import re
    with open(scp) as old, open(mlf) as labels, open(scp + '.fixed', 'w') as new:
        archive, first = old.readline().split('=')[-1].split('[')[0].strip(), 0
        for name, segments in re.findall(r'(?ms)^"(?:\*/)?(.*?)"\n(.*?)\n\.$', labels.read()):
            frames = int(segments.splitlines()[-1].split()[1]) // 100000
            print('%s=%s[%d,%d]' % (name, archive, first, first + frames - 1), file=new)
            first += frames
    return scp + '.fixed'
'''


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the first line of the scp file that lacks its name or its frame range."""
    for stream in feature_streams(ctx):
        entries = scp_entries(stream.scp.text)
        entry = next((entry for entry in entries if _problem_key(entry)), None)
        if entry is None:
            continue
        keys = {utterance.key for labels in label_streams(ctx) for utterance in labels.utterances}
        keeps_folders, lack = utterance_key(entry.path) in keys, ctx.say(_problem_key(entry))
        is_archive = sum(other.path == entry.path for other in entries) > 1
        example = "" if is_archive else _corrected(entry, keeps_folders)
        return ctx.finding(
            at=stream.scp.code,
            fixes=[_from_headers(stream, entries, keeps_folders, ctx) or _from_mlf(stream, entries, ctx)],
            excerpts=[entry.line.excerpt(lack)],
            where=line_span(entry.line),
            lack=lack,
            example=code(example, 100) if example else None,
        )
    return None


def _problem_key(entry: ScpEntry) -> str:
    """Return the key of the phrase for what is wrong with a line, or "" if nothing is."""
    text = entry.line.text
    if entry.name and "=" in text and entry.frames is not None:
        return ""
    if not text.strip():
        return "blank"
    if "\r" in text:
        return "runs_on"
    if entry.name and "=" not in text:
        return "space_and_no_range" if entry.frames is None else "space"
    if "[" not in text:
        return "no_range" if entry.name else "only_file"
    return "bad_range" if entry.frames is None else "no_name"


def _corrected(entry: ScpEntry, keeps_folders: bool) -> str:
    header = htk_header(entry.path)
    name = entry.name or (entry.path if keeps_folders else os.path.basename(entry.path))
    if entry.frames is not None:
        return f"{name}={entry.path}[{entry.first},{entry.last}]"
    return f"{name}={entry.path}[0,{header.frames - 1}]" if header and "[" not in entry.line.text else ""


def _from_headers(
    stream: Stream, entries: Sequence[ScpEntry], keeps_folders: bool, ctx: ErrorContext
) -> Optional[FixDraft]:
    """Return the fix that takes the ranges from the files' headers, if each file is one readable utterance."""
    whole_files = [entry.path for entry in entries if entry.path.strip() and "[" not in entry.line.text]
    unnamed = [entry.path for entry in entries if entry.path.strip() and not entry.name]
    headers = (htk_header(path.strip()) for path in whole_files[:MAX_HEADERS])
    are_readable = all(header and header.promised_bytes <= header.file_bytes for header in headers)
    if not stream.scp.code or not are_readable or any(len(set(paths)) < len(paths) for paths in (unnamed, whole_files)):
        return None
    # The other scp files go the same way, which leaves a correct one as it is.
    others = filter(None, (other.scp.code for reader in all_readers(ctx, HTK) for other in reader.streams))
    changes = read_completed_copy(stream, [stream.scp.code, *others], _FROM_HEADER, keeps_folders)
    return ctx.fix("complete", changes, file=path_span(stream.scp.text))


def _from_mlf(stream: Stream, entries: Sequence[ScpEntry], ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix that takes the ranges from the MLF, if its utterances fill the one archive and fit the lines."""
    labels, header, scp = next(iter(label_streams(ctx)), None), htk_header(entries[0].path), stream.scp.code
    if not labels or not header or not scp or len(labels.utterances) != len(entries):
        return None
    first, mlf = 0, labels.stream.mlf
    for entry, utterance in zip(entries, labels.utterances):
        agrees = entry.key in ("", utterance.key) and entry.first in (None, first) and entry.path == entries[0].path
        if not agrees or not utterance.frames:
            return None
        if str(utterance.frames * TIME_PER_FRAME) not in utterance.segments[-1].line.text.split():
            return None  # Its times are in frames, which the copy would misread.
        first += utterance.frames
    changes = read_through("with_ranges_from_mlf", _ARCHIVE_COMPLETER, [scp], path_at(scp, mlf))
    fix = ctx.fix("from_mlf", changes, file=path_span(stream.scp.text), mlf=path_span(mlf.text))
    return fix if first == header.frames else None
