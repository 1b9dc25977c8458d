"""Record the text of each of the user's own modules as it was imported. The file may change afterwards."""

import os
import sys
from typing import Any, Dict, Mapping, Optional, Set

from cntk_nbhelp.syntax.cells import Cell, History, Module

MAX_MODULES = 300


class ModuleRecorder:
    def __init__(self, history: History, folder: str) -> None:
        self._history = history
        self._folder = folder
        self._by_file: Dict[str, Module] = {}  # These are by the name that their bytecode gives.
        self._specs: Dict[str, object] = {}  # Each import or reload makes a new one.
        self._count = 0

    def refresh(self, running: Optional[Cell]) -> None:
        """Take in the modules that the cells import, directly or not, and that are new or have been reloaded."""
        from cntk_nbhelp.live.modules import may_hold_own, namespace_of

        modules = self._history.modules
        for name in list(self._specs):
            self._note(namespace_of(name), running)
        if len(sys.modules) == self._count and not (running and "import" in running.words):
            return
        self._count = len(sys.modules)
        importers = [*self._history.runs, *modules.values()]
        seen: Set[str] = set()
        for importer in importers:
            # There are over a thousand modules, so they are searched only for a package that could be the user's.
            packages = set(filter(may_hold_own, importer.words - seen))
            seen |= importer.words
            if not packages:
                continue
            for name in [name for name in list(sys.modules) if name.partition(".")[0] in packages]:
                importers += filter(None, [self._note(namespace_of(name), running)])

    def of_frame(self, frame: Any, running: Optional[Cell]) -> Optional[Module]:
        """Return the module whose code a frame ran. One whose import has failed is known in no other way."""
        self._note(frame.f_globals, running)
        return self._by_file.get(frame.f_code.co_filename)

    def note_refused(self, exception: BaseException, running: Optional[Cell]) -> None:
        """Take in the module that Python could not compile. It has neither a frame nor globals."""
        file = exception.filename if isinstance(exception, SyntaxError) else None
        if type(file) is str and os.path.isfile(file):
            name = os.path.splitext(os.path.basename(file))[0]
            if name not in sys.modules:
                self._note({"__name__": name, "__file__": file, "__spec__": object()}, running)

    def _note(self, namespace: Mapping[str, Any], running: Optional[Cell]) -> Optional[Module]:
        """Record the module with these globals and return it, or return None unless it is the user's and is new."""
        from cntk_nbhelp.live.modules import own_file, source_of

        path, spec = own_file(namespace), namespace.get("__spec__")
        if path is None or spec is None or self._specs.get(namespace["__name__"]) is spec:
            return None
        name, modules = namespace["__name__"], self._history.modules
        self._specs[name] = spec
        modules.pop(name, None)
        self._by_file.pop(namespace["__file__"], None)
        source = source_of(path) if len(modules) < MAX_MODULES else None
        if source is None:
            return None
        module = Module(source, name, path, _relative_path(path, self._folder), running)
        modules[name] = self._by_file[namespace["__file__"]] = module
        return module


def _relative_path(path: str, folder: str) -> str:
    """Return the path from the notebook's folder, so that a saved card does not say where that is."""
    is_same_drive = os.path.splitdrive(path)[0].lower() == os.path.splitdrive(folder)[0].lower()
    return (os.path.relpath(path, folder) if is_same_drive else path).replace(os.sep, "/")
