"""A model's layers and its last layer, joined to the calls in the user's cells that made them."""

from typing import Any, List, NamedTuple, Optional

from cntk_nbhelp.context.base import Context
from cntk_nbhelp.facts.inputs import declared_shape
from cntk_nbhelp.facts.layer_calls import LayerCall, layer_calls, layer_kind
from cntk_nbhelp.live.graph import in_order, operands, operations, producer, settings
from cntk_nbhelp.live.objects import as_variable
from cntk_nbhelp.prose import code as code_span
from cntk_nbhelp.semantic import roles
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.loops import last_item

MAX_TERMS = 20

SIZED_KINDS = ("Convolution", "ConvolutionTranspose", "Dense", "Embedding", "LSTM", "GRU", "RNNStep")
_SIZE_KEEPING = ("cntk.softmax", "cntk.log_softmax", "cntk.sigmoid", "cntk.tanh", "cntk.log", "cntk.plus")


class Layer(NamedTuple):
    block: Any  # This is valid while the Function that it was found in is held.
    call: Optional[Expr]  # This is `Dense(n)`, say, or None if the notebook does not show it.

    @property
    def kind(self) -> str:
        """Return CNTK's name for the block, such as `Dense`, `Convolution` or `MaxPooling`."""
        return str(self.block.op_name)

    @property
    def size(self) -> Optional[Expr]:
        return size_argument(self.call) if self.call else None

    @property
    def last_size(self) -> Optional[Expr]:
        """Return its size, supposing that it is the last of the layers that a loop over sizes made."""
        size = self.size
        binding = size.origin.binding if size else None
        loop = binding.target.enclosing_loop if binding and size else None
        is_inside = size is not None and loop is not None and any(map(loop.contains, size.call_stack))
        item = last_item(binding) if binding and is_inside else None
        return item if item and (item.value,) == self.block.outputs[0].shape[:1] else size

    @property
    def label(self) -> str:
        return code_span(self.call.text if self.call else self.kind)

    @property
    def sliding(self) -> Optional[Any]:
        """Return the convolution or pooling operation inside it."""
        inner = operations(self.block.block_root) if self.block.is_block else ()
        return next((each for each in inner if each.op_name in ("Convolution", "Pooling")), None)


def size_argument(call: Expr) -> Optional[Expr]:
    """Return the number of units or filters that a call such as `Dense(n)` passes."""
    return (call["num_filters"] or call["shape"]) if call.is_call_of(*roles.WEIGHTED_LAYERS) else None


def layers_of(ctx: Context, node: Any, code: Optional[Expr] = None) -> List[Layer]:
    """Return the layers that a node depends on, from the inputs on. `code` holds the node, if it is at hand."""
    blocks = [operation for operation in in_order(node) if operation.is_block and layer_kind(operation.op_name)]
    created = [ctx.creation_of(block.outputs[0]) for block in blocks]
    layers = [Layer(block, _if_layer(call)) for block, call in zip(blocks, created)]
    if all(layer.call for layer in layers):
        return layers
    code = code or ctx.assignment_of(node)
    return _joined_by_order(layers, layer_calls(code)) if code else layers


def _if_layer(call: Optional[Expr]) -> Optional[Expr]:
    return call if call and call.is_call_of(*roles.LAYERS) else None


def _joined_by_order(layers: List[Layer], calls: List[LayerCall]) -> List[Layer]:
    """Return the layers, pairing those made before `%load_ext` with calls in the source, last first, while sure."""
    joined = list(layers)
    for back, (layer, call) in enumerate(zip(reversed(layers), reversed(calls)), 1):
        if layer.kind != call.kind or (call.repeated and len(layers) != len(calls)):
            break
        joined[-back] = Layer(layer.block, layer.call or call.code)
    return joined


def output_layer(ctx: Context, node: Any, code: Optional[Expr] = None) -> Optional[Layer]:
    """Return the last layer that has a size, if that is still the node's size. Activations may follow it."""
    variable = as_variable(node)
    if variable is None:
        return None
    shape, operation = variable.shape, producer(variable)
    passed = set()
    while operation is not None and operation.op_name not in SIZED_KINDS and operation.uid not in passed:
        passed.add(operation.uid)
        alike = [operand for operand in operands(operation) if operand.is_output and operand.shape == shape]
        has_own_size = operation.op_name == "Times"  # A square matrix keeps the shape by chance.
        operation = producer(alike[0]) if len(alike) == 1 and not has_own_size else None
    layers = layers_of(ctx, node, code) if operation is not None else []
    return next((layer for layer in layers if operation is not None and layer.block.uid == operation.uid), None)


def sizes_behind(ctx: Context, node: Any) -> List[Expr]:
    """Return each written size that a node has its first axis from: of layers, inputs and hand-made weights."""
    pending, sizes = [as_variable(node)], []
    for variable in (each for each in pending if each is not None and len(pending) < MAX_TERMS):
        operation = producer(variable)
        if operation is None:
            shape = declared_shape(ctx, variable)
            sizes += [(shape.origin.items or [shape])[0]] if shape else []
        elif operation.op_name in SIZED_KINDS:
            sizes += filter(None, (each.last_size for each in layers_of(ctx, node) if each.block.uid == operation.uid))
        elif operation.op_name == "Times":
            shape = declared_shape(ctx, operands(operation)[1])
            sizes += shape.origin.items[-1:] if shape else []
        else:
            pending += [each for each in operands(operation) if each.shape == variable.shape and each not in pending]
    return sizes


def unpadded_among_padded(ctx: Context, node: Any) -> List[Expr]:
    """Return the convolutions behind a node that trim their maps and say nothing of `pad`, where others are padded."""
    layers = [(each.call, each.sliding) for each in layers_of(ctx, node) if each.kind == "Convolution"]
    wide = [(call, step) for call, step in layers if call and step is not None and max(step.inputs[0].shape[-2:]) > 1]
    trimming = [call for call, step in wide if not settings(step)["autoPadding"][-1]]
    return [] if len(trimming) == len(wide) else [call for call in dict.fromkeys(trimming) if not call["pad"]]


def last_layer_sizes(ctx: Context) -> List[Expr]:
    """Return where a model's number of outputs is written: in its last layer, or in the `W` and `b` of one by hand.

    This reads only the source. It takes what the latest loss is given, or else the last `Dense`.
    """
    outputs = [each for loss in ctx.calls(*roles.LOSSES) for each in loss.arguments[:2]]
    for output in outputs:
        last_sized = list(filter(None, (size_argument(call.code) for call in layer_calls(output))))[-1:]
        sizes = handwritten_sizes(output) or last_sized
        if sizes:
            return sizes
    return _last_dense_size(ctx)


def handwritten_sizes(model: Expr) -> List[Expr]:
    """Return the number of outputs in the `W` and the `b` of a last layer that is written as `times(h, W) + b`."""
    pending, sizes, has_weights = [model], [], False
    for term in pending:
        made = term.origin
        if made.is_call_of("cntk.times"):
            weights = made["right"]
        elif made.operator == "@":
            weights = made.operands[1]
        else:
            weights = None
        if weights and not has_weights:
            has_weights = True
            pending.append(weights)
        elif (made.operator == "+" or made.is_call_of(*_SIZE_KEEPING)) and len(pending) < MAX_TERMS:
            pending += made.operands or made.positional
        elif made.is_call_of(*roles.PARAMETERS):
            sizes.append(_last_size(made["shape"]))
        else:
            return []
    return list(filter(None, sizes)) if has_weights and all(sizes) else []


def _last_size(shape: Optional[Expr]) -> Optional[Expr]:
    """Return the last size of a shape. One that a helper function takes as an argument is followed to the call."""
    size = shape.items[-1] if shape and shape.items else shape
    binding = size.binding if size and size.is_name else None
    return _last_size(binding.source) if binding and binding.target.is_parameter else size


def _last_dense_size(ctx: Context) -> List[Expr]:
    """Return the size of the latest `Dense` that does not stand inside the input of another, as in `f(g(x))`."""
    calls = list(ctx.calls(roles.DENSE))
    applications = [call.call for call in calls if call.call]
    inputs = [given for application in applications for given in application.arguments]
    sizes = (call["shape"] for call in calls if not any(given.contains(call) for given in inputs))
    return list(filter(None, sizes))[:1]
