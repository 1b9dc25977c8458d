"""Read the operations, shapes and learners in a saved model or a checkpoint's `.ckp`, but never the weights."""

import re
from typing import Callable, Dict, List, NamedTuple, Optional, Sequence, Tuple

from .model_file import dictionary_entries, top_message
from .protobuf import Unreadable, Wire, WireField

Shape = Tuple[int, ...]

# These are the field numbers of `DictionaryValue` and `NDArrayView` in CNTK.proto.
_BOOL, _SIZE, _STRING, _SHAPE, _VECTOR, _DICTIONARY, _ARRAY = 3, 5, 8, 9, 11, 12, 13
_ARRAY_SHAPE = 3
_INPUT_KIND, _PARAMETER_KIND = 0, 2
_DTYPES = {1: "float32", 2: "float64", 4: "float16"}


class Leaf(NamedTuple):
    """An input or a parameter."""

    name: str
    shape: Shape  # The sizes are in Python's order.
    dtype: str
    is_input: bool
    is_sparse: bool
    is_sequence: bool


class Operation(NamedTuple):
    kind: str  # Examples are `Dense` and `Times`.
    name: str
    operands: Sequence[str]  # These are the uids of leaves and of other operations.


class Graph(NamedTuple):
    roots: Sequence[str]
    operations: Dict[str, Operation]
    leaves: Dict[str, Leaf]


class LearnerState(NamedTuple):
    shapes: Sequence[Shape]  # The learner keeps one array for each of its parameters.
    counts_updates: bool  # This is true of `adam`, `fsadagrad` and `rmsprop`.


def kind_in_uid(uid: str) -> str:
    """Return the kind of operation that a uid names: `Times` for `Times45`."""
    return uid.rstrip("0123456789")


def read_graph(path: str, check_deadline: Callable[[], None] = lambda: None) -> Optional[Graph]:
    """Return the graph, if the file is a model in CNTK's own format and within the limits of `protobuf.py`."""
    wire = Wire(path)
    try:
        model = dictionary_entries(wire, top_message(wire))
        graph = Graph([_text(wire, model["root"])], {}, {})
        for value in _items(wire, model["inputs"]):
            check_deadline()
            variable = _dictionary(wire, value)
            if wire.field(variable["kind"], _SIZE).value in (_INPUT_KIND, _PARAMETER_KIND):
                graph.leaves[_text(wire, variable["uid"])] = _leaf(wire, variable)
        for value in _items(wire, model["primitive_functions"]):
            check_deadline()
            function = _dictionary(wire, value)
            graph.operations[_text(wire, function["uid"])] = _operation(wire, function)
    except (KeyError, Unreadable):
        return None
    return graph


def read_learners(path: str) -> List[LearnerState]:
    """Return the state of each learner in a `.ckp` file, or nothing if it cannot be read."""
    wire = Wire(path)
    try:
        learners = [
            _dictionary(wire, value) for value in _items(wire, dictionary_entries(wire, top_message(wire))["Learners"])
        ]
        return [_learner_state(wire, learner) for learner in learners]
    except (KeyError, Unreadable):
        return []


def _learner_state(wire: Wire, learner: Dict[str, WireField]) -> LearnerState:
    arrays = _items(wire, learner["smoothed_gradients"])
    shapes = [_shape(wire, wire.field(wire.field(array, _ARRAY), _ARRAY_SHAPE)) for array in arrays]
    return LearnerState(shapes, "smoothed_count" in learner)


def _leaf(wire: Wire, variable: Dict[str, WireField]) -> Leaf:
    return Leaf(
        name=_text(wire, variable.get("name")),
        shape=_shape(wire, wire.field(variable["shape"], _SHAPE)),
        dtype=_DTYPES.get(wire.field(variable["data_type"], _SIZE).value, ""),
        is_input=wire.field(variable["kind"], _SIZE).value == _INPUT_KIND,
        is_sparse=bool(wire.field(variable["is_sparse"], _BOOL).value),
        is_sequence=len(_items(wire, variable["dynamic_axis"])) > 1,
    )


def _operation(wire: Wire, function: Dict[str, WireField]) -> Operation:
    kind = _text(wire, function.get("block_function_op_name")) or kind_in_uid(_text(wire, function["uid"]))
    operands = [re.sub(r"_Output_\d+$", "", _text(wire, uid)) for uid in _items(wire, function["inputs"])]
    return Operation(kind, _text(wire, function.get("name")), operands)


def _text(wire: Wire, value: Optional[WireField]) -> str:
    return wire.text(wire.field(value, _STRING)) if value else ""


def _items(wire: Wire, value: WireField) -> List[WireField]:
    return list(wire.fields(wire.field(value, _VECTOR), 1))


def _dictionary(wire: Wire, value: WireField) -> Dict[str, WireField]:
    return dictionary_entries(wire, wire.field(value, _DICTIONARY))


def _shape(wire: Wire, shape: WireField) -> Shape:
    # Sizes are stored unsigned and in reverse; a free axis is a small negative number.
    return tuple(size - (size >> 63 << 64) for size in reversed(wire.packed(wire.field(shape, 1))))
