from typing import Any, List, Optional

from cntk_nbhelp.ruleapi import UNKNOWN, CrashContext, Expr, Finding, code, edits, roles

MAX_ROUNDS = 1000


def on_crash(ctx: CrashContext) -> Optional[Finding]:
    """Report a layer or parameter whose size comes to 0; failing that, one whose size cannot be worked out."""
    if not ctx.divided_by_zero or not ctx.cntk_functions:
        return None
    sizes = [
        (call, size)
        for call in ctx.calls(*roles.WEIGHT_MAKERS)
        for size in [call["num_filters"] or call["shape"]]
        if size
    ]
    for call, size in sizes:
        if any(map(_has_zero, _values(size, ctx))):
            origin = size.origin
            is_quotient = not origin.is_tuple and any(part.operator in ("/", "//") for part in origin.parts)
            fixes = [ctx.fix("at_least_one", edits.replace(origin, f"max(1, {origin.text})"))] if is_quotient else []
            return ctx.finding("seen", at=size, fixes=fixes, call=call, size=_size_words(size, ctx))
    for call, size in sizes:
        if size.value is UNKNOWN:
            return ctx.finding("unknown", at=size, call=call, size=_size_words(size, ctx))
    return ctx.finding() if ctx.was_computing else None


def _size_words(size: Expr, ctx: CrashContext) -> str:
    is_computed = size.origin != size and not size.origin.is_literal
    return ctx.say("computed", size=size, origin=size.origin) if is_computed else code(size.text)


def _values(size: Expr, ctx: CrashContext) -> List[Any]:
    """Return a size's value and, if it is a loop's variable, the other values that it had."""
    binding = size.binding
    items = ctx.items_of(binding.iterable) if binding and binding.iterable and not binding.unpacked else None
    return [size.value, *(items or ())[:MAX_ROUNDS]]


def _has_zero(size: Any) -> bool:
    return any(type(part) is int and part == 0 for part in (size if type(size) is tuple else [size]))
