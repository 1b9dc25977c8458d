"""The context that rules are handed when `%cntk_inspect` has run a copy of a model."""

import math
from typing import TYPE_CHECKING, Any, List, Optional

from cntk_nbhelp.diagnosis import Table
from cntk_nbhelp.inspection.nodes import INPUT, Node
from cntk_nbhelp.live.descriptions import shape_text
from cntk_nbhelp.live.graph import DELAYS
from cntk_nbhelp.live.objects import identity
from cntk_nbhelp.prose import code, counted, figure
from cntk_nbhelp.semantic.expr import Expr

from .base import Context

if TYPE_CHECKING:
    from cntk_nbhelp.facts.supply import Supplies, TrainingData
    from cntk_nbhelp.inspection.network import Network

MAX_ROWS = 24
MAX_CODE_CHARACTERS = 40
DECADES = (-8, 4)  # A bar is empty at the first power of ten, and full at the second.

_LEGEND = (
    "Values: the typical size of a layer's results. Spread: how much they differ between samples; near 0, all "
    "inputs look alike. Gradient: how hard training pulls on its weights. The bars are logarithmic."
)


class InspectionContext(Context):
    has_finished = True

    # The engine sets these before it asks a rule.
    network: "Network"
    trainer: Any  # This is the user's own, which must only be read.
    supplies: "Supplies"

    def supply(self, node: Optional[Node]) -> Optional["TrainingData"]:
        """Return what training fed to an input, if the code shows that."""
        return self.supplies.get(identity(node.variable)) if node else None

    def place(self, node: Node) -> Optional[Expr]:
        """Return the code that made a node: `Dense(3)` for a layer, and the call or operator for anything else."""
        return self.creation_of(node.variable) or self.origin_of(node.variable)

    def node_label(self, node: Node) -> str:
        """Return what a sentence calls a node: a layer by its name if it has one, and an operation by its code."""
        if node.kind == INPUT:
            return self.label(node.variable)
        name = self._own_name(node) if node.parameters or not self.place(node) else ""
        return code(name or self._written(node), MAX_CODE_CHARACTERS)

    def _own_name(self, node: Node) -> str:
        return self.name_of(node.variable) or node.operation.name

    def _written(self, node: Node) -> str:
        """Return the code that made a node, without the module of a library's function, or else the node's kind."""
        place = self.place(node)
        if place is None:
            return node.kind
        return place.text_with({place.function: place.spelling}) if place.is_call and place.target else place.text

    def picture(self, marked: Optional[Node] = None) -> List[Table]:
        """Return the layers in order, each with its shape and the size of its values and of its gradient."""
        network = self.network
        layers = [node for node in network.layers if node.is_first_result and node.kind not in DELAYS]
        shown = {*layers, network.target, network.nodes[-1], marked}
        ends = [node for node in network.nodes if node in shown and node not in layers]
        nodes: List[Optional[Node]] = [*layers, *ends]
        if len(nodes) > MAX_ROWS:
            nodes = _shortened(nodes, nodes.index(marked) if marked else 0)
        weights = "new weights, as the model's own have blown up" if network.is_restarted else "a copy of the model"
        if self.name_of(self.trainer) and not network.is_restarted:
            weights += f" that {self.label(self.trainer)} trains"
        return [
            Table(
                f"{counted(network.samples, 'sample').capitalize()} through {weights}. {_LEGEND}",
                ["Layer", "Shape", "Values", "Spread", "Gradient"],
                [self._row(node) if node else ["…", "", "", "", ""] for node in nodes],
                [nodes.index(marked)] if marked else [],
                [[None, None, *map(_bar, self._numbers(node))] if node else [] for node in nodes],
            )
        ]

    def _row(self, node: Node) -> List[str]:
        if node.kind == INPUT:
            text = self.label(node.variable) + (" (targets)" if node is self.network.target else "")
        else:
            name = self._own_name(node)
            text = code(f"{name} = {self._written(node)}" if name else self._written(node), MAX_CODE_CHARACTERS)
        shape = shape_text(node.shape) + (" a step" if len(node.variable.dynamic_axes) > 1 else "")
        return [text, shape, *("" if number is None else figure(number) for number in self._numbers(node))]

    def _numbers(self, node: Node) -> List[Optional[float]]:
        """Return what the picture shows of a node: for the loss, its mean. Sparse values are not read."""
        if node.variable.is_sparse:
            return [None, None, node.gradient]
        size = self.network.loss if node is self.network.nodes[-1] else node.signal.size
        return [size, node.signal.spread if node.signal.samples > 1 else None, node.gradient]


def _bar(number: Optional[float]) -> Optional[float]:
    """Return the length of a number's bar, from 0 to 1 on a logarithmic scale."""
    if number is None:
        return None
    low, high = DECADES
    return round(min(1, max(0, (math.log10(abs(number)) - low) / (high - low))), 2) if abs(number) > 0 else 0


def _shortened(nodes: List[Optional[Node]], marked: int) -> List[Optional[Node]]:
    """Return both ends and the surroundings of the marked node, with None for each run that is left out."""
    reach = MAX_ROWS // 4
    kept = [min(index, len(nodes) - 1 - index, 2 * abs(index - marked)) < reach for index in range(len(nodes))]
    return [node if kept[index] else None for index, node in enumerate(nodes) if kept[index] or kept[index - 1]]
