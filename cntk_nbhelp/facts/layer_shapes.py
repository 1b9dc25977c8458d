"""Work out the shapes that a stack of layers would give an input, by arithmetic.

Applying the layers as a trial would fix the sizes of their weights and shift the random numbers of later ones.
"""

from itertools import zip_longest
from typing import Any, Dict, Iterable, List, NamedTuple, Optional, Sequence, Tuple

from cntk_nbhelp.live.descriptions import FREE, INFERRED, UNKNOWN_RANK, Shape, element_count
from cntk_nbhelp.live.graph import in_order, operands, settings

_SHAPE_KEEPING = frozenset(
    {"ReLU", "Tanh", "Sigmoid", "StableSigmoid", "Softmax", "LogSoftmax", "ELU", "Exp", "Log", "Sqrt", "Abs", "Negate"}
    | {"NoOp", "Combine", "Dropout", "BatchNormalization", "LayerNormalization", "StopGradient", "Clip", "Cast"}
    | {"LeakyReLU", "SELU", "Softplus", "Softsign", "PReLU", "HardSigmoid"}
)
_BROADCASTING = frozenset({"Plus", "Minus", "ElementTimes", "ElementDivide", "ElementMax", "ElementMin", "Pow"})


class ShapeMismatch(Exception):
    """A primitive operation that cannot take operands of these shapes."""

    def __init__(self, operation: Any, shapes: Sequence[Shape]) -> None:
        super().__init__()
        self.operation, self.shapes = operation, shapes


class ShapeStep(NamedTuple):
    operation: Any  # This is a layer, or an operation between layers.
    given: Optional[Shape]  # This is None where the arithmetic of an earlier step is not known.
    result: Optional[Shape]
    misfit: Optional[ShapeMismatch] = None


def broadcast(first: Shape, second: Shape) -> Optional[Shape]:
    """Return the shape of an elementwise result, or None if these two do not combine."""
    pairs = list(zip_longest(reversed(first), reversed(second), fillvalue=1))
    if any(a != b and min(a, b) > 1 for a, b in pairs):
        return None
    return tuple(b if a in (1, INFERRED) else a for a, b in reversed(pairs))


def steps_of(
    function: Any, given: Iterable[Tuple[Any, Optional[Shape]]], window: Optional[Dict[str, Any]] = None
) -> List[ShapeStep]:
    """Return the function's steps up to the first that does not fit, if its arguments had the given shapes."""
    known: Dict[str, Optional[Shape]] = {variable.uid: shape for variable, shape in given}
    steps: List[ShapeStep] = []
    for operation in in_order(function):
        variables = operands(operation)
        shapes = [known.get(variable.uid, _shape_if_known(variable)) for variable in variables]
        flowing = (shape for each, shape in zip(variables, shapes) if not (each.is_parameter or each.is_constant))
        try:
            result = result_of(operation, shapes, window)
        except ShapeMismatch as misfit:
            return [*steps, ShapeStep(operation, next(flowing, None), None, misfit)]
        known.update((output.uid, result) for output in operation.outputs)
        steps.append(ShapeStep(operation, next(flowing, None), result))
    return steps


def _shape_if_known(variable: Any) -> Optional[Shape]:
    return None if UNKNOWN_RANK in variable.shape else tuple(variable.shape)


def result_of(
    operation: Any, operand_shapes: Sequence[Optional[Shape]], window: Optional[Dict[str, Any]] = None
) -> Optional[Shape]:
    """Return the shape that an operation gives, if it is known. `window` overrides settings such as `strides`."""
    shapes = [shape for shape in operand_shapes if shape is not None]
    if not shapes or len(shapes) < len(operand_shapes) or len(operation.outputs) != 1:
        return None
    if operation.op_name in _SHAPE_KEEPING:
        return shapes[0]
    if operation.is_block:
        arguments = [formal for formal, _ in operation.block_arguments_mapping]
        last = steps_of(operation.block_root, zip(arguments, shapes), window)[-1]
        if last.misfit:
            raise last.misfit
        return last.result
    if operation.op_name in _BROADCASTING:
        result = broadcast(*shapes)
    elif operation.op_name in _ARITHMETIC:
        result = _ARITHMETIC[operation.op_name]({**settings(operation), **(window or {})}, *shapes)
    elif operation.op_name == "Splice":
        return _spliced(operation, shapes)
    else:
        return None
    if result is None:
        raise ShapeMismatch(operation, shapes)
    return result


def merged_axes(old: Shape, new: Shape) -> Optional[List[slice]]:
    """Return the runs of axes in `old` that multiply to each size of `new`, or None if a reshape cuts through one."""
    runs, start = [], 0
    for size in new:
        end = next((end for end in range(start, len(old) + 1) if element_count(old[start:end]) == size), None)
        if end is None:
            return None
        runs.append(slice(start, end))
        start = end
    return runs if element_count(old[start:]) == 1 else None


def _spliced(operation: Any, shapes: Sequence[Shape]) -> Optional[Shape]:
    """Return the shape joined along the axis that grew when the splice was built. Its attributes are unsafe to read."""
    first, joined = operation.inputs[0].shape, operation.outputs[0].shape
    grown = [axis for axis, (one, whole) in enumerate(zip(first, joined)) if one != whole]
    if len(grown) != 1 or {len(shape) for shape in (first, *shapes)} != {len(joined)} or min(joined) < 1:
        return None
    axis = grown[0]
    if len({(shape[:axis], shape[axis + 1 :]) for shape in shapes}) > 1:
        return None
    return (*shapes[0][:axis], sum(shape[axis] for shape in shapes), *shapes[0][axis + 1 :])


def per_axis(values: Sequence[Any], rank: int) -> List[Any]:
    """Return a setting such as `strides` for each of the last `rank` axes."""
    return [*[values[0]] * rank, *values][-rank:] if rank else []


def window_output(sizes: Shape, window: Shape, options: Dict[str, Any]) -> Optional[Shape]:
    """Return the sizes left by sliding a window over these, or None if it does not fit. `settings` gives `options`."""
    strides, pads = (per_axis(options[name], len(window)) for name in ("strides", "autoPadding"))
    dilations = per_axis(options.get("dilation", (1,)), len(window))
    if any(0 < size < width for size, width in zip(sizes, window)) or 0 in strides:
        return None
    return tuple(
        FREE if size < 0 else (size - 1 - (0 if pad else (width - 1) * dilation)) // stride + 1
        for size, width, stride, pad, dilation in zip(sizes, window, strides, pads, dilations)
    )


def transposed_sizes(sizes: Shape, window: Shape, options: Dict[str, Any]) -> Shape:
    """Return the sizes that a transposed convolution makes of these if it has no `output_shape`: the least it can."""
    strides, pads = (per_axis(options[name], len(window)) for name in ("strides", "autoPadding"))
    axes = zip(sizes, window, strides, pads)
    return tuple((size - 1) * stride + (1 if pad else width) for size, width, stride, pad in axes)


def _convolution(options: Dict[str, Any], weights: Shape, shape: Shape) -> Optional[Shape]:
    if len(weights) < 2 or len(shape) != len(weights) - 1:
        return None
    filters, channels = weights[1::-1] if options["transpose"] else weights[:2]
    if channels not in (INFERRED, shape[0] // options.get("groups", 1)):
        return None
    if not options["transpose"]:
        sizes = window_output(shape[1:], weights[2:], options)
        return None if sizes is None else (filters, *sizes)
    if options["outputShape"] != (0,):
        fits = window_output(options["outputShape"][1:], weights[2:], options) == shape[1:]
        return options["outputShape"] if fits and len(options["outputShape"]) == len(shape) else None
    return (filters, *transposed_sizes(shape[1:], weights[2:], options))


def _pooling(options: Dict[str, Any], shape: Shape) -> Optional[Shape]:
    window = options["poolingWindowShape"]
    if window == (UNKNOWN_RANK,):  # This is global pooling.
        return (shape[0], *[1] * (len(shape) - 1)) if len(shape) > 1 else None
    sizes = window_output(shape[-len(window) :], window, options) if len(shape) >= len(window) else None
    return None if sizes is None else (*shape[: -len(window)], *sizes)


def _times(options: Dict[str, Any], shape: Shape, weights: Shape) -> Optional[Shape]:
    split = len(weights) - options["outputRank"]
    summed, produced, mapped = weights[:split], weights[split:], options["inferInputRankToMap"]
    if mapped >= len(shape):
        return None
    if INFERRED in summed:
        return (*shape[: mapped if mapped >= 0 else len(shape) - split], *produced)
    kept = len(shape) - split
    return (*shape[:kept], *produced) if kept >= 0 and shape[kept:] == summed else None


def _reshape(options: Dict[str, Any], shape: Shape) -> Optional[Shape]:
    new = options["newShape"]
    if "beginAxis" in options and options["beginAxis"] == options["endAxis"]:  # `reduction_rank=0` inserts an axis.
        at = max(len(shape) - options["beginAxis"][-1], 0)
        return (*shape[:at], *new, *shape[at:])
    total, fixed = element_count(shape), element_count(size for size in new if size != INFERRED)
    result = tuple(total // max(fixed, 1) if size == INFERRED else size for size in new)
    return result if element_count(result) == total else None


_ARITHMETIC: Dict[str, Any] = {"Convolution": _convolution, "Pooling": _pooling, "Times": _times, "Reshape": _reshape}
