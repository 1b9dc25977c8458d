from typing import Any, List, Optional

from cntk_nbhelp.facts.operands import operands_of
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, TextEdit, edits, live


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the shape of the tensor that a subscript or `slice` reaches past."""
    operands, failed = operands_of(ctx), ctx.failing
    if not operands or failed is None or not (failed.is_subscript or failed.is_call_of("cntk.slice")):
        return None
    slots: Any = {"operand": operands[0].label, "has": operands[0].fact, "slice": failed}
    changes = _lengths_to_ends(ctx, operands[0].shape) if failed.is_call else []
    if changes:
        begin, end = failed["begin_index"], failed["end_index"]
        is_backwards = begin and end and type(begin.value) is type(end.value) is int and begin.value > end.value
        swap = ctx.fix("swap", edits.swap(begin, end)) if begin and end and is_backwards else None
        return ctx.finding("length", at=end, fixes=[ctx.fix("end", changes), swap], **slots)
    return ctx.finding(**slots)


def _lengths_to_ends(ctx: ErrorContext, shape: live.Shape) -> List[TextEdit]:
    """Return the edits for a `slice` that ends no later than it begins, and fits if its ends are read as lengths."""
    axis, begin, end = (ctx.argument(name) for name in ("axis", "begin_index", "end_index"))
    if not (axis and begin and end and begin.code and end.code):
        return []
    axes, starts, lengths = (each.value if type(each.value) is list else [each.value] for each in (axis, begin, end))
    firsts, lasts = (begin.code.items, end.code.items) if type(end.value) is list else ([begin.code], [end.code])
    is_plain = all(type(number) is int for number in (*axes, *starts, *lengths))
    if not is_plain or len(set(map(len, (axes, starts, lengths, firsts, lasts)))) != 1:
        return []
    runs = list(zip(axes, starts, lengths))
    fits = all(-len(shape) <= at < len(shape) and 0 <= start < start + size <= shape[at] for at, start, size in runs)
    if not fits or all(start < size for _, start, size in runs):
        return []
    pairs = [(first, last) for first, last in zip(firsts, lasts) if first.text != "0"]
    return [edits.replace(last, f"{_term(first)} + {_term(last)}") for first, last in pairs]


def _term(number: Expr) -> str:
    """Return the code of a number as a term of a sum, in brackets only if it needs them."""
    return number.text if number.operator in ("+", "-", "*", "//") else number.operand
