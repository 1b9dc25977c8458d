"""Get ready for the first error while the kernel has nothing to do, so that neither loading nor that error pays."""

import importlib
import sys
from typing import Any, Callable, ContextManager, Generator

_PACKAGE = __name__.partition(".")[0]
_MODULES = (
    "capture.diagnosing",
    "capture.folding",
    "capture.mistakes",
    "catalog.authored",
    "context.origins",
    "syntax.locating",
    "views.terminal",
    "magics._failing",
    "notebook.planner",
    "facts.feed",
    "facts.layers",
)


def warm_up(shell: Any, guard: Callable[[], ContextManager[None]]) -> Callable[[], None]:
    """Run the warm-up in short steps on the kernel's own loop, between cells. Return the function that stops it."""
    loop: Any = getattr(getattr(shell, "kernel", None), "io_loop", None)
    remaining = steps()

    def step() -> None:
        with guard():
            if next(remaining, False) is not False:
                loop.call_later(0.001, step)

    if loop is not None:
        loop.call_later(0.05, step)  # By then the reply to `%load_ext` has gone out.
    return remaining.close


def steps() -> Generator[object, None, None]:
    """Yield after each slow piece of work that the first error would otherwise have to do."""
    yield importlib.import_module(f"{_PACKAGE}.catalog").bundled().lead_index
    yield importlib.import_module(f"{_PACKAGE}.catalog.signatures").with_last_name("")
    for module in _MODULES:
        yield importlib.import_module(f"{_PACKAGE}.{module}")
    yield importlib.import_module(f"{_PACKAGE}.syntax.tree").parse("pass")  # This builds parso's grammar.
    yield importlib.import_module("executing").Source.executing(sys._getframe())  # Its first search is the slowest.
    yield importlib.import_module(f"{_PACKAGE}.engine.checks").trigger_words()  # This imports every check.
    yield importlib.import_module(f"{_PACKAGE}.facts.upgrading")
    yield importlib.import_module(f"{_PACKAGE}.catalog.api_names").api_names()
