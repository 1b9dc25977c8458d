from typing import List, Optional

from cntk_nbhelp.facts.readers import CTF, Stream, streams_of
from cntk_nbhelp.facts.strings import as_text
from cntk_nbhelp.ruleapi import ErrorContext, Finding, code, edits, listed, live

from ._ctf import Fields, first_fields
from ._numbers import as_plain_int, is_count


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the first StreamDef with an argument that is missing or of a wrong type, and mend them all."""
    definitions, file = ctx.argument("streams"), ctx.argument("filename")
    if definitions is None:
        return None
    path = as_text(file.value) if file and ctx.failed_in(CTF) else None
    fields = first_fields(path) if path else None
    streams = list(streams_of(definitions.code, ctx, definitions.value))
    flaws = (_swapped(each, ctx) or _incomplete(each, streams, fields, ctx) or _mistyped(each, ctx) for each in streams)
    findings = list(filter(None, flaws))
    if not findings:
        return None
    changes = [change for finding in findings for fix in finding.fixes for change in fix.changes]
    return findings[0]._replace(fixes=[fix._replace(changes=changes) for fix in findings[0].fixes])


def _swapped(stream: Stream, ctx: ErrorContext) -> Optional[Finding]:
    """Return the finding for a StreamDef whose `field` and `shape` are the wrong way round."""
    field, shape = stream.field, stream.shape
    if not (field.code and shape.code and type(field.value) is int and shape.text):
        return None
    fix = ctx.fix("swap", edits.swap(field.code, shape.code))
    return ctx.finding("swapped", at=stream.call, fixes=[fix], stream=code(stream.name))


def _incomplete(
    stream: Stream, streams: List[Stream], fields: Optional[Fields], ctx: ErrorContext
) -> Optional[Finding]:
    """Return the finding for a missing `field` or `shape`. `fields` are those of the stream's CTF file, if any."""
    field = stream.field.text or _field_for(stream, streams, fields or {})
    found = (fields or {}).get(field, [])
    widths = {each.width for each in found if ":" not in each.text}
    lacking = {}  # The values are what the file shows that each should be.
    if fields is not None and stream.field.value is None:
        lacking["field"] = repr(field) if found else ""
    if stream.shape.value is None and field != "image":
        lacking["shape"] = str(min(widths)) if len(widths) == 1 else ""
    if not lacking:
        return None
    keywords, fixes = ", ".join(f"{name}={text}" for name, text in lacking.items()), []
    if stream.call and all(lacking.values()) and type(stream.field.value) is not int:
        fixes.append(ctx.fix("add", edits.append_item(stream.call, keywords), keywords=code(keywords)))
    return ctx.finding(
        "incomplete",
        at=stream.call,
        fixes=fixes,
        stream=code(stream.name),
        lacking=listed(map(code, lacking), "or"),
        fields=[code(f"|{name}") for name in fields] if fields else None,
    )


def _field_for(stream: Stream, streams: List[Stream], fields: Fields) -> str:
    """Return the field of the stream's own name, or else the only unread one of its size."""
    taken = [other.field.value or other.name for other in streams]
    fitting = [name for name in fields if name not in taken and fields[name][0].width == stream.shape.value]
    is_only = len(fitting) == 1 and [other.shape.value for other in streams].count(stream.shape.value) == 1
    return fitting[0] if is_only and stream.name not in fields else stream.name


def _mistyped(stream: Stream, ctx: ErrorContext) -> Optional[Finding]:
    """Return the finding for a `shape`, `context` or `is_sparse` of the wrong type."""
    name, shape, frames, flag = code(stream.name), stream.shape, stream.context.code, stream.is_sparse.code
    if shape.value is not None and not is_count(shape.value):
        return ctx.finding(
            "shape",
            at=shape.code,
            fixes=[as_plain_int(shape.value, shape.code)] if shape.code else [],
            stream=name,
            given=shape.code if shape.code and shape.code.names() else "It",
            description=live.describe_setting(shape.value),
            hint=ctx.say("keeps_tuple") if type(shape.value) in (tuple, list) else None,
        )
    if frames and type(stream.context.value) is int:
        fix = ctx.fix("both_sides", edits.replace(frames, f"({frames.text}, {frames.text})"))
        return ctx.finding("context", at=frames, fixes=[fix], stream=name)
    if flag and type(stream.is_sparse.value) is int:
        truth = str(bool(stream.is_sparse.value))
        return ctx.finding(
            "flag", at=flag, fixes=[ctx.fix("bool", edits.replace(flag, truth), truth=truth)], stream=name
        )
    return None
