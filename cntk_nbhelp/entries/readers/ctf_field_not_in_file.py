from typing import List, Optional

from cntk_nbhelp.facts.readers import CTF, Stream, all_readers
from cntk_nbhelp.facts.strings import rewrite
from cntk_nbhelp.files import ctf
from cntk_nbhelp.ruleapi import ErrorContext, Finding, FixDraft, code

from ._ctf import Cleaning, CtfFault, Fields, any_field, cleaned_copy, columns_of, ctf_fault, first_fields, likeness

MAX_FIELDS = 100
MAX_CHOICES = 3
TYPO_LIKENESS = 0.8

_NO_COMMAS = Cleaning("with_spaces", "with spaces in place of its commas", ",", " ")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a StreamDef whose `field` no row of the file has."""
    fault = ctf_fault(ctx, ctf.MISSING_FIELD)
    if fault is None or fault.fields:
        return None
    asked, fields = fault.stream.field.text, ctf.fields_by_name(fault.rows)
    claimed = {column.field for column in columns_of(fault.reader)}
    unread = {name: found for name, found in fields.items() if name not in claimed}
    meant = _likely_fields(fault.stream, unread)
    endings = {name[len(asked)] for name in unread if name.startswith(asked)}

    hint = None
    fixes: List[Optional[FixDraft]] = [_renaming(fault, name, unread, ctx) for name in meant]
    if meant and meant[0].lower() == asked.lower():
        hint = ctx.say("capitals")
    elif asked.startswith("|"):
        hint = ctx.say("bar")
    elif "," in endings:
        hint, fixes = ctx.say("commas"), [cleaned_copy(fault, _NO_COMMAS)]
    elif endings & set("+-0123456789"):
        glued = rf"(\|{any_field(claimed)})(?=[-+\d])"
        gaps = Cleaning("with_gaps", "with a space after each field's name", glued, r"\1 ")
        hint, fixes = ctx.say("glued"), [cleaned_copy(fault, gaps)]
    return ctx.finding(
        at=fault.stream.field.origin,
        fixes=fixes,
        excerpts=fault.excerpts(ctx.say("row", **fault.slots)),
        part=ctx.say("whole" if fault.is_whole else "start", **fault.slots),
        asked=code(asked),
        fields=[code(f"|{name}") for name in fields],
        hint=hint,
        **fault.slots,
    )


def _likely_fields(stream: Stream, unread: Fields) -> List[str]:
    """Return the unread fields that have the stream's size or nearly its spelling, the most alike first."""

    def nearness(field: str) -> float:
        return max(likeness(stream.field.text, field), likeness(stream.name, field))

    def has_its_size(field: str) -> bool:
        width = max(each.width for each in unread[field])
        return bool(width <= stream.shape.value if stream.is_sparse.value is True else width == stream.shape.value)

    names = sorted(list(unread)[:MAX_FIELDS], key=nearness, reverse=True)
    return [name for name in names if has_its_size(name) or nearness(name) > TYPO_LIKENESS][:MAX_CHOICES]


def _renaming(fault: CtfFault, name: str, unread: Fields, ctx: ErrorContext) -> FixDraft:
    """Return the fix that renames the stream's field to `name`.

    It also renames the reader's other fields that the file lacks, and the same ones in other readers.
    """
    renamed = {fault.stream.field.text: name}
    present = [*first_fields(fault.reader.file.text), *unread]
    for stream in fault.reader.streams:
        if type(stream.shape.value) is int and stream.field.text not in ("", *present, *renamed):
            left = {other: found for other, found in unread.items() if other not in renamed.values()}
            likely = _likely_fields(stream, left)
            if likely:
                renamed[stream.field.text] = likely[0]
    readers = [fault.reader, *(each for each in all_readers(ctx, CTF) if name in first_fields(each.file.text))]
    written = (stream.field for reader in readers for stream in reader.streams)
    changes = [
        rewrite(field.code, renamed[field.text], ctx) for field in written if field.code and field.text in renamed
    ]
    return ctx.fix("rename", changes, fields=list(map(code, renamed.values())))
