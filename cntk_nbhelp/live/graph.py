"""Walk a CNTK graph. Keep the Function that you start from while you do: nodes expire with it."""

from itertools import islice
from typing import Any, Dict, Iterator, List, Optional

from .objects import as_variable, is_cntk

MAX_NODES = 3000
DELAYS = ("PastValue", "FutureValue")  # These operations read another step of a sequence.

# Reading `.attributes` aborts the process if one of them is an axis that is not static, as a reduction's can be.
_READABLE_SETTINGS = ("Convolution", "Pooling", "Unpooling", "Times", "Reshape", "BatchNormalization", "Dropout")


def producer(node: Any) -> Optional[Any]:
    """Return the operation or block (such as `Dense`) that computes a node, or None for an input or parameter."""
    if is_cntk(node, "Function"):
        return node.root_function
    return node.owner if node.is_output else None


def operands(operation: Any) -> List[Any]:
    """Return what an operation was applied to. For a block, that leaves out its own parameters and constants."""
    if operation.is_block:
        return [actual for _, actual in operation.block_arguments_mapping]
    return list(operation.inputs)


def innermost_producer(node: Any) -> Optional[Any]:
    """Return what `producer` does, but from inside blocks: `Softmax` for `Dense(3, activation=softmax)(x)`."""
    operation = producer(node)
    while operation is not None and operation.is_block:
        operation = operation.block_root
    return operation


def operations(node: Any, into_blocks: bool = False) -> Iterator[Any]:
    """Yield at most MAX_NODES of the operations that a node depends on, from the output towards the inputs."""
    return islice(_operations(node, into_blocks), MAX_NODES)


def in_order(node: Any) -> List[Any]:
    """Return the operations that a node depends on, each after those that it is applied to, first operands first."""
    ordered: List[Any] = []
    pending, seen = [(producer(node), False)], set()
    while pending and len(ordered) < MAX_NODES:
        operation, is_ready = pending.pop()
        if is_ready:
            ordered.append(operation)
        elif operation is not None and operation.uid not in seen:
            seen.add(operation.uid)
            pending.append((operation, True))
            pending.extend((producer(variable), False) for variable in reversed(operands(operation)))
    return ordered


def settings(operation: Any) -> Dict[str, Any]:
    """Return an operation's attributes, such as `strides`, or an empty dict where they are not safe to read."""
    return dict(operation.attributes) if operation.op_name in _READABLE_SETTINGS and not operation.is_block else {}


def depends_on(node: Any, variable: Any) -> bool:
    wanted = as_variable(variable)
    return wanted is not None and any(wanted in operation.inputs for operation in operations(node))


def _operations(node: Any, into_blocks: bool) -> Iterator[Any]:
    pending, seen = [producer(node)], set()
    while pending:
        operation = pending.pop()
        if operation is None or operation.uid in seen:
            continue
        seen.add(operation.uid)
        yield operation
        pending.extend(producer(variable) for variable in reversed(operation.inputs))
        if into_blocks and operation.is_block:
            pending.append(operation.block_root)
