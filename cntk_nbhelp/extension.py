"""Load and unload the extension: one Session on the shell, and the magics that use it."""

import contextlib
import inspect
import sys
from typing import TYPE_CHECKING, Any, Optional

from . import magics
from .capture.faults import Faults
from .capture.session import Session

if TYPE_CHECKING:
    from .diagnosis import Diagnosis

_active: Optional[Session] = None
_undo = contextlib.ExitStack()


def start(shell: Any) -> None:
    global _active
    stop()
    if _hook_fits(shell):
        _active = Session(shell)
        _undo.callback(_active.close)
        _undo.callback(magics.register(_active))
    else:
        print("cntk_nbhelp stays off: this IPython shows tracebacks in a way that it does not know.", file=sys.stderr)


def stop() -> None:
    global _active
    _undo.close()
    _active = None


def active() -> Optional[Session]:
    return _active


def explain_exception(exception: BaseException) -> Optional["Diagnosis"]:
    """Return the card, with the notebook's cells and names if the extension is loaded."""
    from .capture.diagnosing import SessionState, diagnose_exception
    from .catalog import bundled

    if _active:
        return _active.diagnose(exception)
    return diagnose_exception(exception, SessionState(), bundled(), Faults().guard)


def _hook_fits(shell: Any) -> bool:
    """Return whether the shell has `_showtraceback` with the parameters that we know.

    It is private, but is the only hook that sees `%%time` and `%run`, and leaves `%debug` working.
    """
    hook = getattr(type(shell), "_showtraceback", None)
    return callable(hook) and list(inspect.signature(hook).parameters) == ["self", "etype", "evalue", "stb"]
