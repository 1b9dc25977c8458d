"""Describe an expression's graph node: from the live node if a name still holds it, and otherwise from the source.

The source is all there is for a model that was built and dropped inside a function, or whose kernel has died.
"""

from typing import Any, List, NamedTuple, Optional

from cntk_nbhelp.catalog.signatures import last_name
from cntk_nbhelp.context.base import Context
from cntk_nbhelp.live.descriptions import Shape
from cntk_nbhelp.live.endings import LINEAR, ending_of
from cntk_nbhelp.live.graph import operations
from cntk_nbhelp.live.objects import as_variable, is_array, is_cntk
from cntk_nbhelp.live.values import is_number
from cntk_nbhelp.semantic import roles
from cntk_nbhelp.semantic.bindings import key_of
from cntk_nbhelp.semantic.expr import Expr

from .stages import MAX_DEPTH, activation_named, is_over_steps, layer_option, stages_of, sure_origin

_ACTIVATIONS = ("cntk.softmax", "cntk.sigmoid", "cntk.relu", "cntk.tanh")
_ELEMENTWISE = tuple(
    f"cntk.{name}" for name in ["exp", "log", "clip", "abs", "sqrt", "square", "softplus", "reciprocal", "negate"]
)
_KEEP_VALUES = ("cntk.dropout", "cntk.alias", "cntk.sequence.last", "cntk.sequence.first")
_OPERATORS = {
    "+": "cntk.plus",
    "-": "cntk.minus",
    "*": "cntk.element_times",
    "/": "cntk.element_divide",
    "@": "cntk.times",
}


class Tensor(NamedTuple):
    """A graph node, as far as it is known. The rest is left empty."""

    shape: Optional[Shape] = None
    is_input: bool = False
    is_learned: bool = False
    is_data: bool = False  # It is an input, or is computed from inputs with no weights.
    activation: str = ""  # This is what it ends in. It is LINEAR for weights and a bias with nothing after them.
    activator: Optional[Expr] = None  # This is `softmax(z)`, or a `softmax` passed to a layer or listed after one.
    layer: Optional[Expr] = None  # This is the last `Dense(...)`.


def tensor_of(code: Expr, ctx: Context, depth: int = 0, node: Any = None) -> Tensor:
    """Return what is known of an expression's node. `node` is that node, if the caller has found that in a graph."""
    written = _tensor_from_source(code, ctx, depth + 1) if depth < MAX_DEPTH else Tensor()
    node = live_value(code, ctx) if node is None else node
    variable = as_variable(node)
    if variable is None:
        return written
    activation = ending_of(node)
    learned = is_learned(node)
    activator, layer = (written.activator, written.layer) if written.activation == activation else (None, None)
    return Tensor(
        _if_fully_known(tuple(variable.shape)) or written.shape,
        variable.is_input,
        learned,
        variable.is_input or (written.is_data and not learned),
        activation,
        activator,
        layer,
    )


def live_value(code: Expr, ctx: Context) -> Any:
    """Return what the expression held when it ran, or None if its name has been set again since."""
    for step in code.trail:
        if not step.is_reference:
            continue
        first = next(step.find("name"), step)
        binding = first.binding
        if binding and binding.target.enclosing("def", "lambda", "comprehension"):
            kept = ctx.inferred_value(step)
            if is_cntk(kept):
                return kept
            continue
        latest = next(ctx.bindings(key_of(first)), None)
        is_current = binding is None or latest is None or binding.target == latest.target
        return ctx.value(step) if is_current else None
    return None


def shape_in_call(call: Expr, ctx: Context) -> Optional[Shape]:
    """Return the shape in `input_variable(shape)`, `parameter(shape)` or `Dense(shape)`."""
    shape = ctx.value(call["shape"])
    sizes = tuple(shape) if type(shape) in (tuple, list) else (shape,)
    is_whole = all(type(size) is int or (is_number(size) and "int" in type(size).__name__) for size in sizes)
    return _if_fully_known(tuple(map(int, sizes))) if is_whole else None


def _if_fully_known(shape: Shape) -> Optional[Shape]:
    return shape if all(size >= 0 for size in shape) else None


def has_weights(code: Expr) -> bool:
    """Return whether the source shows weights somewhere behind the expression."""
    return any(step.is_call_of(*roles.WEIGHT_MAKERS) for step in code.upstream)


def is_learned(node: Any) -> bool:
    """Return whether a live node depends on a parameter."""
    return any(operand.is_parameter for operation in operations(node) for operand in operation.inputs)


def sides_of(step: Expr, operator: str) -> List[Expr]:
    """Return the operands of `a - b`, or of `minus(a, b)`; none if the step is another operation."""
    if step.is_call_of(_OPERATORS[operator]):
        return list(filter(None, (step.argument(0, "left"), step.argument(1, "right"))))
    return step.operands if step.operator == operator and len(step.operands) == 2 else []


def operand_of(call: Expr) -> Optional[Expr]:
    """Return the first argument of a call, whatever CNTK names it."""
    names = call.signature.names if call.signature else ()
    return call.argument(0, *names[:1])


def _tensor_from_source(code: Expr, ctx: Context, depth: int) -> Tensor:
    origin = sure_origin(code)
    if origin is None:
        return Tensor()
    if origin.is_name:  # A parameter of a function under `@Function` is an input.
        binding = origin.binding
        is_input = bool(binding and binding.target.is_parameter and origin.enclosing("decorated"))
        return Tensor(is_input=is_input, is_data=is_input)
    factors = sides_of(origin, "@")
    if factors:
        return _product(factors[-1])
    terms = sides_of(origin, "+") or sides_of(origin, "-") or sides_of(origin, "*") or sides_of(origin, "/")
    if terms or origin.kind == "unary":
        return _combined(terms or origin.operands, ctx, depth)
    if origin.is_call_of(*roles.INPUTS):
        return Tensor(shape_in_call(origin, ctx), is_input=True, is_data=True)
    if origin.is_call_of(*roles.PARAMETERS):
        return Tensor(shape_in_call(origin, ctx))
    operand = operand_of(origin)
    return _result_of_call(origin, operand, ctx, depth) if operand else Tensor()


def _result_of_call(call: Expr, operand: Expr, ctx: Context, depth: int) -> Tensor:
    if call.is_call_of(*roles.CONSTANTS):
        return Tensor(operand.value.shape if is_array(operand.value) else None, is_data=True)
    if call.is_call_of(*_ELEMENTWISE):
        return _combined([operand], ctx, depth)
    if call.is_call_of(*_ACTIVATIONS, "cntk.log_softmax") and not is_over_steps(call):
        inner = tensor_of(operand, ctx, depth)
        learned = inner.is_learned or (not inner.is_data and has_weights(operand))
        return inner._replace(is_input=False, is_learned=learned, activation=call.name, activator=call)
    if call.is_call_of("cntk.one_hot", "cntk.reshape"):
        inner = tensor_of(operand, ctx, depth)
        is_whole = call.is_call_of("cntk.reshape") and len(call.arguments) == 2
        return Tensor(shape_in_call(call, ctx) if is_whole else None, False, inner.is_learned, inner.is_data)
    if call.is_call_of(*_KEEP_VALUES):
        return tensor_of(operand, ctx, depth)._replace(is_input=False)
    return _result_of_layers(stages_of(call.function, depth), operand, ctx, depth)


def _combined(terms: List[Expr], ctx: Context, depth: int) -> Tensor:
    """Return the result of arithmetic on one tensor, with numbers or a bias."""
    others = [term for term in terms if not is_number(term.value)]
    unweighted = [term for term in others if not term.origin.is_call_of(*roles.PARAMETERS)]
    inner = tensor_of(unweighted[0], ctx, depth) if len(unweighted) == 1 else Tensor()
    if unweighted == others:
        return Tensor(inner.shape, False, inner.is_learned, inner.is_data)
    return inner if inner.activation == LINEAR else Tensor()


def _product(weights: Expr) -> Tensor:
    if not weights.origin.is_call_of(*roles.PARAMETERS):
        return Tensor()
    shape = weights.origin["shape"]
    sizes = shape.origin.items if shape else []
    size = sizes[-1].value if len(sizes) == 2 else None
    return Tensor((size,) if type(size) is int else None, is_learned=True, activation=LINEAR)


def _result_of_layers(stages: List[Expr], operand: Expr, ctx: Context, depth: int) -> Tensor:
    """Return the result of layers in a row."""
    if not stages:
        return tensor_of(operand, ctx, depth)._replace(is_input=False)
    *earlier, last = stages
    made = sure_origin(last)
    if made and made.is_call_of(roles.DENSE):
        given = layer_option(made, "activation")
        activation = activation_named(given) if given else LINEAR
        return Tensor(shape_in_call(made, ctx), False, True, False, activation, made["activation"], made)
    if made and made.is_call_of("cntk.layers.Dropout", "cntk.layers.Label"):
        return _result_of_layers(earlier, operand, ctx, depth)
    named = made["activation"] if made and made.is_call_of("cntk.layers.Activation") else made
    named = named and sure_origin(named)
    if named and named.refers_to(*_ACTIVATIONS):
        before = _result_of_layers(earlier, operand, ctx, depth)
        return before._replace(activation=last_name(named.target), activator=last)
    layer = live_value(last, ctx)
    if is_cntk(layer, "Function"):
        return Tensor(is_learned=bool(layer.parameters), activation=ending_of(layer) if len(layer.outputs) == 1 else "")
    return Tensor(is_learned=made is not None and made.is_call_of(*roles.WEIGHT_MAKERS))
