"""The context for a kernel that died. No object survives, so values are worked out from source."""

import re
from types import SimpleNamespace
from typing import Any, List, Mapping, NamedTuple, Optional, Sequence

from cntk_nbhelp.cached_property import cached_property
from cntk_nbhelp.catalog.signatures import last_name
from cntk_nbhelp.facts.tensors import shape_in_call
from cntk_nbhelp.failure import Platform
from cntk_nbhelp.live.values import UNKNOWN
from cntk_nbhelp.notebook.model import Notebook
from cntk_nbhelp.semantic import roles
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.cells import Cell, Module
from cntk_nbhelp.syntax.locating import statement_at

from .base import Context
from .names import FirstNames

# An environment is often named `cntk` too, and then has every library in a `lib` folder below that.
_CNTK_FILE = re.compile(r"[\\/]cntk(?!.*[\\/][Ll]ib[\\/])[\\/]")


class DeadFrame(NamedTuple):
    """One frame of the stack that a dead kernel left."""

    file: str
    line: int
    function: str
    cell: Optional[Cell]  # This is None unless the code is the user's.


class CrashContext(Context):
    has_finished = True

    def __init__(
        self,
        history: Notebook,
        sizes: Mapping[str, Any],
        seconds: float,
        signal: str,
        frames: Sequence[DeadFrame],
        native_output: str,
        platform: Platform,
    ) -> None:
        importing = [cell for cell in (*history.runs, *history.modules.values()) if "import" in cell.source]
        names = {word: UNKNOWN for cell in importing for word in cell.words}
        super().__init__(history, {**names, **sizes}, FirstNames(), seconds)
        self.signal = signal  # This is in Python's words. It is empty for a kill, which leaves no stack.
        self.is_dump_elsewhere = False  # If the user has `faulthandler`, a missing stack is no sign of a kill.
        self.frames = frames
        self.native_output = native_output
        self.platform = platform

    @property
    def read_wrong_memory(self) -> bool:
        return self.signal.lower() in ("segmentation fault", "bus error", "access violation", "stack overflow")

    @property
    def divided_by_zero(self) -> bool:
        return self.signal.lower().startswith(("floating", "int divide"))

    @cached_property
    def library_frames(self) -> List[DeadFrame]:
        """Return the frames below the user's last one."""
        last = max((place for place, frame in enumerate(self.frames) if frame.cell), default=-1)
        return list(self.frames[last + 1 :])

    @cached_property
    def cntk_functions(self) -> List[str]:
        return [frame.function for frame in self.library_frames if _CNTK_FILE.search(frame.file)]

    @property
    def was_computing(self) -> bool:
        """Return whether CNTK was compiling or running a graph."""
        entries = {"forward", "backward", "grad", "train_minibatch", "test_minibatch", "train", "test"}
        return not entries.isdisjoint(self.cntk_functions) or any(
            frame.file.endswith(("trainer.py", "evaluator.py")) for frame in self.library_frames
        )

    @cached_property
    def failing(self) -> Optional[Expr]:
        """Return the user's fatal call, or else its statement."""
        found: Optional[Expr] = None
        for place, frame in enumerate(self.frames):
            if frame.cell and frame.cell.source:
                caller = found if found and found.is_call else found and found.caller
                statement = Expr(self, frame.cell, statement_at(self.root(frame.cell), frame.line).node, caller)
                called = [inner.function for inner in self.frames[place + 1 :]]
                own = statement.calls()
                calls = (call for name in called for call in own if call.name == name)
                found = next(calls, None) or next(iter(own), statement)
        return found

    @property
    def fatal_cell(self) -> Cell:
        return self.history.runs[-1]

    def failed_in(self, *targets: str) -> bool:
        """Return whether one of these functions of CNTK's was running."""
        return any(last_name(target) in self.cntk_functions for target in targets)

    def failing_call(self, *targets: str) -> Optional[Expr]:
        """Return the user's call of one of these, if the process died in it; with no targets, any fatal call."""
        if self.failing is None or not targets:
            return self.failing if self.failing and self.failing.is_call else None
        calls = (self.failing, *self.failing.statement.calls())
        return next((call for call in calls if call.is_call_of(*targets) and self.failed_in(call.target)), None)

    def calls_run(self, *targets: str) -> List[Expr]:
        """Return the calls of these that the fatal one depends on; if none can be traced, those in the notebook."""
        traced = self.failing.calls_behind(*targets) if self.failing else []
        return traced or list(self.calls(*targets))

    def globals_of(self, cell: Cell) -> Mapping[str, Any]:
        return dict.fromkeys(cell.words, UNKNOWN) if isinstance(cell, Module) else self.namespace

    def global_value(self, name: Expr) -> Any:
        """Return a whole number that the crash record noted, unless the fatal cell has set the name again."""
        is_settled = name.binding is not None and name.binding.target.cell is not self.history.runs[-1]
        return super().global_value(name) if is_settled else UNKNOWN

    def inferred_value(self, name: Expr) -> Any:
        """Return as much of an object as its declaration tells."""
        origin = name.origin
        if origin.is_call_of(*roles.DECLARATIONS):
            shape = shape_in_call(origin, self)
            return UNKNOWN if shape is None else SimpleNamespace(shape=shape)
        if origin.is_call_of("builtins.dict"):
            return {key: passed.value for key, passed in origin.keywords.items()}
        return UNKNOWN
