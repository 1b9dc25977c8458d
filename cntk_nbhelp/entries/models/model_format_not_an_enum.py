from typing import Any, List, Optional

from cntk_nbhelp.facts.upgrading import cells_in_use
from cntk_nbhelp.ruleapi import SAFE, ErrorContext, Expr, Finding, TextEdit, edits, live, loops, ref

from ._access import LOADS, SAVE

ENUM = "cntk.ModelFormat"
MEMBERS = {"onnx": "ONNX", "1": "ONNX", "true": "ONNX", "cntk": "CNTKv2", "cntkv2": "CNTKv2", "0": "CNTKv2"}


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a format that is a string or a number, or a member that is misspelt or sought outside the enum."""
    failed, passed = ctx.failing, ctx.argument("format")
    if failed and failed.is_attribute:
        return _no_such_attribute(failed, ctx)
    if passed is None or not ctx.failed_in(*LOADS, SAVE) or live.is_cntk(passed.value, "ModelFormat"):
        return None
    member = _member_for(passed.value)
    formats = _formats_passed(ctx)
    places = [passed.code, *(other for other in formats if _member_for(other.value) == member)]
    changes = dict.fromkeys(change for place in places if place for change in _as_members(place, member, formats))
    fixes = [ctx.fix("pass_member", changes, member=member)] if member else []
    return ctx.finding(at=passed.code, fixes=fixes, what=live.describe_setting(passed.value))


def _no_such_attribute(failed: Expr, ctx: ErrorContext) -> Optional[Finding]:
    member = _member_for(failed.spelling)
    if _is_of_enum(failed):
        parts = (part for cell in cells_in_use(ctx) for part in ctx.root(cell).parts)
        alike = [part for part in parts if part.spelling == failed.spelling and _is_of_enum(part)] or [failed]
        fix = ctx.fix("respell", [edits.rename(use, member) for use in alike], safety=SAFE, member=member)
        return ctx.finding("misspelt", fixes=[fix] if member else [], name=failed.spelling)
    formats = _formats_passed(ctx) if member else []
    if failed not in formats:
        return None
    changes = [edits.replace(use, f"{ref(ENUM)}.{member}") for use in formats if use.text == failed.text]
    return ctx.finding("outside_enum", fixes=[ctx.fix("pass_member", changes, member=member)], given=failed)


def _is_of_enum(written: Expr) -> bool:
    return written.owner is not None and written.owner.refers_to(ENUM)


def _formats_passed(ctx: ErrorContext) -> List[Expr]:
    return list(filter(None, (call["format"] for call in ctx.calls(SAVE, *LOADS))))


def _as_members(place: Expr, member: str, formats: List[Expr]) -> List[TextEdit]:
    """Return the edits that make a format a member. Where a loop runs over several formats, each gets its own."""
    origin, binding = place.origin, place.origin.binding
    loop = binding.target.enclosing_loop if binding and binding.iterable else None
    if binding is None or loop is None:
        return [edits.set_value(place, f"{ref(ENUM)}.{member}")]
    members = {item: _member_for(item.value) for item in loops.items_taken_by(origin)}
    serves_more = not set(loop.names(origin.spelling)) <= {binding.target, *formats}  # It may be the extension too.
    if serves_more or not all(members.values()):
        return []
    return [edits.replace(item, f"{ref(ENUM)}.{own}") for item, own in members.items()]


def _member_for(value: Any) -> str:
    """Return the name of the `ModelFormat` member that a string or a number stands for, or nothing."""
    text = str(value).lower().rpartition(".")[2] if type(value) in (str, int, bool) else ""
    return MEMBERS.get(text, "")
