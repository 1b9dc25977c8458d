from typing import Any, Optional

from cntk_nbhelp.facts.ctc import blank_uses
from cntk_nbhelp.facts.readers import MLF, all_readers
from cntk_nbhelp.files.speech import state_list
from cntk_nbhelp.ruleapi import ErrorContext, Finding, FixDraft, code, edits, live


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a `blankTokenId` or a `delayConstraint` that is not a plain `int`."""
    blank, scores = ctx.argument("blankTokenId"), ctx.argument("features")
    shape = scores and live.shape_of(scores.value)
    if not blank or not blank.code or not shape:
        return None
    if type(blank.value) is int and blank.value >= 0:
        return _wrong_delay(ctx)
    value, origin, classes = blank.value, blank.code.origin, shape[-1]
    index = _index_meant(value, classes, ctx)
    fix: Optional[FixDraft] = ctx.fix("convert", edits.wrap(origin, "int"))
    if index is None and _holds_one_integer(value) and 0 <= int(value) < classes:
        why = ctx.say("holder")
    elif live.is_number(value) and value >= 0:
        why = ctx.say("number")
        if value != int(value):
            fix = None
    else:
        # A name for the blank's symbol keeps its value, which other code may need.
        places = [use if type(value) is str else use.origin for use in blank_uses(blank.code, ctx)]
        changes = [edits.replace(place, str(index)) for place in places]
        why = ctx.say("place", classes=classes, last=classes - 1)
        fix = None if index is None else ctx.fix("index", changes, index=index)
    names = [step for step in blank.code.trail if step.is_reference and step != origin]
    description = f"a `numpy.{live.type_name(value)}`" if live.is_numpy_scalar(value) else live.describe_setting(value)
    name = names[-1] if names else code("blankTokenId")
    return ctx.finding(at=origin, fixes=[fix], name=name, description=description, why=why)


def _holds_one_integer(value: Any) -> bool:
    if live.is_array(value):
        return bool(value.size == 1 and value.dtype.kind in "iu")
    return type(value) is str and value.isdecimal()


def _index_meant(value: Any, classes: int, ctx: ErrorContext) -> Optional[int]:
    """Return the class that None, a negative number or a symbol of the state list stands for."""
    if value is None:
        return classes - 1
    if live.is_number(value):
        return classes + int(value) if value >= -classes else None
    lists = (state_list(reader.file.text) for reader in all_readers(ctx, MLF) if reader.file.text)
    return next((states.index(value) for states in lists if states and type(value) is str and value in states), None)


def _wrong_delay(ctx: ErrorContext) -> Optional[Finding]:
    delay = ctx.argument("delayConstraint")
    if delay is None or delay.code is None or type(delay.value) is int:
        return None
    fixes = [ctx.fix("convert", edits.wrap(delay.code, "int"))] if live.is_number(delay.value) else []
    return ctx.finding("delay", at=delay.code, fixes=fixes, description=live.describe_setting(delay.value))
