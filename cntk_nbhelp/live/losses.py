"""Find the losses and metrics in a live criterion."""

from itertools import islice
from typing import Any, Iterator, List, NamedTuple, Tuple

from .graph import operands, operations, producer

MAX_OPERATIONS = 24

# These functions make the blocks. A block's operands are in the order of the function's arguments.
_FUNCTIONS = {
    "CrossEntropyWithSoftmax": "cntk.cross_entropy_with_softmax",
    "BinaryCrossEntropy": "cntk.binary_cross_entropy",
    "SquaredError": "cntk.squared_error",
    "ClassificationError": "cntk.classification_error",
}
_JOINING = ("Combine", "NoOp", "Plus", "Minus", "ElementTimes", "ReduceElements", "Sqrt", "Reshape")


class LossBlock(NamedTuple):
    uid: str
    target: str
    operands: List[Any]


def losses_in(criterion: Any) -> Iterator[LossBlock]:
    """Yield the losses and metrics whose results a criterion sums, scales or lists."""
    pending: List[Any] = [producer(criterion)]
    for operation in pending:
        if operation.op_name in _FUNCTIONS and operation.is_block:
            yield LossBlock(operation.uid, _FUNCTIONS[operation.op_name], list(map(unwrapped, operands(operation))))
        elif operation.op_name in _JOINING and len(pending) < MAX_OPERATIONS:
            pending += [variable.owner for variable in operands(operation) if variable.is_output]


def has_loss(criterion: Any) -> bool:
    """Return whether one of CNTK's losses or metrics is anywhere in a graph."""
    return any(each.op_name in (*_FUNCTIONS, "WeightedBinaryCrossEntropy") for each in operations(criterion))


def unwrapped(variable: Any) -> Any:
    """Return the variable without the idle block by which `@Function` keeps its arguments in order."""
    block = variable.owner if variable.is_output else None
    if block is None or not block.is_block or block.block_root.op_name != "Combine":
        return variable
    inner = block.block_root.inputs[[each.uid for each in block.outputs].index(variable.uid)]
    return next((actual for own, actual in block.block_arguments_mapping if own.uid == inner.uid), variable)


def is_only_error_rate(loss: Any) -> bool:
    """Return whether `classification_error` is all through which the loss depends on the data."""
    pending: List[Any] = [producer(loss)]
    found = False
    for operation in pending:
        if operation.op_name == "ClassificationError":
            found = True
        elif len(pending) > MAX_OPERATIONS or any(variable.is_input for variable in operands(operation)):
            return False
        else:
            pending += [variable.owner for variable in operands(operation) if variable.is_output]
    return found


def is_broadcast_in_loss(label: Any, shape: Tuple[int, ...], loss: Any) -> bool:
    """Return whether the loss subtracts or multiplies the label and something of this shape."""
    steps = (step for step in islice(operations(loss), MAX_OPERATIONS) if step.op_name in ("Minus", "ElementTimes"))
    return any(step.output.shape == shape and label.uid in [each.uid for each in operands(step)] for step in steps)
