"""Explains Microsoft CNTK errors in Jupyter, in your own variables, with fixes that one click applies."""

import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any, Optional, Union

if TYPE_CHECKING:
    from .diagnosis import Diagnosis, Edit, Fix

__version__ = "0.1.0"
__all__ = ["Diagnosis", "Edit", "Fix", "explain", "load_ipython_extension", "unload_ipython_extension"]

# The imports are inside the functions so that the command line does not pay for IPython, nor a kernel for the rest.


class _Package(ModuleType):
    """Imports the public records on first use. A module's own `__getattr__` would need Python 3.7."""

    def __getattr__(self, name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import diagnosis

        return getattr(diagnosis, name)


sys.modules[__name__].__class__ = _Package


def explain(exception_or_text: Union[BaseException, str]) -> Optional["Diagnosis"]:
    """Return the card for an exception or for pasted program output, or None if it holds no CNTK error."""
    if isinstance(exception_or_text, str):
        from .text import explain_text

        return next(iter(explain_text(exception_or_text)), None)
    if isinstance(exception_or_text, BaseException):
        from .extension import explain_exception

        return explain_exception(exception_or_text)
    raise TypeError(f"explain() takes an exception or a string, not {type(exception_or_text).__name__}")


def load_ipython_extension(shell: Any) -> None:
    """Start the extension. IPython calls this for `%load_ext cntk_nbhelp`."""
    from . import extension

    extension.start(shell)


def unload_ipython_extension(shell: Any) -> None:
    """Stop the extension. IPython calls this for `%unload_ext cntk_nbhelp`."""
    from . import extension

    extension.stop()
