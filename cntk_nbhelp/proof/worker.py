"""This worker runs in a kernel's Python. It reads one job a line, and runs each in a new process with the extension.

Starting a kernel and importing CNTK takes seconds and there are hundreds of examples, so it imports once and forks.
"""

import faulthandler
import gc
import json
import os
import random
import sys
import warnings
from typing import IO, Any, Dict

from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from cntk_nbhelp import extension
from cntk_nbhelp.capture import warming
from cntk_nbhelp.diagnosis import MIME_TYPE
from cntk_nbhelp.engine.hooks import rules_with
from cntk_nbhelp.syntax.cells import Cell
from cntk_nbhelp.text import explain_text
from cntk_nbhelp.views import bundle


class _Shell(InteractiveShell):
    parent_header: Dict[str, Any] = {}  # noqa: RUF012  (where a kernel keeps the request that it is running)


class _CardRecorder(DisplayPublisher):
    events: IO[str]

    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        if MIME_TYPE in data:
            _note(self.events, card=data[MIME_TYPE])


def main() -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import cntk
    config = Config({"HistoryManager": {"enabled": False}, "CntkNbhelp": {"time_budget": 60.0}})
    shell = _Shell.instance(config=config, display_pub_class=_CardRecorder)
    _preload(shell)
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    gc.collect()  # Then no child needs a full collection, which would copy every page that it shares.
    print(cntk.__version__, file=replies)
    for line in sys.stdin:
        if not hasattr(os, "fork"):  # On Windows a worker serves one job.
            _run(json.loads(line), shell)
        child = os.fork()
        if not child:
            _run(json.loads(line), shell)
        print(os.waitpid(child, 0)[1], file=replies)


def _preload(shell: Any) -> None:
    """Do once what each child would do on its first error. Tests in real kernels cover the lazy loading."""
    for _ in warming.steps():
        pass
    for hook in ("on_error", "on_crash", "on_inspect"):
        rules_with(hook)
    # What follows is for the patterns that it compiles.
    shell.transform_cell("pass")
    cell = Cell("x = f(y)")
    assert cell.settable_words <= cell.words
    for card in explain_text("RuntimeError: CUDA failure 2: out of memory"):
        bundle(card)


def _run(job: Dict[str, Any], shell: Any) -> None:
    """Run one job, and exit the process. Events are written as they happen, so that they outlast a crash."""
    try:
        os.chdir(job["folder"])
        shell.starting_dir = os.getcwd()
        sys.path.insert(0, "")
        random.seed(0)  # An example must draw the same card each time.
        sys.modules["numpy"].random.seed(0)
        output = os.open(job["output"], os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        for descriptor, target in ((os.open(os.devnull, os.O_RDONLY), 0), (output, 1), (output, 2)):
            os.dup2(descriptor, target)
        faulthandler.dump_traceback_later(job["seconds"], exit=True)  # This works while native code hangs.
        with open(job["events"], "a", encoding="utf-8", buffering=1) as events:
            shell.display_pub.events = events
            shell.config.CntkNbhelp.entries = job["entries"]
            _run_cells(job["cells"], shell, events)
    finally:
        extension.stop()
        os._exit(0)


def _run_cells(cells: Any, shell: Any, events: IO[str]) -> None:
    shell.run_line_magic("load_ext", "cntk_nbhelp")
    _note_fault(events)
    for index, (cell_id, source) in enumerate(cells):
        shell.parent_header = {"metadata": {"cellId": cell_id}, "content": {"code": source}}
        _note(events, started=index)
        result = shell.run_cell(source, store_history=True)
        error = result.error_before_exec or result.error_in_exec
        _note_fault(events)
        if error is not None:
            _note(events, error=f"{type(error).__name__}: {str(error).partition('[CALL STACK]')[0].strip()}")
            break
    _note(events, finished=True)


def _note_fault(events: IO[str]) -> None:
    loaded = extension.active()
    if loaded and loaded.faults.last:
        _note(events, fault=loaded.faults.last)


def _note(events: IO[str], **event: Any) -> None:
    events.write(json.dumps(event) + "\n")


if __name__ == "__main__":
    main()
