"""Read the exception that lies under `SWIG director method error`."""

from typing import Any, Mapping, NamedTuple, Optional

from cntk_nbhelp.ruleapi import ErrorContext, clip, code, live

LIBRARIES = ("cntk", "numpy", "scipy")


class FailedCallback(NamedTuple):
    """A call from CNTK's native code into Python that raised. Its `ctx` is that of the hidden exception."""

    ctx: ErrorContext
    caller: str  # This is the Python function of CNTK's that the native code called, such as `_forward`.
    variables: Mapping[str, Any]  # These are that function's locals.

    @property
    def owner(self) -> Any:
        """Return the object whose method the native code called, or None."""
        return self.variables.get("self")

    @property
    def is_before_user_code(self) -> bool:
        """Return whether CNTK's own Python raised it: on calling the user's code, or on reading what that returned."""
        return all(frame.module.partition(".")[0] in LIBRARIES for frame in self.ctx.frames)

    def is_a(self, exception: type) -> bool:
        return live.is_a(self.ctx.exception, exception)

    @property
    def sentence(self) -> str:
        return f"The exception under `SWIG director method error` is {self.summary}."

    @property
    def summary(self) -> str:
        message = clip(self.ctx.message.partition("\n")[0], 160)
        return code(live.type_name(self.ctx.exception) + (f": {message}" if message else ""), 200)


def failed_callback(ctx: ErrorContext) -> Optional[FailedCallback]:
    """Return the callback whose exception the error hides, or None if it hides none."""
    if ctx.hidden is None:
        return None
    frame = next((frame for frame in ctx.hidden.frames if frame.is_cntk), None)
    return FailedCallback(ctx.hidden, frame.function, frame.locals) if frame else FailedCallback(ctx.hidden, "", {})
