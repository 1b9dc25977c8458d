"""Read the record that a dead kernel left, and make its card."""

import contextlib
import json
import os
import re
import shutil
import signal
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from cntk_nbhelp.authoring.expecting import ending_expectation
from cntk_nbhelp.catalog import Catalog
from cntk_nbhelp.catalog.authored import loaded_again
from cntk_nbhelp.context.crash import CrashContext, DeadFrame
from cntk_nbhelp.diagnosis import Diagnosis
from cntk_nbhelp.engine.crashes import diagnose_crash
from cntk_nbhelp.engine.diagnose import Guard
from cntk_nbhelp.files.opening import read_bytes
from cntk_nbhelp.live.modules import source_of
from cntk_nbhelp.notebook.model import Notebook
from cntk_nbhelp.syntax.cells import Cell, Module
from cntk_nbhelp.syntax.tree import parse

from .crash_record import ENTRIES, JOURNAL, MAX_JOURNAL_BYTES, NATIVE, SIGNALS, STACK, checksum
from .live_failure import running_platform
from .native_output import last_output

SECONDS = 10.0

_SIGNAL = re.compile(r"^(?:Fatal Python error|Windows fatal exception): (.*\S)", re.M)
_FRAME = re.compile(r'^  File "(.*)", line (\d+) in (.*\S)', re.M)
_CELL_FILE = re.compile(r"<ipython-input-|.*[\\/]ipykernel_\d+[\\/]")
_TIMED_HEADER = re.compile(r"\s*%%time\b[^\n]*\n(?:[ \t\r]*\n)*")


class CrashCard(NamedTuple):
    card: Diagnosis
    cell_id: Optional[str]  # This cell was running, if any was and its request had an id.


def crash_cards(folders: Sequence[str], catalog: Catalog, guard: Guard, notebook: Notebook) -> List[CrashCard]:
    """Return the cards for these crash records, and remove the records so that no card is shown twice.

    `notebook` is given their modules, which a fix may edit.
    """
    cards = []
    for folder in folders:
        with guard():
            try:
                journal = _Journal(_text(os.path.join(folder, JOURNAL)))
                ctx = _crash_context(folder, journal)
                its_catalog = _with_authored(catalog, folder)
            finally:
                shutil.rmtree(folder, ignore_errors=True)
            if ctx:
                notebook.modules = {**ctx.history.modules, **notebook.modules}
                with ctx:
                    card = ending_expectation(diagnose_crash(ctx, its_catalog, guard), journal.history.runs[-1])
                if journal.mode != "off" and card.id not in journal.muted:
                    cell_id = journal.history.runs[-1].cell_id if journal.is_running else None
                    cards.append(CrashCard(card._replace(stepwise=journal.mode == "hints"), cell_id))
    return cards


def _with_authored(catalog: Catalog, folder: str) -> Catalog:
    """Return the catalog with the entries that the dead kernel had loaded."""
    with contextlib.suppress(OSError, ValueError):  # It had none, or their record is cut short.
        return catalog.plus(loaded_again(json.loads(_text(os.path.join(folder, ENTRIES)))))
    return catalog


class _Journal:
    """What a dead kernel's journal tells: its cells, modules, sizes and settings."""

    def __init__(self, text: str) -> None:
        self.history = Notebook()
        self.files: Dict[str, Tuple[Cell, int]] = {}
        self.sizes: Dict[str, Any] = {}
        self.version: Optional[str] = None
        self.is_running = False
        self.mode = "full"
        self.muted: Sequence[str] = ()
        self.users_dump: Optional[Tuple[str, int]] = None  # This is its path, and its size before the last cell.
        runs: Dict[int, Cell] = {}
        for note in _notes(text):
            self.mode, self.muted = note.get("shown", (self.mode, self.muted))
            if note.keys() == {"shown"}:
                continue
            if "module" in note:
                self._add_module(note)
            elif "run" in note:
                if note["run"] not in runs:
                    runs[note["run"]] = Cell(*note["cell"])
                    self.history.add(runs[note["run"]])
                self.files[note["file"][0]] = runs[note["run"]], note["file"][1]
                self.users_dump = note.get("dump")
            elif note["ended"] in runs:
                cell = runs[note["ended"]]
                cell.failed_line, self.version = note["failed_line"], note["cntk"]
                self.sizes = {name: size for name, size in self.sizes.items() if name not in cell.words}
                self.sizes.update(note["sizes"])
            self.is_running = "run" in note

    def _add_module(self, note: Dict[str, Any]) -> None:
        name, path, file = note["module"]
        source = source_of(path)
        if source is not None and checksum(source) == note["checksum"]:
            self.history.modules[name] = Module(source, name, path, file, None)
            self.files[path] = self.history.modules[name], 0


def _notes(text: str) -> Iterator[Dict[str, Any]]:
    for line in text.split("\n"):
        try:
            note = json.loads(line) if line.startswith('{"') else {}
        except ValueError:
            continue  # The line was cut short.
        if not note.keys().isdisjoint(("run", "ended", "module", "shown")):
            yield note


def _crash_context(folder: str, journal: _Journal) -> Optional[CrashContext]:
    """Return the context for a record, or None if the process was only shut down or restarted."""
    if not journal.history.runs:
        return None
    last_cell = journal.history.runs[-1]
    stack = _text(*journal.users_dump) if journal.users_dump else _text(os.path.join(folder, STACK))
    fatal = _SIGNAL.search(stack)
    was_interrupted = signal.SIGINT in read_bytes(os.path.join(folder, SIGNALS))
    if not fatal and (was_interrupted or _is_named("_exit", last_cell) or not journal.is_running):
        return None
    threads = [list(_frames(thread, journal)) for thread in stack.split("\n\n")]
    frames = next((frames for frames in threads if any(frame.cell for frame in frames)), [])
    native = last_output(read_bytes(os.path.join(folder, NATIVE)))
    platform = running_platform()._replace(cntk=journal.version, build=None)
    ctx = CrashContext(
        journal.history, journal.sizes, SECONDS, fatal.group(1) if fatal else "", frames, native, platform
    )
    ctx.is_dump_elsewhere = not fatal and (journal.users_dump is not None or _is_named("faulthandler", last_cell))
    return ctx


def _is_named(name: str, cell: Cell) -> bool:
    """Return whether the cell's code has the name, and not just one of its comments or strings."""
    return name in cell.words and any(name in (node.value, *node.path.split(".")) for node in parse(cell.source).walk())


def _text(path: str, offset: int = 0) -> str:
    return read_bytes(path, 2 * MAX_JOURNAL_BYTES, offset).rstrip(b"\0").decode("utf-8", "replace")


def _frames(thread: str, journal: _Journal) -> Iterator[DeadFrame]:
    """Yield the frames of one thread's stack dump, outermost first."""
    last = journal.history.runs[-1]
    timed = _TIMED_HEADER.match(last.source)
    for file, line, function in reversed(_FRAME.findall(thread)):
        cell, above = journal.files.get(file) or journal.files.get(os.path.abspath(file)) or (None, 0)
        if timed and file.startswith("<timed e"):
            cell, above = last, timed.group().count("\n")
        elif cell is None and function == "<module>" and _CELL_FILE.match(file):  # This cell loaded us.
            cell, above = last, last.source.count("\n", 0, len(last.source) - len(last.source.lstrip()))
        yield DeadFrame(file, int(line) + above, function, cell)
