"""Record each cell as the user wrote it, and find the cell and line behind a frame."""

import inspect
import linecache
import re
from traceback import walk_stack
from types import FrameType, TracebackType
from typing import TYPE_CHECKING, Any, Callable, Dict, List, Optional, Tuple

from cntk_nbhelp.syntax.cells import Cell, Module

from .modules import ModuleRecorder
from .notebooks import notebook_of, recall_unseen_runs

if TYPE_CHECKING:
    from cntk_nbhelp.context.frames import Place

_TIMED = ("<timed exec>", "<timed eval>")


class Recorder:
    """Adds each cell that runs to the notebook, and remembers which file name IPython compiled it under."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self.history = notebook_of(shell)
        # Cells nest, as under `%%capture`. Each comes with the number of lines above the code that IPython compiles.
        self._running: List[Tuple[Cell, int]] = []
        self._by_file: Dict[str, Tuple[Cell, int]] = {}
        self.on_compiled: Callable[[Cell, str, int], None] = lambda cell, file, lines_above: None
        self.modules = ModuleRecorder(self.history, shell.starting_dir)
        self._recall_earlier_cells()

    def _recall_earlier_cells(self) -> None:
        earlier = self._shell.history_manager.input_hist_raw
        loading = self._request().get("content", {}).get("code", "")
        is_loading = bool(loading) and earlier[-1] == loading.rstrip("\n")
        number = len(earlier) - 1 if is_loading else len(earlier)
        recall_unseen_runs(self._shell, before=number)
        if is_loading:  # The cell that loads us is still running, so its id can be read.
            self.start(loading)
            self._running[0][0].number = number

    @property
    def running(self) -> Optional[Cell]:
        return self._running[0][0] if self._running else None

    def _request(self) -> Dict[str, Any]:
        return getattr(self._shell, "parent_header", None) or {}

    def start(self, source: str) -> None:
        outer = self.running
        if outer is None:
            metadata = self._request().get("metadata", {})
            cell = Cell(source, None, metadata.get("cellId"))
            self.history.delete(metadata.get("deletedCells", ()))
            if (
                is_cell_seen(self._shell) or not self.history.is_from_front_end
            ):  # Tools run code of their own between cells.
                self.history.add(cell)
            if len(self._by_file) > 2 * len(self.history.runs):
                self._by_file = {file: at for file, at in self._by_file.items() if not at[0].is_forgotten}
            self._running.append((cell, _blank_lines_above(source)))
        elif source.strip() and source.strip() in outer.source:
            self._running.append((outer, outer.source.count("\n", 0, outer.source.rindex(source.strip()))))
        else:
            self._running.append((Cell(source, file="code run by this cell"), _blank_lines_above(source)))

    def finish(self) -> Optional[Cell]:
        """End the running cell and return it, or return None if it was nested in another."""
        cell = self._running.pop()[0] if self._running else None
        return None if self._running else cell

    def cache(self, original: Callable[..., str], code: str, number: int = 0, *args: Any, **kwargs: Any) -> str:
        """Return the file name for the code that is about to run, and note its cell.

        This wraps `shell.compile.cache`.
        """
        file = original(code, number, *args, **kwargs)
        if file.startswith("<"):
            # For each traceback, `inspect` would search every module for this file, and find that none has it.
            inspect.modulesbyfile.setdefault(file, "")
        if self._running:
            cell = self._running[-1][0]
            if cell.number is None and cell.file is None:
                cell.number = number
                self._by_file[file] = self._running[-1]
            elif len(self._running) > 1:
                self._by_file[file] = self._running[-1]
            if file in self._by_file and cell.file is None:
                self.on_compiled(cell, file, self._by_file[file][1])
        return file

    def note_failure(self, exception: BaseException) -> None:
        """Remember how far the running cell got."""
        link, place = exception.__traceback__, None
        while link and self.running:
            if link.tb_frame.f_code.co_name == "<module>" or place is None:
                found = self.locate(link, place)
                place = found if found and not isinstance(found.cell, Module) else place
            link = link.tb_next
        if self.running:  # If it has no frame in the cell, the cell did not compile.
            self.running.failed_line = place.line if place and place.cell is self.running else 0

    def locate(self, link: TracebackType, outer: Optional["Place"]) -> Optional["Place"]:
        """Return the cell or module and the line behind a frame, or None if the code is not the user's."""
        from cntk_nbhelp.context.frames import Place

        frame = link.tb_frame
        file = frame.f_code.co_filename
        if file in _TIMED:
            found = self._timed(frame, outer)
        else:
            found = self._by_file.get(file) or self._compiled_before_loading(frame)
        if found is None:
            module = self.modules.of_frame(frame, self.running)
            return Place(module, min(link.tb_lineno, module.source.count("\n") + 1)) if module else None
        cell, above = found
        return Place(cell, _checked_line(cell, link.tb_lineno + above, linecache.getline(file, link.tb_lineno).strip()))

    def _compiled_before_loading(self, frame: FrameType) -> Optional[Tuple[Cell, int]]:
        """Return the cell of a frame that was compiled before we were loaded, and the lines above its code.

        The file name of such a cell differs by release, so it is found by its text.
        """
        if frame.f_globals is not self._shell.user_global_ns:
            return None
        compiled = "".join(linecache.getlines(frame.f_code.co_filename)).strip()
        texts = self._shell.history_manager.input_hist_parsed
        numbers = {number for number, text in enumerate(texts) if text.strip() == compiled}
        cell = next((cell for cell in reversed(self.history.runs) if cell.number in numbers), None)
        return (cell, _blank_lines_above(cell.source)) if cell else None

    def _timed(self, frame: FrameType, outer: Optional["Place"]) -> Optional[Tuple[Cell, int]]:
        """Return the cell of code under `%time` or `%%time`, and the lines above it.

        Such code has no file of its own.
        """
        function, cell = frame.f_code.co_name, outer.cell if outer else self.running
        if not function.startswith("<"):
            definition = re.compile(rf"\s*%%time\b.*\bdef {re.escape(function)}\b", re.S)
            cell = next((run for run in reversed(self.history.runs) if definition.match(run.source)), None)
        header = re.match(r"\s*%%time\b[^\n]*\n(?:[ \t\r]*\n)*", cell.source) if cell else None
        if cell and header:
            return cell, header.group().count("\n")
        if outer:
            return outer.cell, outer.line - 1
        # On IPython 7 the magic shows the traceback itself, so the line that it stands on is still running.
        for caller, line in walk_stack(frame):
            found = self._by_file.get(caller.f_code.co_filename)
            if found:
                return found[0], found[1] + line - 1
        return None


def is_cell_seen(shell: Any) -> bool:
    """Return whether a person sees the output of the code that is running, which in a terminal they always do."""
    if not hasattr(shell, "kernel"):
        return True
    request = shell.parent_header or {}
    return bool(request.get("content", {}).get("store_history") or "cellId" in request.get("metadata", {}))


def _blank_lines_above(source: str) -> int:
    return source.count("\n", 0, len(source) - len(source.lstrip()))


def _checked_line(cell: Cell, expected: int, text: str) -> int:
    """Return the number of a frame's line in its cell.

    IPython joins continued magic lines, so the line with the frame's text may be further down than expected.
    """
    lines = cell.source.split("\n")
    further = (number for number, line in enumerate(lines[expected - 1 :], expected) if line.strip() == text)
    return next(further, min(expected, len(lines))) if text else min(expected, len(lines))
