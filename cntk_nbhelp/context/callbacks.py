"""Finds the exceptions that were raised in Python code which CNTK's native code called.

SWIG prints such an exception, leaves it in `sys.last_value`, and raises an unrelated `SWIG director method error`.
"""

import sys
from types import FrameType
from typing import Optional, Sequence

_DIRECTOR_ERROR = "SWIG director method error"


def left_a_callback(exception: BaseException) -> bool:
    """Return whether the exception ended in native code, so that a director error follows it."""
    outermost = exception.__traceback__ and exception.__traceback__.tb_frame
    return bool(outermost and (_is_cntk(outermost) or _is_cntk(outermost.f_back)))


def hidden_by(exception: BaseException, shown: Sequence[BaseException]) -> Optional[BaseException]:
    """Return the exception that a director error stands for.

    `shown` holds those shown during this cell, oldest first.
    """
    message = exception.args[0] if type(exception) is RuntimeError and exception.args else None
    if type(message) is not str or not message.startswith(_DIRECTOR_ERROR):
        return None
    candidates = (getattr(sys, "last_value", None), *reversed(shown))
    return next((other for other in candidates if other is not None and _led_to(other, exception)), None)


def _led_to(inner: BaseException, outer: BaseException) -> bool:
    """Return whether `inner` was raised in a callback of the native call that raised `outer`."""
    if inner.__traceback__ is None:  # Native code could not even enter the user's method.
        return type(inner) is TypeError
    link = outer.__traceback__
    while link and link.tb_next:
        link = link.tb_next
    caller = inner.__traceback__.tb_frame.f_back  # This is None on a reader's own thread.
    return left_a_callback(inner) and (caller is None or (link is not None and caller is link.tb_frame))


def _is_cntk(frame: Optional[FrameType]) -> bool:
    module = frame.f_globals.get("__name__") if frame else None
    return type(module) is str and module.partition(".")[0] == "cntk"
