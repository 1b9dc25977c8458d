from typing import Any, Iterator, List, Optional

from cntk_nbhelp.facts.sizes import separate_sizes
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, TextEdit, code, edits, live, ref, roles

MAX_LISTED = 4
_WEIGHTS = (*roles.PARAMETERS, *roles.CONSTANTS)
_MAKE_DOUBLES = ("rand", "randn", "normal", "uniform", "zeros", "ones", "eye", "array", "linspace")
_FLOAT32 = ref("numpy.float32")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the inputs, parameters or constants whose precision is not that of the rest of the graph."""
    leaves = list({live.identity(leaf): leaf for leaf in _leaves(ctx)}.values())
    odd = [leaf for leaf in leaves if live.dtype_text(leaf) in ("float64", "float16")]
    usual = [leaf for leaf in leaves if live.dtype_text(leaf) == "float32"]
    if not odd or not usual:
        return None
    odd.sort(key=lambda leaf: ctx.name_of(leaf) is None)
    usual.sort(key=lambda leaf: not leaf.is_input)
    culprit, dtype = odd[0], live.dtype_text(odd[0])

    is_on_purpose = any(leaf.is_input for leaf in odd) and any(leaf.is_parameter for leaf in odd)
    left_behind = ctx.origin_of(usual[0]) if is_on_purpose and all(leaf.is_input for leaf in usual) else None
    if left_behind and left_behind.is_call_of(*roles.INPUTS):
        change = edits.set_argument(left_behind, "dtype", ref(f"numpy.{dtype}"))
        fix = ctx.fix("declare", change, name=usual[0], dtype=dtype)
        return ctx.finding("left_behind", at=left_behind, fixes=[fix], name=usual[0], other=culprit, dtype=dtype)

    makers = _makers(odd, ctx)
    first = makers[0] if makers else None
    # A second size is taken for `dtype`, where 2 and 4 happen to be CNTK's numbers for float64 and float16.
    misread = separate_sizes(first, ctx) if first and first.is_call_of(*roles.INPUTS) else None
    if misread:
        return misread._replace(evidence=[ctx.say("second_size", name=culprit, dtype=dtype)])
    name = ctx.label(culprit, code(first.text) if first else "A constant")
    array = _initial_value(first) if first and not first["dtype"] else None
    changes = [*map(_as_float32, makers), *_data_casts(makers, odd, ctx)]
    return ctx.finding(
        "odd",
        at=first,
        fixes=[ctx.fix("convert" if len(makers) == 1 else "convert_all", changes, name=name)] if makers else [],
        evidence=[ctx.say("made", call=each, dtype=dtype) for each in makers[:MAX_LISTED]],
        name=name,
        dtype=dtype,
        description=live.describe(culprit),
        other=ctx.label(usual[0], "another operand"),
        reason=ctx.say("from_array", array=array) if array else ctx.say("default"),
    )


def _leaves(ctx: ErrorContext) -> Iterator[Any]:
    """Yield the inputs, parameters and constants behind the failing call."""
    pending = [argument.value for argument in ctx.arguments]
    for value in pending:
        if type(value) in (list, tuple) and len(pending) < 100:
            pending += [item for item in value[:10] if live.is_cntk(item)]
        elif live.is_cntk(value, "Trainer"):
            pending += [value.loss_function, value.evaluation_function]
        elif live.is_cntk(value, "Variable") and not value.is_output:
            yield value
        elif live.is_cntk(value, "Variable", "Function"):
            yield from (leaf for step in live.operations(value) for leaf in step.inputs if not leaf.is_output)


def _makers(odd: List[Any], ctx: ErrorContext) -> List[Expr]:
    """Return the calls that made these leaves, and then the others that are like them and would fail next."""
    alike = [each for _, each in ctx.instances("Variable") if live.dtype_text(each) == live.dtype_text(odd[0])]
    weights = [each for each in alike if each.is_parameter or each.is_constant]
    inputs = [each for each in alike if each.is_input and odd[0].is_input]
    made = [ctx.origin_of(leaf) for leaf in (*odd, *weights, *inputs)]
    for name in filter(None, map(ctx.name_of, (*odd, *weights))):
        binding = ctx.expression(name).names()[0].binding
        if binding and binding.value and binding.value.element:  # It is like `W, b = [parameter(init=a) for a in ...]`.
            made += binding.value.calls(*_WEIGHTS)
    made += [call for call in reversed(list(ctx.calls(*_WEIGHTS))) if not call["dtype"] and _is_given_doubles(call)]
    return [call for call in dict.fromkeys(made) if call and call.is_call_of(*_WEIGHTS, *roles.INPUTS)]


def _initial_value(maker: Expr) -> Optional[Expr]:
    return maker["init"] or maker["value"]


def _is_given_doubles(maker: Expr) -> bool:
    """Return whether a parameter or constant starts from a float64 array, as its value or its code shows."""
    source = _initial_value(maker)
    if source is None:
        return False
    if live.is_array(source.value):
        return live.dtype_text(source.value) == "float64"
    parts = list(source.origin.parts)
    is_converted = any(
        part.target == "numpy.float32" or part.is_method_call("astype") or "dtype" in part.keywords for part in parts
    )
    return not is_converted and any(part.target.startswith("numpy.") and part.name in _MAKE_DOUBLES for part in parts)


def _as_float32(maker: Expr) -> TextEdit:
    dtype = maker["dtype"]
    if dtype and dtype.origin != dtype and dtype.origin.refers_to("numpy.float64", "numpy.double", "numpy.float16"):
        return edits.replace(dtype.origin, _FLOAT32)  # It is a setting for the whole notebook.
    if dtype and maker.is_call_of(*roles.INPUTS) and maker.keyword("dtype"):
        return edits.remove_item(dtype)
    return edits.set_argument(maker, "dtype", _FLOAT32)


def _data_casts(makers: List[Expr], odd: List[Any], ctx: ErrorContext) -> Iterator[TextEdit]:
    """Yield casts of the data for inputs that become float32, which CNTK would otherwise convert on every call."""
    variables = (*odd, *(each for _, each in ctx.instances("Variable")))
    shapes = {each.shape for each in variables if each.is_input and ctx.origin_of(each) in makers}
    for name, array in ctx.variables:
        if live.is_array(array) and array.shape[1:] in shapes and live.dtype_text(array) == "float64":
            binding = next(ctx.bindings(name), None)
            source = binding.source if binding else ctx.origin_of(array)
            if source:
                yield edits.suffix(source, f".astype({_FLOAT32})")
