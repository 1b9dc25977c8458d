from typing import List, Optional

from cntk_nbhelp.facts.inputs import declared_shape, named_inputs
from cntk_nbhelp.facts.mixups import likely_choices, ranked, size_mixups
from cntk_nbhelp.ruleapi import ErrorContext, Finding, FixDraft, TextEdit, edits

from ._batches import flattened, indices_in
from ._one_hot import OneHotCall, failed_one_hot

_COUNTING = ("builtins.len", "builtins.max", "builtins.int", "numpy.max")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an index that is not below the number of classes of `Value.one_hot`."""
    call = failed_one_hot(ctx)
    indices = flattened(indices_in(call.rows)) if call else []
    if call is None or not indices or type(call.size) is not int or max(indices) < call.size:
        return None
    low, high = min(indices), max(indices)
    room = ctx.fix("make_room", _one_more(ctx, call) if high == call.size else None, needed=high + 1)
    own_size = _size_of_input(ctx, call, high)
    return ctx.finding(
        at=call.batch_code,
        fixes=[*([own_size] if own_size else _other_sizes(ctx, call, high)), room, ctx.fix("renumber")],
        evidence=[*call.passed_in(), ctx.say("from_one") if low >= 1 and high == call.size else ""],
        excerpts=[call.size_code.origin.excerpt(f"{call.size} classes")]
        if call.size_code and call.size_code.is_reference
        else [],
        batch=call.batch_code or "The batch",
        classes=call.size_code if call.size_code and not call.size_code.is_literal else "The number of classes",
        size=call.size,
        largest=call.size - 1,
        low=low,
        high=high,
    )


def _size_of_input(ctx: ErrorContext, call: OneHotCall, high: int) -> Optional[FixDraft]:
    """Return the fix for a size that belongs to another input, where the one that is fed has room already."""
    failing = ctx.failing
    pairs = (pair for part in failing.statement.parts for pair in part.pairs) if failing else ()
    key = next((key for key, data in pairs if failing and data.contains(failing)), None)
    if not (key and call.size_code and key.is_cntk("Variable")) or key.value.shape[-1:] <= (high,):
        return None
    change = edits.replace(call.size_code, f"{key.operand}.shape[-1]")
    return ctx.fix("size_of_input", change, input=key.value, size=key.value.shape[-1])


def _other_sizes(ctx: ErrorContext, call: OneHotCall, high: int) -> List[FixDraft]:
    """Return the fixes that take the size of the smallest input with room, in place of one that serves another."""
    roomy = sorted((each for each in named_inputs(ctx) if each.shape[-1:] > (high,)), key=lambda each: each.shape)
    choices = (size_mixups(call.size_code, each.shape[-1], declared_shape(ctx, each)) for each in roomy)
    return next(filter(None, (ranked(*likely_choices(found)) for found in choices)), [])


def _one_more(ctx: ErrorContext, call: OneHotCall) -> Optional[TextEdit]:
    """Return the edit to a size that is counted in one place, for the inputs too."""
    size = call.size_code and call.size_code.origin
    if size is None or not (size.is_call_of(*_COUNTING) or size.is_method_call("max")):
        return None
    shapes = (declared_shape(ctx, variable) for variable in named_inputs(ctx) if variable.shape == (call.size,))
    return edits.suffix(size, " + 1") if all(shape and shape.origin == size for shape in shapes) else None
