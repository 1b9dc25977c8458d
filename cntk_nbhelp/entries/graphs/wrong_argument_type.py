import re
from functools import partial
from types import FunctionType
from typing import Any, Callable, Optional, Sequence, Tuple

from cntk_nbhelp.facts.mixups import swap_with_fitting
from cntk_nbhelp.ruleapi import UNKNOWN, ErrorContext, Expr, Finding, FixDraft, edits, live


def _of_type(*types: type) -> Callable[[Any], bool]:
    """Return a test that accepts None and values of exactly these types."""
    return lambda value: value is None or type(value) in types


def _is_tensor(value: Any) -> bool:
    is_plain_list = type(value) is list and not any(map(live.is_cntk, value[:10]))
    return live.as_variable(value) is not None or live.is_array(value) or live.is_number(value) or is_plain_list


def _is_shape(value: Any) -> bool:
    sizes = live.as_list(value)
    return all(live.is_number(size) and type(size) is not float for size in sizes)


def _is_count(value: Any) -> bool:
    return _of_type(int, tuple)(value) and not (type(value) is int and value < 0)


# Each row has the names that CNTK's functions give to a kind of parameter, its phrase, and the test of a value.
_KINDS: Sequence[Tuple[str, str, Callable[[Any], bool]]] = (
    (r"(.*_)?(name|filename|path)|field", "string", _of_type(str)),
    (r"num_.*|.*_(size|dim|count|step)|k|seed|groups|device_id", "count", _is_count),
    (r"alpha|beta|gamma|(.*_)?scale|epsilon|dropout_rate", "number", _of_type(int, float)),
    (r"is_.*|needs_gradient|keepdims|sparse_output|spatial|bidirectional|randomize", "flag", _of_type(bool)),
    (r"x|operand|left|right|output|target|.*_vector|seq|flag|value_if_.*|mean|eval_function", "node", _is_tensor),
    (r"root|node|model", "model", lambda value: value is None or live.is_cntk(value, "Function", "Variable")),
    (r"(filter_|.*window_)?shape", "shape", _is_shape),
    (r"auto_padding|sharing", "flags", _of_type(list, tuple)),
    (r"axis", "axis", lambda value: _of_type(int, list, tuple)(value) or live.is_cntk(value, "Axis")),
    (r"dynamic_axes", "axes", lambda value: _of_type(list, tuple)(value) or live.is_cntk(value)),
    (r"pooling_type", "pooling", _of_type(int)),
    (r"device", "device", lambda value: value is None or live.is_cntk(value, "DeviceDescriptor")),
)


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the first argument whose value is not of the kind that CNTK means by the parameter's name."""
    for parameter, value, given in ctx.arguments:
        kind, fits = next(((kind, fits) for names, kind, fits in _KINDS if re.fullmatch(names, parameter)), ("", None))
        if not (fits and given and ctx.failing and ctx.entry_frame) or value is UNKNOWN or fits(value):
            continue
        wanted, conversion = ctx.say(kind), _convert(given, value, kind, ctx)
        swap = None if conversion else swap_with_fitting(given, partial(_is_known_and_fits, fits))
        return ctx.finding(
            at=given,
            fixes=swap.fixes if swap else [conversion or ctx.fix("pass", wanted=wanted, parameter=parameter)],
            parameter=parameter,
            function=ctx.failing.name or ctx.entry_frame.function,
            wanted=wanted,
            given=given if given.names() else "It",
            description=live.describe(value) if kind == "node" else live.describe_setting(value),
            origin=None if given.origin == given else given.origin,
        )
    return None


def _is_known_and_fits(fits: Callable[[Any], bool], value: Any) -> bool:
    return value is not None and value is not UNKNOWN and fits(value)


def _convert(given: Expr, value: Any, kind: str, ctx: ErrorContext) -> Optional[FixDraft]:
    if kind == "string" and (type(value) is int or live.package_of(type(value)) == "pathlib"):
        converter = "str"
    elif kind == "count" and live.is_number(value) and value >= 0 and float(value).is_integer():
        converter = "int"
    elif kind == "shape" and type(value) is float and value.is_integer():
        made = given.origin
        change = edits.set_operator(made, "//") if made.operator == "/" else edits.wrap(given, "int")
        return ctx.fix("whole", change)._replace(chain=given.trail)
    elif kind == "number" and live.is_numpy_scalar(value):
        converter = "float"
    elif kind == "flag" and live.is_number(value):
        converter = "bool"
    elif live.is_cntk(value, "Trainer"):
        return ctx.fix("its_model", edits.suffix(given, ".model"))
    elif live.is_a(value, FunctionType) and not value.__code__.co_argcount:
        return ctx.fix("call", edits.suffix(given, "()"))
    else:
        return None
    return ctx.fix("convert", edits.wrap(given, converter), converter=converter)
