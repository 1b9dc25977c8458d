from typing import Optional

from cntk_nbhelp.files import ctf
from cntk_nbhelp.ruleapi import ErrorContext, Finding, FixDraft, code

from ._ctf import Cleaning, CtfFault, any_field, cleaned_copy, columns_of, ctf_fault

_NO_GAPS = Cleaning("without_gaps", "with no space after a bar", r"\|\s+", "|")
_NO_HEADINGS = Cleaning("without_headings", "without the lines that have no field", r"^[^|]*$", "")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report text that stands outside all fields: a table, a heading, or a name without its bar."""
    fault = ctf_fault(ctx, ctf.STRAY_TEXT)
    if fault is None:
        return None
    text, fields = fault.flaw.text, [column.field for column in columns_of(fault.reader)]
    if not any("|" in row.text for row in fault.rows):
        variant = "table"
        fix = _conversion(fault, ctx) if fields else None
    elif text.startswith("|"):
        variant, fix = "gap", cleaned_copy(fault, _NO_GAPS)
    elif "|" in fault.flaw.line.text:
        bars = Cleaning("with_bars", "with a bar before each field's name", rf"(?<!\S)(?={any_field(fields)}\s)", "|")
        variant, fix = "no_bar", cleaned_copy(fault, bars)
    else:
        variant, fix = "", cleaned_copy(fault, _NO_HEADINGS)
    form = code(" ".join(f"|{field} …" for field in fields or ["field"]))
    kind = ctx.say("csv" if "," in text or ";" in text else "plain")
    excerpts = fault.excerpts(f"expected {form}")
    return ctx.finding(variant, fixes=[fix], excerpts=excerpts, form=form, kind=kind, **fault.slots)


def _conversion(fault: CtfFault, ctx: ErrorContext) -> FixDraft:
    """Return advice that takes the columns to be in the streams' order, which the user has to confirm."""
    parts, start = [], 0
    for column in columns_of(fault.reader):
        parts.append(f"{'|' + column.field!r}, *row[{start}:{start + column.size}]")
        start += column.size
    delimiter = next((mark for mark in ",;" if mark in fault.flaw.text), None)
    has_header = any(character.isalpha() and character not in "eE" for character in fault.flaw.text)
    path = repr(fault.flaw.line.path)
    skipped = 1 if has_header else 0
    return ctx.fix("convert", path=path, delimiter=repr(delimiter), skipped=skipped, parts=", ".join(parts))
