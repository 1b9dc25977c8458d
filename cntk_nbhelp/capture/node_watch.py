"""Observe each graph node that CNTK makes, without being in any traceback or on the path of training.

Nothing here wraps a function: a wrapper's frame would show in the traceback of each error raised below it.
"""

import contextlib
import sys
from types import CodeType, FunctionType, ModuleType
from typing import Any, Callable, ContextManager, Iterator, List

from .node_stacks import NodeStacks

_MAKING_MODULES = ("cntk.ops", "cntk.ops.sequence", "cntk.losses", "cntk.metrics", "cntk.random")
_MAKE_NO_NODE = ("combine", "as_composite")  # Their outputs are those of their operands.
_IMPORTED_LAST = "cntk.sample_installer"


class NodeWatch:
    """The observer of new nodes.

    It is also an import finder that finds nothing, so as to start within the cell that imports CNTK.
    """

    def __init__(self, stacks: NodeStacks, guard: Callable[[], ContextManager[None]]) -> None:
        self._stacks = stacks
        self._guard = guard
        self._undo = contextlib.ExitStack()
        self._is_started = False
        finders: List[Any] = sys.meta_path
        finders.insert(0, self)
        self.start_if_imported()

    def close(self) -> None:
        finders: List[Any] = sys.meta_path
        if self in finders:
            finders.remove(self)
        self._undo.close()

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == _IMPORTED_LAST:
            self.start_if_imported()

    def start_if_imported(self) -> None:
        if self._is_started or "cntk.layers" not in sys.modules:
            return
        self._is_started = True
        with self._guard():
            helper = sys.modules["cntk.internal.swig_helper"]
            self._after_return(helper, list(_makers(helper)), "map_made_node", self._stacks.note_made)
            self._after_return(
                helper, [sys.modules["cntk.ops.functions"].Function.clone], "map_clone", self._note_clone
            )
            self._watch_parameters(sys.modules["cntk.variables"].Parameter)

    def _after_return(self, helper: Any, functions: List[Any], name: str, note: Callable[[Any, Any], None]) -> None:
        """Have these functions report their results.

        CNTK's `@typemap` hands each result to the global `map_if_possible`. These functions get a copy of its
        bytecode that looks up another global, so that the rest, which training calls all the time, pay nothing.
        """

        def map_and_note(result: Any) -> None:
            helper.map_if_possible(result)
            try:
                note(result, sys._getframe(1))
            except Exception:
                with self._guard():  # Entering it for each node would cost as much as the note.
                    raise

        def forget() -> None:
            setattr(helper, name, helper.map_if_possible)  # A call that is under way still looks the name up.

        setattr(helper, name, map_and_note)
        self._undo.callback(forget)
        plain = helper.typemap(len).__code__
        watched = _with_global_renamed(plain, "map_if_possible", name)
        for function in functions:
            if function.__code__ is plain:
                function.__code__ = watched
                self._undo.callback(setattr, function, "__code__", plain)

    def _note_clone(self, clone: Any, frame: Any) -> None:
        self._stacks.note_clone(frame.f_locals["args"][0], clone, frame)

    def _watch_parameters(self, parameter_class: Any) -> None:
        """Notice `Parameter(...)`, which has no `@typemap`, when SWIG gives the new object its `this`."""
        plain = parameter_class.__setattr__

        def setter_of(parameter: Any) -> Any:
            def set_and_note(name: str, value: Any) -> None:
                plain(parameter, name, value)
                if name == "this":
                    with self._guard():
                        self._stacks.note_made(parameter, sys._getframe(1))

            return plain.__get__(parameter) if "this" in vars(parameter) else set_and_note

        parameter_class.__setattr__ = property(setter_of)
        self._undo.callback(delattr, parameter_class, "__setattr__")


def _makers(helper: ModuleType) -> Iterator[FunctionType]:
    """Yield CNTK's functions that make a node and are wrapped in `@typemap`."""
    for module in filter(None, map(sys.modules.get, _MAKING_MODULES)):
        for name, function in vars(module).items():
            is_typemapped = type(function) is FunctionType and function.__globals__ is vars(helper)
            if is_typemapped and function.__module__ == module.__name__ and name not in _MAKE_NO_NODE:
                yield function


def _with_global_renamed(code: CodeType, old: str, new: str) -> CodeType:
    names = tuple(new if name == old else name for name in code.co_names)
    if sys.version_info >= (3, 8):
        return code.replace(co_names=names)
    before = ("argcount", "kwonlyargcount", "nlocals", "stacksize", "flags", "code", "consts")
    after = ("varnames", "filename", "name", "firstlineno", "lnotab", "freevars", "cellvars")
    head, tail = ([getattr(code, f"co_{field}") for field in fields] for fields in (before, after))
    return CodeType(*head, names, *tail)
