"""Record the user's call stack at the making of each graph node. It keeps no node, frame or namespace alive."""

import sys
from itertools import islice
from types import CodeType, FrameType
from typing import Any, Dict, Hashable, List, Optional, Tuple

MAX_NODES = 50_000  # Past this many of one kind, the older half is forgotten.
MAX_DEPTH = 40

# What these modules make lies inside a layer's block or stands for its arguments. Leaving it out halves the cost.
_LAYER_BODIES = ("cntk.layers.layers", "cntk.layers.blocks")
_MAKES_ARGUMENTS = "cntk.ops.functions"

# A stack has the bytecode, instruction, line and module name of each frame outside CNTK, innermost first.
Stack = Tuple[Tuple[CodeType, int, int, str], ...]


class NodeStacks:
    """The recorded stack of each node, by its `live.objects.identity`.

    It calls SWIG's own methods, which cost a third of CNTK's properties.
    """

    def __init__(self) -> None:
        # Inputs and parameters are kept apart, so that a loop which builds operations does not push them out.
        self._leaves: Dict[Hashable, Stack] = {}
        self._operations: Dict[Hashable, Stack] = {}
        self._applications: Dict[Hashable, Stack] = {}

    def made(self, key: Hashable) -> Stack:
        """Return where a node was written. For the output of `Dense(3)(x)`, that is `Dense(3)`."""
        return self._leaves.get(key) or self._operations.get(key, ())

    def applied(self, key: Hashable) -> Stack:
        """Return where a layer or model was applied or cloned, if this node is what came out."""
        return self._applications.get(key, ())

    def note_made(self, node: Any, frame: FrameType) -> None:
        swig = sys.modules["cntk.cntk_py"]
        caller = frame.f_back.f_globals.get("__name__") if frame.f_back else None
        if caller in _LAYER_BODIES:
            return
        if isinstance(node, swig.Function):
            stack = _stack_at(frame)
            for output in swig.Function.outputs(node):
                if swig.Variable.is_output(output):  # Some operations hand back their operand.
                    _keep(self._operations, _key(swig, output), stack)
        elif isinstance(node, swig.Variable) and caller != _MAKES_ARGUMENTS:
            _keep(self._leaves, _key(swig, node), _stack_at(frame))

    def note_clone(self, source: Any, clone: Any, frame: FrameType) -> None:
        """Pass each operation's stack on to its copy. Applying a layer copies it, under new uids."""
        swig = sys.modules["cntk.cntk_py"]
        function, variable = swig.Function, swig.Variable
        pending = list(zip(function.outputs(source), function.outputs(clone)))
        results = [_key(swig, copy) for original, copy in pending if variable.is_output(original)]
        stack = _stack_at(frame)
        for key in results:
            if key not in self._operations:
                _keep(self._applications, key, stack)
        seen = set()
        while pending:
            original, copy = pending.pop()
            if not (variable.is_output(original) and variable.is_output(copy)):
                continue
            key = _key(swig, copy)
            if key in seen or key in self._operations:
                continue
            seen.add(key)
            operation, copied = variable.owner(original), variable.owner(copy)
            if function.op_name(operation) == function.op_name(copied):  # Otherwise it was substituted.
                _keep(self._operations, key, self._operations.get(_key(swig, original), ()))
                pending += zip(function.inputs(operation, True), function.inputs(copied, True))


def _key(swig: Any, variable: Any) -> Hashable:
    return swig.Variable.uid(variable), hash(variable)


def _keep(stacks: Dict[Hashable, Stack], key: Hashable, stack: Stack) -> None:
    """Store a stack unless the key has one. If the table is full, first forget its older half."""
    if len(stacks) >= MAX_NODES:
        for old in list(islice(stacks, MAX_NODES // 2)):
            stacks.pop(old, None)
    stacks.setdefault(key, stack)


def _stack_at(frame: Optional[FrameType]) -> Stack:
    """Return the frames from this one out to the cell's."""
    stack: List[Tuple[CodeType, int, int, str]] = []
    while frame is not None:
        module = frame.f_globals.get("__name__")
        if type(module) is not str:
            module = ""
        if not module.startswith("cntk."):
            code = frame.f_code
            if len(stack) == MAX_DEPTH or (code.co_name == "run_code" and module.startswith("IPython.")):
                break
            stack.append((code, frame.f_lasti, frame.f_lineno, module))
        frame = frame.f_back
    return tuple(stack)
