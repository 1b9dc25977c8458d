from typing import Any, Optional

from cntk_nbhelp.ruleapi import ErrorContext, Finding, edits, live, roles, safe_if, uses

MAX_RANK = 6


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a parameter that has no shape, or an array in the place of its shape."""
    call, shape = ctx.failing_call(*roles.PARAMETERS), ctx.argument("shape")
    if call is None or shape is None:
        return None
    if shape.value is None:
        return ctx.finding("no_shape")
    array, given = shape.value, shape.code
    if not (given and live.is_array(array)):
        return None
    fixes, holds_floats = [], array.dtype.kind == "f"
    if _could_be_sizes(array):
        sizes = f"map(int, {given.text})" if holds_floats else f"{given.operand}.tolist()"
        fixes.append(ctx.fix("sizes", edits.replace(given, f"tuple({sizes})")))
    if call.positional == [given] and not call["init"]:
        is_certain = not fixes and live.dtype_text(array) == "float32" and uses.is_steady(given)
        as_init = ctx.fix("init", edits.by_keyword(given, "init"), safety=safe_if(is_certain))
        fixes = [as_init, *fixes] if holds_floats else [*fixes, as_init]
    return ctx.finding(
        "array", at=given, fixes=fixes, function=call.name, given=given, description=live.describe(array)
    )


def _could_be_sizes(array: Any) -> bool:
    is_short = array.ndim == 1 and array.size <= MAX_RANK and array.dtype.kind in "iuf"
    return is_short and all(size >= -1 and size % 1 == 0 and size != 0 for size in array.tolist())
