"""Each public module here is named for its magic, and its docstring is the magic's help.

A module defines `line(session, arguments)`, `cell(session, arguments, body)` or both. To keep `%load_ext` quick, it is
only read as text then, and is imported when its magic is first used.
"""

import functools
import importlib
import os
from typing import TYPE_CHECKING, Any, Callable

from ._questions import QuestionEscape

if TYPE_CHECKING:
    from cntk_nbhelp.capture.session import Session

_FOLDER = os.path.dirname(__file__)


def register(session: "Session") -> Callable[[], None]:
    """Register the magics with the shell, and return the function that takes them away again."""
    manager = session.shell.magics_manager
    registered = []
    names = [file[: -len(".py")] for file in os.listdir(_FOLDER) if file.startswith("cntk_") and file.endswith(".py")]
    for name in names:
        with open(os.path.join(_FOLDER, name + ".py"), encoding="utf-8") as stream:
            source = stream.read()
        for kind in ("line", "cell"):
            if f"\ndef {kind}(" in source:
                magic: Any = functools.partial(_run, name, kind, session)
                magic.__doc__ = source.split('"""')[1]
                magic._ipython_magic_no_var_expand = True  # `{x}` and `$x` in the arguments stay text.
                manager.register_function(magic, kind, name)
                registered.append((kind, name))

    transformers = session.shell.input_transformer_manager.token_transformers
    transformers.append(QuestionEscape)

    def unregister() -> None:
        transformers.remove(QuestionEscape)
        for kind, name in registered:
            manager.magics[kind].pop(name, None)
            vars(manager.user_magics).pop(name, None)

    return unregister


def _run(name: str, kind: str, *arguments: object) -> Any:
    return getattr(importlib.import_module(f"{__name__}.{name}"), kind)(*arguments)
