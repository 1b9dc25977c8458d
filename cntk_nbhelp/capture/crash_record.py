"""Writes the files that outlast a dead kernel: its cells, its Python stack and its native output.

Each process has a private folder, named for its kernel. A clean exit removes it; the next process of that kernel reads
what is left. Files that native code writes get their space at the start, so that a disk that fills up changes nothing.
"""

import atexit
import contextlib
import faulthandler
import gc
import io
import json
import os
import shutil
import signal
import sys
import tempfile
import time
import zlib
from typing import Any, Dict, List, Mapping, Optional, Sequence, Tuple

from cntk_nbhelp.folders import CRASHES_VARIABLE, cache_folder
from cntk_nbhelp.syntax.cells import Cell, Module

from .native_output import NativeOutput
from .options import CntkNbhelp
from .stderr_tee import MIRROR_BYTES

JOURNAL, STACK, NATIVE, SIGNALS, ENTRIES = "cells", "stack", "native", "signals", "entries"
RESERVED_BYTES = {STACK: 64 << 10, NATIVE: MIRROR_BYTES, SIGNALS: 64 << 10}
MAX_JOURNAL_BYTES = 1 << 20
MAX_CELL_CHARACTERS = 100_000
MAX_AGE_SECONDS = 7 * 24 * 3600


def dead_kernel_folders(shell: Any) -> List[str]:
    """Return the folders of this kernel's dead processes, oldest first, and remove other kernels' old ones."""
    own, records, found = _kernel_key(shell), _records_folder(), []
    with contextlib.suppress(OSError):
        for name in sorted(os.listdir(records)):
            started, process, key = [*name.split("-"), "", ""][:3]
            if not (started + process).isdigit() or not process:
                continue
            folder = records + os.sep + name
            if int(started) < time.time() - MAX_AGE_SECONDS and key != own and not _is_alive(int(process)):
                shutil.rmtree(folder, ignore_errors=True)
            elif key == own and not _is_alive(int(process)):
                found.append(folder)
    return found


def checksum(source: str) -> int:
    return zlib.crc32(source.encode("utf-8", "replace"))


def _records_folder() -> str:
    return os.environ.get(CRASHES_VARIABLE) or os.path.join(cache_folder(), "crashes")


def _kernel_key(shell: Any) -> str:
    """Return what stays the same through a restart.

    Jupyter keeps a kernel's connection file. VS Code makes a new one, but names the notebook in a variable. A terminal
    has only its folder to be known by.
    """
    notebook = getattr(shell, "user_ns", {}).get("__vsc_ipynb_file__")
    connection_file = getattr(getattr(getattr(shell, "kernel", None), "parent", None), "connection_file", "")
    name = notebook if type(notebook) is str else connection_file or os.getcwd()
    return f"{zlib.crc32(os.fsencode(name)):08x}"


def _is_alive(process: int) -> bool:
    if os.name == "nt":  # On Windows, signal 0 would kill it.
        return process == os.getpid()
    try:
        os.kill(process, 0)
    except (OSError, OverflowError):
        return False
    return True


class CrashRecord:
    """The crash files of this process, which are the only place where the cells' source is written.

    Making one raises OSError if the cache folder is full or read-only.
    """

    def __init__(self, shell: Any, native_output: NativeOutput, options: CntkNbhelp) -> None:
        self._options = options
        self._process = os.getpid()
        self._modules: Dict[str, Module] = {}
        os.makedirs(_records_folder(), mode=0o700, exist_ok=True)
        prefix = f"{int(time.time())}-{self._process}-{_kernel_key(shell)}-"
        self._folder = folder = tempfile.mkdtemp(prefix=prefix, dir=_records_folder())
        with contextlib.ExitStack() as undo:
            undo.callback(shutil.rmtree, folder, ignore_errors=True)
            self._journal = undo.enter_context(_create(folder, JOURNAL, "a+"))
            self._stack, self._native, self._signals = (
                undo.enter_context(_create(folder, name, "w+")) for name in (STACK, NATIVE, SIGNALS)
            )
            for name, file in ((STACK, self._stack), (NATIVE, self._native), (SIGNALS, self._signals)):
                _fill_with_zeros(file, RESERVED_BYTES[name])
            self._undo = undo.pop_all()
        native_output.mirror_to(self._native.fileno())
        self._undo.callback(native_output.mirror_to, None)
        if not faulthandler.is_enabled():  # It has one destination, and the user's comes first.
            faulthandler.enable(self._stack)
            self._undo.callback(self._stop_dumping_stack)
        options.observe(self._note_options, ["mode", "muted"])
        self._undo.callback(options.unobserve, self._note_options, ["mode", "muted"])
        self._note_interrupts()
        atexit.register(self.close)

    def close(self) -> None:
        atexit.unregister(self.close)
        if os.getpid() == self._process:  # A forked child must leave the files alone.
            self._undo.close()

    def note_cell(self, cell: Cell, file: str = "", lines_above: int = 0) -> None:
        """Note that a cell, or a part of it, is about to run under this file name."""
        source = cell.source if len(cell.source) <= MAX_CELL_CHARACTERS else ""
        note = {"run": cell.order, "cell": [source, cell.number, cell.cell_id], "file": [file, lines_above]}
        self._write({**note, "dump": self._users_dump(), "shown": self._display_settings()})
        self._erase(self._signals, self._signals.tell())

    def note_end(self, cell: Cell, namespace: Mapping[str, Any]) -> None:
        """Note that a cell has ended, with the sizes that its names hold."""
        sizes = {name: namespace[name] for name in cell.words if _is_size(namespace.get(name))}
        version = vars(sys.modules["cntk"]).get("__version__") if sys.modules.get("cntk") else None
        self._write({"ended": cell.order, "failed_line": cell.failed_line, "sizes": sizes, "cntk": version})
        self._erase(self._stack, self._stack.tell())  # Any stack here is from a forked child.
        self._erase(self._native, MIRROR_BYTES)

    def note_modules(self, modules: Mapping[str, Module]) -> None:
        """Note where the user's modules are, and a checksum to tell whether the files still hold what ran."""
        for name, module in modules.items():
            if self._modules.get(name) is not module:
                self._modules[name] = module
                self._write({"module": [name, module.path, module.where], "checksum": checksum(module.source)})

    def note_entries(self, loads: Sequence[object]) -> None:
        """Note the loads of authored entries in a file of their own, since a long journal loses its start."""
        with contextlib.suppress(OSError), _create(self._folder, ENTRIES, "w") as file:
            _write_whole(file, json.dumps(loads).encode())

    def _note_options(self, change: object) -> None:
        self._write({"shown": self._display_settings()})

    def _display_settings(self) -> Tuple[str, List[str]]:
        """Return the settings that decide how the card of a crash is shown. The next kernel starts without them."""
        return self._options.mode, self._options.muted

    def _users_dump(self) -> Optional[Tuple[str, int]]:
        """Return the path and size of the file that the user has the stack dumped to; None if the dump is ours.

        The path is empty where the dump cannot be read again, as on a terminal.
        """
        file = _faulthandler_file()
        if file is self._stack:
            return None
        with contextlib.suppress(OSError, ValueError):  # It may have been closed or removed.
            if file and type(file.name) is str and os.path.samestat(os.stat(file.name), os.fstat(file.fileno())):
                return os.path.abspath(file.name), os.path.getsize(file.name)
        return "", 0

    def _stop_dumping_stack(self) -> None:
        if _faulthandler_file() is self._stack:
            faulthandler.disable()

    def _note_interrupts(self) -> None:
        """Record interrupts, which tell a restart from a kill for memory: a server interrupts a busy kernel first.

        No Python handler runs during native code, but the wakeup descriptor is sent the signal's number at once.
        """
        with contextlib.suppress(ValueError, OSError):  # This fails off the main thread, and on Windows.
            theirs = signal.set_wakeup_fd(self._signals.fileno())
            if theirs == -1:
                self._undo.callback(self._stop_noting_interrupts)
            else:
                signal.set_wakeup_fd(theirs)

    def _stop_noting_interrupts(self) -> None:
        theirs = signal.set_wakeup_fd(-1)
        if theirs != self._signals.fileno():
            signal.set_wakeup_fd(theirs)

    def _write(self, note: Dict[str, Any]) -> None:
        """Append a note to the journal, and drop the journal's older half if it is full."""
        line = f"\n{json.dumps(note)}\n".encode()
        try:
            if self._journal.tell() > MAX_JOURNAL_BYTES - len(line):
                self._journal.seek(max(self._journal.tell() - MAX_JOURNAL_BYTES // 2, 0))
                line = self._journal.read() + line
                self._journal.truncate(0)
            _write_whole(self._journal, line)
        except OSError:  # On a full disk, a journal that lacks its last note would blame the wrong cell.
            with contextlib.suppress(OSError):
                self._journal.truncate(0)
                self._journal.seek(0)

    @staticmethod
    def _erase(file: io.FileIO, size: int) -> None:
        if size:
            with contextlib.suppress(OSError):
                _fill_with_zeros(file, size)


def _create(folder: str, name: str, mode: str) -> io.FileIO:
    """Return a binary file that only the user can read. A wakeup descriptor has to be non-blocking."""

    def opener(path: str, flags: int) -> int:
        return os.open(path, flags | getattr(os, "O_NONBLOCK", 0), 0o600)

    return io.FileIO(os.path.join(folder, name), mode, opener=opener)


def _write_whole(file: io.FileIO, data: bytes) -> None:
    if file.write(data) != len(data):
        raise OSError("the disk is full")


def _fill_with_zeros(file: io.FileIO, size: int) -> None:
    file.seek(0)
    _write_whole(file, bytes(size))
    file.seek(0)


def _faulthandler_file() -> Any:
    """Return the file object that a crash is dumped to, if any. Only the garbage collector is told which it is."""
    kinds = (io.FileIO, io.BufferedWriter, io.BufferedRandom, io.TextIOWrapper)
    files = [each for each in gc.get_referents(faulthandler) if type(each) in kinds]
    return files[-1] if files and faulthandler.is_enabled() else None


def _is_size(value: Any) -> bool:
    """Return whether the value may be recorded, as only a small whole number or an empty list may."""
    return (type(value) is int and abs(value) < 1 << 40) or (type(value) is list and not value)
