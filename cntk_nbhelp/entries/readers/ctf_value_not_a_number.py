import re
from typing import List, Optional, Tuple

from cntk_nbhelp.facts.reader_edits import openings_for_writing
from cntk_nbhelp.facts.strings import quoted
from cntk_nbhelp.files import ctf
from cntk_nbhelp.ruleapi import ErrorContext, Finding, FixDraft, edits

from ._ctf import Cleaning, CtfFault, cleaned_copy, ctf_fault, cures

_SPACES = Cleaning("with_spaces", "with only spaces between its values", r"[][(),;]", " ")
_INDICES = Cleaning("with_whole_indices", "with each sparse index as a whole number", r"\.0*(?=:)", "")
_ZEROS = Cleaning("with_leading_zeros", "with a 0 before each bare decimal point", r"(?<!\d)\.(?=\d)", "0.")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a value that the reader cannot parse, and say what it is instead."""
    fault = ctf_fault(ctx, ctf.NOT_A_NUMBER)
    if fault is None:
        return None
    why, fixes = _reason_and_fixes(fault, ctx)
    return ctx.finding(fixes=fixes, excerpts=fault.excerpts("not a number"), why=why, **fault.slots)


def _reason_and_fixes(fault: CtfFault, ctx: ErrorContext) -> Tuple[str, List[Optional[FixDraft]]]:
    value = fault.flaw.text.lower().lstrip("+-")
    if value in ("nan", "inf", "infinity", "none", "null", "na"):
        return ctx.say("not_finite"), [ctx.fix("drop")]
    if "..." in fault.flaw.line.text:
        return ctx.say("abridged"), [ctx.fix("write_all")]
    if set(value) & set("[](),;"):
        return ctx.say("punctuation"), [_join_with_spaces(fault, ctx), cleaned_copy(fault, _SPACES)]
    if value.startswith("."):
        return ctx.say("bare_point"), [cleaned_copy(fault, _ZEROS)]
    if re.search(_INDICES.pattern, value):
        return ctx.say("float_index"), [cleaned_copy(fault, _INDICES)]
    return ctx.say("only_pairs" if fault.stream.is_sparse.value else "only_numbers"), []


def _join_with_spaces(fault: CtfFault, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix for the `','.join(...)` that wrote the file, if the notebook has it."""
    blocks = (opening.statement for opening in openings_for_writing(fault.flaw.line.path, ctx))
    joins = [call for block in blocks for call in block.calls() if call.is_method_call("join")]
    separators = [each for each in (call.receiver for call in joins) if each and each.is_literal]
    commas = [each for each in separators if str(each.value).strip() in (",", ";")]
    if not commas or not cures(fault, _SPACES._replace(pattern="[,;]")):
        return None
    return ctx.fix("join", [edits.replace(each, quoted(" ", each)) for each in commas], **fault.slots)
