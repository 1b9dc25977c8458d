"""The values that flow from a model's inputs to its loss, as nodes that hold what was measured of them."""

from typing import Any, Dict, Hashable, Iterable, List, NamedTuple, Optional, Tuple

from cntk_nbhelp.live.graph import DELAYS, MAX_NODES, in_order, innermost_producer, operands, operations
from cntk_nbhelp.live.losses import unwrapped
from cntk_nbhelp.live.objects import identity

INPUT = "Input"


class CannotInspect(Exception):
    """Raised if a model cannot be inspected. The message tells the user why, and what to do."""


class Signal(NamedTuple):
    """The values of a node on one minibatch. Each step of a sequence counts as a sample."""

    rows: Any  # This array has a row for each sample. It is thinned out if there are many, or if they are wide.
    sequences: Any  # For a sequence, this has the first step, the mean and the last step of each; otherwise None.
    samples: int
    total: float
    size: float  # This is the root mean square.
    spread: float  # This is the standard deviation from sample to sample.
    low: float
    high: float
    is_finite: bool
    padding: Tuple[float, float]  # This share of the steps only fills up the start, and the end, of the sequences.


class Weights(NamedTuple):
    """What was measured of one parameter."""

    name: str
    is_matrix: bool  # It multiplies its layer's input, as `W` does and `b` does not.
    size: float
    mean: float
    gradient: Optional[float]  # This is the root mean square for one sample, or None if no learner updates it.


class Node:
    """An input, or a result of one of the user's layers or operations."""

    signal: Signal

    def __init__(self, variable: Any) -> None:
        self.variable = variable
        self.operation: Any = variable.owner if variable.is_output else None
        self.kind: str = INPUT if self.operation is None else self.operation.op_name
        last = innermost_producer(variable)
        self.ending: str = INPUT if last is None else last.op_name
        self.shape = tuple(variable.shape)
        self.operands: List[Node] = []
        self.users: List[Node] = []
        self.parameters: List[Any] = []
        self.is_first_result = True  # An LSTM also gives its cell state.
        self.is_learned = False  # It has weights, or comes after a node that has.
        self.weights: List[Weights] = []
        self.saturated = 0.0  # This share of its sigmoid and tanh values lies where their slope is nearly zero.
        self.dead = 0.0  # This share of its ReLU units is zero for every sample.

    @property
    def matrix(self) -> Optional[Weights]:
        return next((each for each in self.weights if each.is_matrix), None)

    @property
    def gradient(self) -> Optional[float]:
        """Return the size of the gradient of its weights, or None if it has none that a learner updates."""
        learned = [each for each in self.weights if each.gradient is not None]
        return max(learned, key=lambda each: each.is_matrix).gradient if learned else None

    @property
    def size_taken(self) -> float:
        """Return the size of the largest values that go into it, besides a recurrence's own state."""
        return max((each.signal.size for each in self.operands if each.kind not in DELAYS), default=0.0)

    @property
    def upstream(self) -> List["Node"]:
        """Return the node and all that it is computed from, nearest first."""
        return reached([self], "operands")

    @property
    def downstream(self) -> List["Node"]:
        return reached([self], "users")


def reached(starts: Iterable[Node], link: str, without: Optional[Node] = None) -> List[Node]:
    """Return the starts and the nodes that they reach through `operands` or `users`, never passing `without`."""
    found = list(starts)
    seen = {*found, without}
    for node in found:
        fresh = [each for each in dict.fromkeys(getattr(node, link)) if each not in seen]
        seen.update(fresh)
        found += fresh
    return found


def nodes_of(loss: Any) -> List[Node]:
    """Return the inputs, and then each value that depends on one, in the order in which they are computed."""
    steps = in_order(loss.outputs[0])
    if len(steps) >= MAX_NODES:
        raise CannotInspect(f"The model has {MAX_NODES:,} operations or more, which is too many to inspect.")
    variables = [*loss.arguments, *(output for step in steps for output in step.outputs)]
    nodes: Dict[Hashable, Node] = {identity(variable): Node(variable) for variable in variables}
    given = {node: list(map(unwrapped, operands(node.operation))) for node in nodes.values() if node.operation}
    for node, values in given.items():
        node.operands = [nodes[key] for key in map(identity, values) if key in nodes]
        for operand in node.operands:
            operand.users.append(node)
    fed = reached((node for node in nodes.values() if node.kind == INPUT), "users")
    kept = set(fed).intersection(nodes[identity(loss.outputs[0])].upstream)
    if not kept:
        raise CannotInspect("The loss depends on no input, so there is no minibatch to run it on.")
    for node in kept.intersection(given):
        results = (nodes[identity(each)] for each in node.operation.outputs)
        node.is_first_result = next(each for each in results if each in kept) is node
        if node.is_first_result:
            node.parameters = _parameters(node, [each for each in node.operands if each not in kept])
    for node in kept:
        node.operands = [each for each in node.operands if each in kept]
        node.users = [each for each in node.users if each in kept]
    for node in reached((node for node in kept if node.parameters), "users"):
        node.is_learned = True
    return [node for node in nodes.values() if node in kept]


def _parameters(node: Node, unfed: List[Node]) -> List[Any]:
    """Return the parameters that the node takes, directly or through operands that depend on no input."""
    steps = [node.operation, *(step for each in unfed for step in operations(each.variable))]
    return list({identity(each): each for step in steps for each in step.inputs if each.is_parameter}.values())
