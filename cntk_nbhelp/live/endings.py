"""Find what a live graph ends in: an activation, or weights with nothing after them to bound the result."""

from typing import Any, List

from .graph import innermost_producer, operands, producer

LINEAR, SOFTMAX, SIGMOID = "linear", "softmax", "sigmoid"
MAX_DEPTH = 8

_ACTIVATIONS = {"Softmax": SOFTMAX, "Sigmoid": SIGMOID, "StableSigmoid": SIGMOID, "Tanh": "tanh", "ReLU": "relu"}
_KEEP_VALUES = ("NoOp", "Dropout", "Reshape", "Squeeze", "Sequence::Slice")
_WEIGHTED = ("Times", "TransposeTimes", "Convolution", "BatchNormalization")
# The result is unbounded if all that goes into it is.
_ARITHMETIC = ("Plus", "Minus", "ElementTimes", "ReduceElements", "Slice", "Times", "TransposeTimes")


def ending_of(node: Any, depth: int = 0) -> str:
    """Return the name of the node's last activation, LINEAR for none, or "" if that is not known."""
    outer, last = producer(node), innermost_producer(node)
    if outer is None or last is None or depth > MAX_DEPTH:
        return ""
    if outer.op_name in _KEEP_VALUES:
        return ending_of(operands(outer)[0], depth + 1)
    last = outer if outer.op_name in _ARITHMETIC else last
    if last.op_name in _ACTIVATIONS:
        return _ACTIVATIONS[last.op_name]
    if last.op_name in _WEIGHTED and any(operand.is_parameter for operand in last.inputs):
        return LINEAR
    parts: List[Any] = [each for each in operands(last) if not each.is_parameter and not each.is_constant]
    is_unbounded = last.op_name in _ARITHMETIC and parts and all(ending_of(each, depth + 1) == LINEAR for each in parts)
    return LINEAR if is_unbounded else ""
