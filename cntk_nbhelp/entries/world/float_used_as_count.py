from typing import Iterator, List, Optional, Tuple

from cntk_nbhelp.facts.surroundings import is_beside_cntk, without_overlaps
from cntk_nbhelp.ruleapi import UNKNOWN, ErrorContext, Expr, Finding, TextEdit, edits, live, uses

_ROUNDINGS = ("round", "around", "round_", "rint", "floor", "ceil", "fix", "trunc")
# These take other numbers too, so only the argument with this place and name is a count.
_COUNTS = {
    "linspace": (2, "num"),
    "logspace": (2, "num"),
    "normal": (2, "size"),
    "uniform": (2, "size"),
    "randint": (2, "size"),
    "binomial": (2, "size"),
    "choice": (1, "size"),
    "full": (0, "shape"),
    "repeat": (1, "repeats"),
    "tile": (1, "reps"),
    "roll": (1, "shift"),
    "pad": (1, "pad_width"),
}


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an index, size or count that is a float. Old NumPy allowed that, and Python 2's `/` gave an integer."""
    failed = ctx.failing
    if failed is None or not is_beside_cntk(ctx):
        return None
    floats = [count for part in _counts(failed) for count in _numbers(part) if _is_float(count)]
    if not floats:
        return None
    is_division = all(_divisions(count) for count in floats)
    fix = ctx.fix("floor" if is_division else "int", without_overlaps(map(_made_whole, floats)))
    return ctx.finding("division" if is_division else "", at=floats[0], fixes=[fix], count=floats[0])


def _counts(failed: Expr) -> List[Expr]:
    """Return the parts of the failing code that must be whole numbers."""
    if not (failed.is_call or failed.index or failed.operator == "*"):  # Only the statement is known.
        ranges = (failed.enclosing_loop or failed).calls("builtins.range")
        return [
            *(part.index for part in failed.parts if part.index),
            *(each for call in ranges for each in call.arguments),
        ]
    if failed.index:
        return [failed.index]
    if failed.operator == "*":
        return failed.operands
    place = _place_of_count(failed)
    return list(filter(None, [failed.argument(*place)])) if place else failed.arguments


def _place_of_count(call: Expr) -> Optional[Tuple[int, str]]:
    """Return the position and name of the count, if the call is of a function that takes other numbers too."""
    # A generator's method, or a name from NumPy's `*`, may not resolve.
    package = call.target.partition(".")[0] if call.is_resolved else ""
    name = call.name if package else call.function.origin.spelling
    if name == "sample":  # NumPy's and pandas' take their count first.
        return (1, "k") if package == "random" or (not package and len(call.arguments) > 1) else None
    return _COUNTS.get(name) if package in ("numpy", "mtrand", "") and not call.is_method_call("repeat") else None


def _numbers(code: Expr) -> Iterator[Expr]:
    """Yield the single numbers of a shape, a slice or a list of indices."""
    parts = code.origin.items or list(filter(None, code.bounds))
    for part in parts:
        yield from _numbers(part)
    if not parts:
        yield code.operands[0] if code.operator == "-" and len(code.operands) == 1 else code


def _is_float(code: Expr) -> bool:
    value, origin = code.value, code.origin
    if value is not UNKNOWN:
        return live.is_a(value, float) or live.type_name(value) in ("float32", "float64")
    if origin.owner and origin.is_subscript and live.is_array(origin.owner.value):
        return bool(origin.owner.value.dtype.kind == "f")
    is_rounded = origin.is_call and origin.target.startswith("numpy.") and origin.name in _ROUNDINGS
    return is_rounded or origin.operator == "/" or any(map(_is_float, origin.operands))


def _divisions(code: Expr) -> List[Expr]:
    """Return the divisions of whole numbers that make an expression a float, if nothing else does."""
    origin = code.origin
    inner = [_divisions(operand) for operand in origin.operands if _is_float(operand)]
    if not all(inner):
        return []
    return [*(each for found in inner for each in found), *([origin] if origin.operator == "/" else [])]


def _made_whole(count: Expr) -> List[TextEdit]:
    """Return the edits that make a count whole, with `//` in place of `/` or else with `int`."""
    divisions, origin = _divisions(count), count.origin
    # A fraction that something else reads may be wanted there.
    if divisions and all(count.contains(each) or _only_counts(each, count) for each in divisions):
        return [edits.set_operator(division, "//") for division in divisions]
    is_whole = origin.is_call and origin.name in _ROUNDINGS and len(origin.arguments) == 1
    return [edits.wrap(origin if is_whole else uses.unshared_definition(count, _is_in_index), "int")]


def _is_in_index(use: Expr) -> bool:
    holder = use.holder
    return holder is not None and (holder.index == use or _is_in_index(holder))


def _only_counts(division: Expr, count: Expr) -> bool:
    """Return whether no other use of the count's name is in a division, where the fraction could matter."""
    others = (other for name in count.names() for other in uses.other_uses(name) if name.origin.contains(division))
    return not any(other.holder and other.holder.operator == "/" for other in others)
