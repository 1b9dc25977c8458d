"""Run small notebooks on a kernel's CNTK, each in a new process and an empty folder."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from string import Template
from types import MappingProxyType
from typing import Any, Dict, List, Mapping, NamedTuple, Optional, Sequence, Tuple

from cntk_nbhelp.folders import CRASHES_VARIABLE

Json = Dict[str, Any]
Files = Mapping[str, str]  # This has the text of each file, by its path.
NO_FILES: Files = MappingProxyType({})
CELL_ID = "cell-{}"
# CNTK overrides OMP_NUM_THREADS. Its threads spin while they wait for each other, which crawls on a busy machine.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1", "KMP_WARNINGS": "0"}


class NoCntk(RuntimeError):
    """The kernel is missing, or cannot import CNTK or this package."""


class Run(NamedTuple):
    """A notebook run up to its first failing cell."""

    cards: List[Json]
    failed_at: Optional[int]
    error: str
    died: bool  # It crashed, or ran past the time limit.
    fault: str  # This is the traceback of a fault of our own.
    output: str


class Runner:
    """A worker process that runs notebooks for one thread. Use it in a `with` statement."""

    _worker: Any

    def __init__(self, kernel_name: str, seconds: float = 120, entry_files: Sequence[str] = ()) -> None:
        from jupyter_client.kernelspec import NoSuchKernel, get_kernel_spec

        try:
            self._kernel = get_kernel_spec(kernel_name)
        except NoSuchKernel:
            raise NoCntk(f"there is no kernel named {kernel_name}; `cntk-nbhelp setup` makes one") from None
        self._seconds = seconds
        self._entry_files = [os.path.abspath(file) for file in entry_files]
        self._start()

    def _start(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="cntk-nbhelp-")
        log = os.path.join(self._scratch.name, "worker.log")
        folders = {"IPYTHONDIR": self._scratch.name, CRASHES_VARIABLE: os.path.join(self._scratch.name, "crashes")}
        # Unbuffered, the two streams stay in order, and nothing that was printed is lost in a crash.
        settings = {**ONE_THREAD, "PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1", **folders}
        own = {name: Template(value).safe_substitute(os.environ) for name, value in self._kernel.env.items()}
        environment = {**os.environ, **own, **settings}
        command = [self._kernel.argv[0], "-m", f"{__package__}.worker"]
        with open(log, "w+", encoding="utf-8", errors="replace") as errors:
            self._worker = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, env=environment, encoding="utf-8"
            )
            self.version: str = self._worker.stdout.readline().strip()
            if not self.version:
                errors.seek(0)
                reason = errors.read().strip().rpartition("\n")[2]
                self.close()
                raise NoCntk(f"the kernel {self._kernel.display_name} cannot run examples: {reason}")

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._worker.communicate()
        self._scratch.cleanup()

    def run(self, cells: Sequence[str], ids: Optional[Sequence[Optional[str]]] = None, files: Files = NO_FILES) -> Run:
        """Return the run of these cells, with `files` beside them.

        Give two cells one id to stand for a cell that was edited and run again.
        """
        with tempfile.TemporaryDirectory(prefix="cntk-nbhelp-") as scratch:
            os.mkdir(os.path.join(scratch, "folder"))
            for name, text in files.items():
                path = Path(scratch, "folder", name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(text.encode("utf-8"))
            ids = ids or [CELL_ID.format(index) for index in range(len(cells))]
            run = self._run_job(scratch, "first", list(zip(ids, cells)))
            if not run.died:
                return run
            restarted = self._run_job(scratch, "restarted", [])  # Loading the extension shows the crash's card.
            return run._replace(cards=run.cards + restarted.cards, fault=run.fault or restarted.fault)

    def _run_job(self, scratch: str, name: str, cells: Sequence[Tuple[Optional[str], str]]) -> Run:
        if self._worker.poll() is not None:
            self.close()
            self._start()
        paths = {kind: os.path.join(scratch, f"{name}.{kind}") for kind in ("events", "output")}
        job = {"folder": os.path.join(scratch, "folder"), "seconds": self._seconds, "entries": self._entry_files}
        print(json.dumps({**job, **paths, "cells": cells}), file=self._worker.stdin, flush=True)
        if not self._worker.stdout.readline():
            self._worker.wait()
        return _read_run(paths["events"], paths["output"])


def _read_run(events_file: str, output_file: str) -> Run:
    with open(events_file, encoding="utf-8") as stream:
        events = [json.loads(line) for line in stream]
    with open(output_file, encoding="utf-8", errors="replace") as stream:
        output = stream.read()
    last = {name: value for event in events for name, value in event.items()}
    died = "finished" not in last
    failed_at = last.get("started") if died or "error" in last else None
    cards = [event["card"] for event in events if "card" in event]
    return Run(cards, failed_at, last.get("error", ""), died, last.get("fault", ""), output)


def apply_fix(fix: Json, cells: Sequence[str]) -> List[str]:
    """Return the cells after a click on the fix. Raises LookupError if an edit does not fit them."""
    edited = [[cell] for cell in cells]
    ids = [CELL_ID.format(index) for index in range(len(cells))]
    for edit in (edit for edit in fix["edits"] if "path" not in edit):
        index = ids.index(edit["cell_id"]) if edit["cell_id"] in ids else edit["number"] - 1
        if edit["action"] == "replace":
            edited[index][-1] = patched(cells[index], edit["hunks"])
        else:
            edited[index].insert(-1, edit["new_source"])
    return [cell for group in edited for cell in group]


def apply_to_files(fix: Json, files: Files) -> Files:
    """Return the helper modules after a click on the fix. Raises LookupError if an edit does not fit them."""
    edits = (edit for edit in fix["edits"] if "path" in edit)
    return {**files, **{edit["path"]: patched(files[edit["path"]], edit["hunks"]) for edit in edits}}


def patched(source: str, hunks: Sequence[Json]) -> str:
    """Return a cell's text after the hunks of one edit. Raises LookupError if they do not fit it."""
    lines = source.split("\n")
    for hunk in reversed(hunks):
        span = slice(hunk["line"] - 1, hunk["line"] - 1 + len(hunk["old"]))
        if lines[span] != hunk["old"]:
            raise LookupError(f"line {hunk['line']} of the cell is not {hunk['old']}")
        lines[span] = hunk["new"]
    return "\n".join(lines)
