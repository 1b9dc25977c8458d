"""The loaded extension: it wires the hooks into one shell, and holds what they share."""

import contextlib
import glob
import sys
from typing import TYPE_CHECKING, Any, Callable, List, Mapping, Optional, Sequence, Set

from cntk_nbhelp.cached_property import cached_property
from cntk_nbhelp.folders import ENTRIES_BESIDE_NOTEBOOK
from cntk_nbhelp.syntax.cells import Cell

from .check_scheduler import CheckScheduler
from .crash_record import CrashRecord, dead_kernel_folders
from .faults import Faults
from .interrupts import InterruptAtFirstLine, fail_finished_cell
from .native_output import NativeOutput
from .node_stacks import NodeStacks
from .node_watch import NodeWatch
from .options import CntkNbhelp
from .patch import Patch
from .publishing import Publisher
from .recorder import Recorder, is_cell_seen
from .unformatted import format_unless_cntk, in_full
from .warming import warm_up

if TYPE_CHECKING:
    from cntk_nbhelp.catalog import Catalog
    from cntk_nbhelp.catalog.authored import AuthoredEntries
    from cntk_nbhelp.context.names import FirstNames
    from cntk_nbhelp.diagnosis import Diagnosis, Error

    from .mistakes import LastMistake


class Session:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.options = CntkNbhelp(parent=shell)
        self.faults = Faults()
        self.recorder = Recorder(shell)
        self.checks = CheckScheduler(shell.user_ns, self.recorder.history, self.options, self.faults.guard)
        self.last: Optional[Diagnosis] = None
        self.last_shown_by: Optional[Cell] = None
        self.last_mistake: Optional[LastMistake] = None
        self._publisher = Publisher(shell, self.options)
        self.module_undo: Sequence[Mapping[str, Any]] = ()  # This is for `%cntk_fix --undo`.
        self._fixed_texts: Set[str] = set()
        self._shown: List[BaseException] = []  # These were shown during this run of a cell.

        with self.faults.guard():
            self._load_entries()

        self._undo = contextlib.ExitStack()
        self._showing = Patch(shell, "_showtraceback", self._show_traceback)
        self._undo.callback(self._showing.undo)
        self._undo.callback(Patch(shell, "showtraceback", self._format_traceback).undo)
        self._undo.callback(Patch(shell.compile, "cache", self.recorder.cache).undo)
        for event, handler in (("pre_run_cell", self._before_cell), ("post_run_cell", self._after_cell)):
            shell.events.register(event, handler)
            self._undo.callback(shell.events.unregister, event, handler)
        shell.configurables.append(self.options)
        self._undo.callback(shell.configurables.remove, self.options)
        self.checks.listen(self._undo)
        self._node_stacks = NodeStacks()
        self._node_watch = NodeWatch(self._node_stacks, self.faults.guard)
        self._undo.callback(self._node_watch.close)

        self._native_output = NativeOutput()
        self._undo.callback(self._native_output.close)
        self._interrupt = InterruptAtFirstLine()
        self._record: Optional[CrashRecord] = None
        self._has_been_seen = False
        self._start_when_seen()
        self._undo.callback(warm_up(shell, self.faults.guard))

    def close(self) -> None:
        self._undo.close()

    @cached_property
    def first_names(self) -> "FirstNames":
        from cntk_nbhelp.context.names import FirstNames
        from cntk_nbhelp.context.origins import Origins

        return FirstNames(Origins(self._node_stacks, self.recorder.locate))

    @cached_property
    def authored(self) -> "AuthoredEntries":
        from cntk_nbhelp.catalog.authored import AuthoredEntries

        return AuthoredEntries()

    @property
    def catalog(self) -> "Catalog":
        return self.authored.catalog

    def _load_entries(self) -> None:
        sources = [*self.options.entries, *sorted(glob.glob(ENTRIES_BESIDE_NOTEBOOK))]
        if not sources:
            return
        for problem in self.authored.load(sources)[1]:
            print(f"cntk_nbhelp left out an entry: {ascii(problem)[1:-1]}", file=sys.stderr)

    def record_entries(self) -> None:
        """Keep the author's entries for the card of a crash. With none loaded, the catalog is not imported."""
        if self._record and "authored" in vars(self):
            self._record.note_entries(self.authored.loads)

    @property
    def native_output(self) -> str:
        """Return what CNTK has printed to `stderr` since the last cell ended."""
        return self._native_output.peek()

    def _start_when_seen(self) -> None:
        """Start the crash record and show the last crash, in the first cell that somebody sees.

        Before it there is no place for a card, and VS Code is still naming the notebook in hidden cells.
        """
        if not is_cell_seen(self.shell):
            return
        with self.faults.guard():
            self._publisher.greet_page()
        if self._has_been_seen:
            return
        self._has_been_seen = True
        with self.faults.guard(), contextlib.suppress(OSError):  # A full or read-only cache costs only the record.
            self._start_record()
        with self.faults.guard():
            self._show_crashes()

    def _start_record(self) -> None:
        self._record = record = CrashRecord(self.shell, self._native_output, self.options)
        self._undo.callback(self._stop_record, record)
        self.recorder.on_compiled = record.note_cell
        self.record_entries()
        for cell in self.recorder.history.runs:
            record.note_cell(cell)
            if cell is not self.recorder.running:
                record.note_end(cell, self.shell.user_ns)

    def _stop_record(self, record: CrashRecord) -> None:
        self._record = None
        record.close()

    def _show_crashes(self) -> None:
        folders = dead_kernel_folders(self.shell)
        if folders:
            from .dead_kernels import crash_cards

            for card, _ in crash_cards(folders, self.catalog, self.faults.guard, self.recorder.history):
                self.offer(card)

    def diagnose(self, exception: BaseException) -> Optional["Diagnosis"]:
        from .diagnosing import SessionState, diagnose_exception

        recorder = self.recorder
        recorder.modules.refresh(recorder.running)
        recorder.modules.note_refused(exception, recorder.running)
        earlier = [other for other in self._shown if other is not exception]
        around = SessionState(
            recorder.history, recorder.locate, self.shell.user_ns, self.first_names, self.options.time_budget, earlier
        )
        around = around._replace(native_output=self.native_output)
        return diagnose_exception(exception, around, self.catalog, self.faults.guard)

    def warnings(self, cell: Cell, native_output: str, expected: str = "") -> List["Diagnosis"]:
        """Return the cards for the mistakes that are new. With `expected`, only that entry's, new or not."""
        cards = self.checks.warnings(cell, native_output, lambda: self.first_names, lambda: self.catalog, expected)
        if cards:
            self._note_mistake(cell, None, cards[-1])
        return cards

    def _note_mistake(self, cell: Cell, error: Optional["Error"], card: Optional["Diagnosis"]) -> None:
        from .mistakes import LastMistake

        modules = list(self.recorder.history.modules.values())
        self.last_mistake = LastMistake(cell, cell.failed_line or 0, error, card, modules)

    def show(self, diagnosis: "Diagnosis") -> None:
        if diagnosis is not self.last:
            self.last = diagnosis
            self.last_shown_by = self.recorder.running or next(reversed(self.recorder.history.runs), None)
        for edit in (edit for fix in diagnosis.fixes for edit in fix.edits if edit.old_source.lstrip()[:2] == "%%"):
            self._fixed_texts.update((edit.old_source.strip(), edit.new_source.strip()))
        self._publisher.publish(diagnosis)

    def wants(self, diagnosis: "Diagnosis") -> bool:
        """Return whether the settings let this card appear unasked."""
        return self.options.mode != "off" and diagnosis.id not in self.options.muted

    def offer(self, diagnosis: "Diagnosis") -> None:
        """Show a card that the user did not ask for, as far as the settings allow."""
        if self.wants(diagnosis):
            self.answer([diagnosis])

    def answer(self, cards: Sequence["Diagnosis"]) -> None:
        """Show the cards about the user's own work that they asked for, as far as the mode allows."""
        if self.options.mode == "off":
            print("Cards are off in this notebook. `%cntk_mode full` turns them on.")
            return
        for card in cards:
            self.show(card._replace(stepwise=card.stepwise or self.options.mode == "hints"))
        self.last = cards[0]  # `%cntk_fix` takes the likeliest.

    def _before_cell(self, info: Any) -> None:
        try:
            self.faults.new_cell()
            self._start_when_seen()
        except KeyboardInterrupt:
            self.shell.ast_transformers.append(self._interrupt)
        with self.faults.guard():
            self._node_watch.start_if_imported()
            self.checks.new_cell()
            self.recorder.start(info.raw_cell)

    def _after_cell(self, result: Any) -> None:
        if self._interrupt in self.shell.ast_transformers:
            self.shell.ast_transformers.remove(self._interrupt)
        try:
            with self.faults.guard():
                self._check_cell(result)
        except KeyboardInterrupt:
            fail_finished_cell(self.shell, result)

    def _check_cell(self, result: Any) -> None:
        cell = self.recorder.finish()
        if cell is None:
            return
        has_failed = bool(self._shown) or not (result and result.success)
        self._shown.clear()
        native_output = self._native_output.take()
        if self._record:
            self._record.note_end(cell, self.shell.user_ns)
        self._reload_if_fixed(cell)
        self.recorder.modules.refresh(cell)
        if self._record:
            self._record.note_modules(self.recorder.history.modules)
        if any(word in self.shell.user_ns for word in cell.words):
            self.first_names.record(cell, self.shell.user_ns)
        if not has_failed:
            for card in self.warnings(cell, native_output):
                self.offer(card)

    def _reload_if_fixed(self, cell: Cell) -> None:
        """Reload the module that a `%%writefile` cell has written, if the cell holds a fix of ours or its Undo."""
        if cell.source.strip() in self._fixed_texts:
            from cntk_nbhelp.notebook.module_files import reload_written_by

            note = reload_written_by(cell, self.recorder.history)
            if note:
                print(note)

    def _format_traceback(self, original: Callable[..., None], *args: Any, **kwargs: Any) -> None:
        """Leave CNTK's frames unformatted, if the traceback comes straight to `_show_traceback`."""
        formatter = self.shell.InteractiveTB
        with contextlib.ExitStack() as undo:
            if self._showing.is_outermost and hasattr(formatter, "format_record"):
                undo.callback(Patch(formatter, "format_record", format_unless_cntk).undo)
            original(*args, **kwargs)

    def _show_traceback(self, original: Callable[..., None], etype: Any, evalue: Any, stb: Any) -> None:
        card, traceback = None, stb
        try:
            with self.faults.guard():
                exception = _as_raised(etype, evalue)
                card = self.card_for(exception)
                if card and self.wants(card) and self.options.fold_traceback and isinstance(stb, list):
                    from .folding import fold

                    traceback = fold(stb, exception)
        except KeyboardInterrupt:
            card = None  # The user wants their prompt back.
        original(etype, evalue, in_full(traceback))
        if card:
            with contextlib.suppress(KeyboardInterrupt), self.faults.guard(), self._publisher.already_flushed():
                self.offer(card)

    def card_for(self, exception: Any) -> Optional["Diagnosis"]:
        """Return the card for an exception that ends a cell, or part of one.

        Return None for an exception that comes a second time, as under `%run x.ipy`.
        """
        from cntk_nbhelp.context.callbacks import left_a_callback
        from cntk_nbhelp.magics._failing import CellFailed

        from .live_failure import failure_of

        if not isinstance(exception, BaseException) or any(exception is other for other in self._shown):
            return None
        if self.recorder.running:  # Outside a cell, as in a widget's callback, nothing would let go of it.
            self._shown[:] = [*self._shown[-3:], exception]
        if left_a_callback(exception):  # The director error that follows gets the card.
            return None
        self.recorder.note_failure(exception)
        card = self.diagnose(exception)
        if self.recorder.running and not isinstance(exception, (CellFailed, KeyboardInterrupt)):
            self._note_mistake(self.recorder.running, failure_of(exception, ()).error, card)
        return card


def _as_raised(etype: Any, evalue: Any) -> Any:
    """Return the exception that was raised. Colab shows an ImportError through a stand-in of another class."""
    handled = sys.exc_info()[1]
    return handled if type(evalue) is not etype and type(handled) is etype else evalue
