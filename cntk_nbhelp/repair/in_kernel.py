"""A repair calls these functions inside the kernel that runs the user's code. Each returns JSON text."""

import json
import os
import sys
from typing import List, Tuple

from cntk_nbhelp import extension
from cntk_nbhelp.capture.session import Session
from cntk_nbhelp.context.frames import frames_of
from cntk_nbhelp.live.modules import source_of
from cntk_nbhelp.notebook.module_files import reload
from cntk_nbhelp.notebook.module_uses import cells_affected


def act_as_script(path: str, *arguments: str) -> str:
    """Give the code the `sys.argv`, `__file__` and `exit` that `python path` would."""
    sys.argv = [path, *arguments]
    _session().shell.user_ns.update(__file__=path, exit=sys.exit, quit=sys.exit)
    return json.dumps(None)


def syntax_error(source: str) -> str:
    """Return the line and the message of what keeps a whole script from compiling, which its paragraphs may hide."""
    try:
        compile(source, "<script>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        return json.dumps([getattr(error, "lineno", 1), f"{type(error).__name__}: {getattr(error, 'msg', error)}"])
    return json.dumps(None)


def reload_helpers(*paths: str) -> str:
    """Reload modules whose files have changed. Return the ids of the cells that this affects, or null if it fails."""
    recorder = _session().recorder
    history = recorder.history
    modules = [module for module in history.modules.values() if os.path.realpath(module.path) in paths]
    if len(modules) != len(paths):
        return json.dumps(None)
    ran = [cell for id, cell in history.texts.items() if id in history.last_runs]
    affected = cells_affected({module: source_of(module.path) or "" for module in modules}, ran, history)
    reload(modules, history)
    recorder.modules.refresh(None)
    is_loaded = all(module.name in sys.modules for module in modules)
    return json.dumps([cell.cell_id for cell in affected] if is_loaded else None)


def failure_places(cell_id: str) -> str:
    """Return the cell or file, and the line, of each frame of the user's in the last error, outermost first."""
    places: List[Tuple[str, int]] = []
    session, error = extension.active(), vars(sys).pop("last_value", None)
    if session:
        for frame in frames_of(getattr(error, "__traceback__", None), session.recorder.locate):
            if frame.place:
                where = frame.place.cell.cell_id or os.path.realpath(frame.bytecode.co_filename)
                places.append((where, frame.place.line))
    if isinstance(error, SyntaxError):  # Compiling comes before the first line runs.
        file = os.path.realpath(error.filename or "") if places else cell_id
        places += [(file, 0), (file, error.lineno or 0)]
    return json.dumps(places)


def _session() -> Session:
    session = extension.active()
    if session is None:
        raise RuntimeError("the notebook has unloaded cntk_nbhelp")
    return session
