import sys
from typing import Iterator, List, Optional

from cntk_nbhelp.facts.feed import data_fed, fed_by_calling
from cntk_nbhelp.facts.sources import arrays_behind
from cntk_nbhelp.ruleapi import CellContext, Expr, Finding, edits, live, ref, roles

TRIGGER_NAMES = ("train_minibatch", "train", "test_minibatch", "test", "eval", "forward", "grad")
TRIGGER_OUTPUT = 'your data is of type "float64"'

_MAKE_DOUBLES = (
    *("numpy.zeros", "numpy.ones", "numpy.eye", "numpy.linspace"),
    *(f"numpy.random.{name}" for name in ("rand", "randn", "random", "normal", "uniform")),
)


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report each float64 array that was fed to a float32 input. CNTK's own warning comes only once."""
    warned = list(getattr(sys.modules["cntk.core"], "__warningregistry__", ()))
    if not any(type(key) is tuple and TRIGGER_OUTPUT in key[0] and "float32" in key[0] for key in warned):
        return
    has_just_warned = TRIGGER_OUTPUT in ctx.cntk_output
    pairs = [*data_fed(ctx, *roles.FEEDING), *(fed_by_calling(ctx) if has_just_warned else ())]
    found = [(key, doubles) for key, data in pairs if not _takes_doubles(ctx, key) for doubles in _doubles_behind(data)]
    for key, doubles in found:
        binding = doubles.binding
        place = binding.value if binding and binding.value and not binding.unpacked else doubles
        fix = ctx.fix("cast", edits.replace(place, f"{place.operand}.astype({ref('numpy.float32')})"), data=doubles)
        yield ctx.finding("found", at=place, fixes=[fix], data=doubles, input=key or "the input")
    if has_just_warned and not found and not ctx.is_reported:
        yield ctx.finding()


def _takes_doubles(ctx: CellContext, key: Optional[Expr]) -> bool:
    """Return whether the input is float64. If it is not known, any input of a named model may be it."""
    variable = live.as_variable(ctx.value(key))
    inputs = [variable] if variable is not None else [each for _, model in ctx.models() for each in model.arguments]
    return any(live.dtype_text(each) == "float64" for each in inputs)


def _doubles_behind(data: Expr) -> List[Expr]:
    """Return the code for the float64 arrays that the data comes from, unless it is cast on the way."""
    made = data.origin
    is_cast = data.value.dtype.name != "float64" if live.is_array(data.value) else any(map(_casts, made.calls()))
    if is_cast:
        return []
    doubles = [place for place, array in arrays_behind(data) if array.dtype.name == "float64"]
    is_new = made.is_call_of(*_MAKE_DOUBLES) or made.is_method_call("rand", "randn", "normal", "uniform")
    return [made] if is_new and not doubles and not _casts(made) else doubles


def _casts(call: Expr) -> bool:
    """Return whether a call sets or changes the dtype of its result."""
    is_given_type = any(each.refers_to("numpy.float32") or _is_type_name(each.value) for each in call.arguments)
    return (
        is_given_type or "dtype" in call.keywords or call.is_method_call("astype") or call.is_call_of("numpy.float32")
    )


def _is_type_name(value: object) -> bool:
    return type(value) is str and value in ("float32", "f", "f4")
