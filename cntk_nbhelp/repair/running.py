"""Run one draft after another in a kernel, repeating only the cells that the difference between them affects."""

import contextlib
import json
import re
import time
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Sequence

from cntk_nbhelp.notebook.contract import REPEATS_STEP
from cntk_nbhelp.proof.kernel import DIED, FAILED, PASSED, TIMED_OUT, Kernel, KernelError

from .draft import Draft, Json, Part
from .launching import IN_KERNEL, Launcher
from .places import with_places
from .stops import Stop

_FRONT_END = "cntk_nbhelp.frontend"
_PLAIN_EXIT = re.compile(r"SystemExit: (0|None|)")


class RepairTimedOut(Exception):
    def __init__(self, stop: Stop) -> None:
        super().__init__(stop.error)
        self.stop = stop


class _PartResult(NamedTuple):
    seconds: float
    failure: Optional[Stop] = None
    warnings: Sequence[Stop] = ()
    ends_script: bool = False


class RepairSession:
    """This holds at most one kernel, and what each cell gave in it. Close it when done."""

    def __init__(self, launcher: Launcher, deadline: float, starting: Callable[[Draft, Part], None]) -> None:
        self._launcher, self._deadline, self._starting = launcher, deadline, starting
        self._stack = contextlib.ExitStack()
        self._kernel: Optional[Kernel] = None
        self._draft = Draft((), {})  # The kernel's state is that of this draft.
        self._results: Dict[str, _PartResult] = {}  # Those that an edit has outdated are dropped.
        self._executed: List[str] = []  # The first has the prompt number 1.

    @property
    def is_clean(self) -> bool:
        """Return whether the kernel has run its cells from the top, each once."""
        return len(self._executed) == len(self._results)

    def close(self) -> None:
        """End the kernel. The next run starts a new one."""
        self._kernel, self._results, self._executed = None, {}, []
        self._stack.close()

    def run(
        self, draft: Draft, through: Optional[str] = None, stops_at: Callable[[Stop], bool] = lambda warning: False
    ) -> Optional[Stop]:
        """Run the draft up to the part `through`, and return the first failure, or warning that `stops_at` wants.

        It returns None if there is neither. Raises RepairTimedOut.
        """
        self._drop_outdated(draft, through if through in self._results else None)
        for part in draft.parts:
            if part.is_run and part.source.strip():
                if part.id not in self._results:
                    self._results[part.id] = self._execute(draft, part)
                result = self._results[part.id]
                stop = result.failure or next(filter(stops_at, result.warnings), None)
                if stop or result.ends_script:
                    return stop._replace(draft=draft) if stop else None
            if part.id == through:
                break
        return None

    def warnings(self) -> List[Stop]:
        """Return the warnings of the last draft that was run."""
        results = [self._results[part.id] for part in self._draft.parts if part.id in self._results]
        return list({each.key: each for result in results for each in result.warnings}.values())

    def syntax_error(self, script: str) -> Any:
        """Return the line and the message of what keeps a whole script from compiling, or None."""
        return self._running_kernel(self._draft).call(IN_KERNEL, "syntax_error", script)

    def _running_kernel(self, draft: Draft) -> Kernel:
        if self._kernel is None:
            self._kernel = self._stack.enter_context(self._launcher.kernel(draft))
            self._send_cells(self._kernel, draft)
        return self._kernel

    def _drop_outdated(self, draft: Draft, card: Optional[str]) -> None:
        """Drop the results that do not hold for this draft. `card` is the part whose card led to it."""
        before, self._draft = self._draft, draft
        if not self._kernel or before.texts == draft.texts:
            return
        outdated = None
        with contextlib.suppress(KernelError):  # The notebook may have left its kernel in any state.
            outdated = self._parts_to_rerun(self._kernel, before, draft, card)
        if outdated is None:
            self.close()
        else:
            self._results = {key: result for key, result in self._results.items() if key not in outdated}

    def _parts_to_rerun(self, kernel: Kernel, before: Draft, draft: Draft, card: Optional[str]) -> Optional[List[str]]:
        """Return the parts to run again, or None if a new kernel is needed or is the better bargain."""
        failed = [key for key, result in self._results.items() if result.failure]
        if any(result.failure and result.failure.status == DIED for result in self._results.values()):
            return None
        edited = [new.id for old, new in zip(before.parts, draft.parts) if old != new and new.id in self._executed]
        if before.helpers != draft.helpers:
            users = self._reload(kernel, before, draft)
            if not users:
                return None
            edited += users
        self._send_cells(kernel, draft)
        click = {"cells": _cells(draft), "edited": edited, "card": next(iter(failed), card)}
        plan = kernel.call(_FRONT_END, "plan", json.dumps(click))
        if any(question["kind"] == REPEATS_STEP for question in plan["questions"]):
            return None
        outdated = [*edited, *failed, *plan["run"], *(each["cell"] for each in plan["stale"])]
        # A run in a new kernel can serve as the clean one, which would repeat the slow cells in any case.
        passed = {key: result.seconds for key, result in self._results.items() if not result.failure}
        repeated = sum(seconds for key, seconds in passed.items() if key in outdated)
        return outdated if repeated <= sum(passed.values()) / 2 else None

    def _reload(self, kernel: Kernel, before: Draft, draft: Draft) -> Optional[List[str]]:
        """Return the parts that have used what changed in the helpers, or None if those cannot be reloaded."""
        if not self._launcher.update_helpers(draft):
            return None
        changed = [path for path, text in draft.helpers.items() if before.helpers[path] != text]
        return kernel.call(IN_KERNEL, "reload_helpers", *changed)

    def _send_cells(self, kernel: Kernel, draft: Draft) -> None:
        """Show the rules the cells that have not run yet, so that one fix can mend them too."""
        cells = _cells(draft)
        kernel.call(_FRONT_END, "tell", json.dumps({"cells": cells, "order": [cell["id"] for cell in cells]}))

    def _execute(self, draft: Draft, part: Part) -> _PartResult:
        kernel = self._running_kernel(draft)
        self._starting(draft, part)
        self._executed.append(part.id)
        is_clean = len(self._executed) == len(self._results) + 1
        start = time.monotonic()
        outcome = kernel.execute(part.source, part.id, self._deadline)
        seconds = time.monotonic() - start
        stop = Stop(draft, part.id, outcome.status, outcome.error, is_clean=is_clean)
        if outcome.status == TIMED_OUT:
            raise RepairTimedOut(stop)
        if outcome.status == PASSED:
            is_lesson = part.source.lstrip().startswith("%%cntk_")  # It shows a card on purpose.
            cards = [] if is_lesson else [with_places(card, draft, self._executed) for card in outcome.warnings]
            return _PartResult(seconds, warnings=[stop._replace(card=card) for card in cards])
        if outcome.status == FAILED:
            if draft.is_script and _PLAIN_EXIT.fullmatch(outcome.error.strip()):
                return _PartResult(seconds, ends_script=True)
            with contextlib.suppress(KernelError):  # The notebook may have left its kernel in any state.
                stop = stop._replace(places=list(map(tuple, kernel.call(IN_KERNEL, "failure_places", part.id))))
            if part.may_raise:
                return _PartResult(seconds)
        card = outcome.card and with_places(outcome.card, draft, self._executed)
        return _PartResult(seconds, stop._replace(card=card))


def _cells(draft: Draft) -> List[Json]:
    return [{"id": part.id, "source": part.source} for part in draft.parts if part.is_run]
