from typing import Any, Dict, List, Optional, Sequence

from cntk_nbhelp.facts.inputs import named_inputs
from cntk_nbhelp.facts.reader_edits import mapped_sizes, resize_stream
from cntk_nbhelp.facts.readers import Stream
from cntk_nbhelp.files import ctf
from cntk_nbhelp.ruleapi import ErrorContext, Finding, FixDraft, code, counted, edits, live

from ._ctf import CtfFault, ctf_fault, first_fields, likeness

MIN_NUMBERED_ROWS = 4


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a dense field with more values than its stream's `shape`."""
    fault = ctf_fault(ctx, ctf.TOO_MANY_VALUES)
    if fault is None:
        return None
    stream, count = fault.stream, len(fault.flaw.text.split()) - 1
    widths = {field.width for field in fault.fields}
    slots: Dict[str, Any] = {**fault.slots, "count": count, "size": stream.shape.value}
    slots["excerpts"] = fault.excerpts(counted(count, "value"))
    if len(widths) > 1:
        fix = ctx.fix("even_out", name=stream.field.text)
        return ctx.finding("ragged", at=stream.shape.origin, fixes=[fix], least=min(widths), most=max(widths), **slots)
    other = _swapped_with(fault, count)
    if other:
        fixes = _swaps(stream, other, ctx)
        other_field = code(f"|{other.field.text}")
        return ctx.finding(
            "swapped", at=stream.call, fixes=fixes, other=code(other.name), other_field=other_field, **slots
        )

    is_expected = any(each.shape == (count,) for each in named_inputs(ctx))
    if count - 1 == stream.shape.value and not is_expected and _starts_with_row_number(fault.fields):
        hint, fix = ctx.say("numbered"), ctx.fix("drop_number", count=count)
    else:
        hint, fix = None, ctx.fix("resize", resize_stream(stream, count, ctx), count=count)
    rows = ctx.say("all_rows" if fault.is_whole else "rows_read", **fault.slots)
    return ctx.finding(at=stream.shape.origin, fixes=[fix], rows=rows, hint=hint, **slots)


def _starts_with_row_number(fields: List[ctf.Field]) -> bool:
    rows = [[float(value) for value in field.values[:2] if live.is_numeral(value)] for field in fields]
    if len(rows) < MIN_NUMBERED_ROWS or any(len(row) < 2 for row in rows):
        return False
    firsts, seconds = zip(*rows)
    return firsts[0] in (0, 1) and _counts_up(firsts) and not _counts_up(seconds)


def _counts_up(values: Sequence[float]) -> bool:
    return all(later - earlier == 1 for earlier, later in zip(values, values[1:]))


def _swapped_with(fault: CtfFault, count: int) -> Optional[Stream]:
    """Return the stream that has the size of this one's field, and whose field has this one's size."""
    fields = first_fields(fault.reader.file.text)
    for other in fault.reader.streams:
        widths = {field.width for field in fields.get(other.field.text, ())}
        if type(other.shape.value) is int and other.shape.value == count and widths == {fault.stream.shape.value}:
            return other
    return None


def _swaps(stream: Stream, other: Stream, ctx: ErrorContext) -> List[FixDraft]:
    """Return the fixes that swap two streams' fields or their sizes, the sizes first if the field is right.

    The size of the input that it is mapped to shows that, or with no input map, which field it is spelled like.
    """
    choices = [("field", stream.field.code, other.field.code), ("shape", stream.shape.code, other.shape.code)]
    wanted = [size.value for size in mapped_sizes(stream, ctx) if type(size.value) is int]
    is_spelled_alike = likeness(stream.name, stream.field.text) > likeness(stream.name, other.field.text)
    has_right_field = other.shape.value in wanted if wanted else is_spelled_alike
    if has_right_field:
        choices.reverse()
    return [ctx.fix("swap", edits.swap_values(one, two), option=name) for name, one, two in choices if one and two]
