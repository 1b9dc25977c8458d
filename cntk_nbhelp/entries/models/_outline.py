"""Put a saved graph and a live one in the same form, so that they can be compared."""

from typing import Any, List, NamedTuple, Optional, Sequence

from cntk_nbhelp.files.saved_graph import Graph, Leaf, Operation, kind_in_uid, read_graph
from cntk_nbhelp.ruleapi import ErrorContext, live

# A Trainer adds these sums to the graph that it saves.
_TRAINER_SUMS = ("aggregateLoss", "aggregateEvalMetric")


class OutlineStep(NamedTuple):
    """One operation or layer of a graph."""

    kind: str
    name: str
    parameters: Sequence[Leaf]  # These are the ones that no earlier step uses.

    @property
    def size(self) -> int:
        """Return the number of outputs of a `Dense` or an `Embedding`."""
        return self.parameters[0].shape[-1] if self.parameters else 0

    @property
    def text(self) -> str:
        shapes = ", ".join(f"{leaf.name} {live.shape_text(leaf.shape)}".strip() for leaf in self.parameters)
        return self.kind + (f" '{self.name}'" if self.name else "") + (f": {shapes}" if shapes else "")


class Outline(NamedTuple):
    """The inputs and the steps of a graph, without its weights."""

    inputs: Sequence[Leaf]
    steps: Sequence[OutlineStep]  # These run from the inputs on.
    is_of_trainer: bool

    @property
    def parameters(self) -> List[Leaf]:
        return [leaf for step in self.steps for leaf in step.parameters]


def saved_outline(path: str, ctx: ErrorContext) -> Optional[Outline]:
    graph = read_graph(path, ctx.check_deadline)
    return graph and _outline(graph)


def live_outline(owner: Any, ctx: ErrorContext) -> Outline:
    """Return the outline of a Function, or of a Trainer's model, loss and metric."""
    parts = [owner.model, owner.loss_function, owner.evaluation_function] if live.is_cntk(owner, "Trainer") else [owner]
    functions = [part for part in parts if part is not None]
    graph = Graph([function.root_function.uid for function in functions], {}, {})
    for operation in (operation for function in functions for operation in live.operations(function)):
        ctx.check_deadline()
        inputs = operation.inputs
        kind = operation.op_name if operation.is_block else kind_in_uid(operation.uid)
        operands = [variable.owner.uid if variable.is_output else variable.uid for variable in inputs]
        graph.operations[operation.uid] = Operation(kind, operation.name, operands)
        graph.leaves.update({each.uid: _leaf(each) for each in inputs if each.is_input or each.is_parameter})
    return _outline(graph)


def _leaf(variable: Any) -> Leaf:
    shape, dtype = tuple(variable.shape), live.dtype_text(variable)
    return Leaf(variable.name, shape, dtype, variable.is_input, variable.is_sparse, live.has_sequence_axis(variable))


def _outline(graph: Graph) -> Outline:
    """Return the graph's steps, each after its operands. It does not recurse, since a graph may be very deep."""
    inputs: List[Leaf] = []
    steps: List[OutlineStep] = []
    unused, seen = dict(graph.leaves), set()
    pending = [(uid, False) for uid in reversed(graph.roots)]
    while pending:
        uid, is_ready = pending.pop()
        if is_ready:
            operation = graph.operations[uid]
            leaves = [unused.pop(operand) for operand in operation.operands if operand in unused]
            inputs += [leaf for leaf in leaves if leaf.is_input]
            if operation.kind != "Combine" and operation.name not in _TRAINER_SUMS:
                steps.append(
                    OutlineStep(operation.kind, operation.name, [leaf for leaf in leaves if not leaf.is_input])
                )
        elif uid in graph.operations and uid not in seen:
            seen.add(uid)
            pending += [(uid, True), *((operand, False) for operand in reversed(graph.operations[uid].operands))]
    return Outline(inputs, steps, any(operation.name in _TRAINER_SUMS for operation in graph.operations.values()))
