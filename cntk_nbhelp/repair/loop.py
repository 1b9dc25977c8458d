"""Run the rounds of a repair, from the upgrade to the clean run at the end."""

import contextlib
import time
from typing import Any, Callable, Dict, List, Mapping, NamedTuple, Optional, Sequence, Tuple

from cntk_nbhelp.prose import counted

from . import installing
from .draft import Draft, Part
from .launching import Launcher
from .project import Project
from .report import CHOICE, ERROR, INTERRUPTED, NOT_CONVERTED, TIME_LIMIT, WARNING, Report, ReportItem, choice_of
from .running import RepairSession, RepairTimedOut
from .stops import Stop
from .trials import FixTrials, entry_of, is_harmless
from .upgrading import remarks_still_open, upgraded, with_remark_comments

MAX_FIXES = 200


class Options(NamedTuple):
    seconds: float = 3600  # This is for the whole repair.
    picks: Mapping[str, int] = {}  # The user wants the fix of this number, for the entry of this id.
    install: bool = False
    in_place: bool = False
    with_helpers: bool = True  # Helper modules may be edited.
    arguments: Sequence[str] = ()  # These are a script's.


class Progress(NamedTuple):
    say: Callable[[str], None]
    starting: Callable[[Draft, Part], None]


def repair(project: Project, spec: Any, options: Options, progress: Progress) -> Report:
    """Return what a repair in the kernel `spec` came to. It writes no file. Raises NoSandbox or KernelError."""
    return _Repair(project, spec, options, progress).run()


class _Repair:
    def __init__(self, project: Project, spec: Any, options: Options, progress: Progress) -> None:
        self._project, self._spec, self._options, self._say = project, spec, options, progress.say
        self._deadline = time.monotonic() + options.seconds
        self._launcher = Launcher(project, spec, options.in_place, options.arguments)
        self._session = RepairSession(self._launcher, self._deadline, progress.starting)
        self._trials = FixTrials(self._session, project, options.picks, options.with_helpers, progress.say)
        self._draft = project.original
        self._given_up: Dict[Tuple[str, ...], ReportItem] = {}  # These are by the key of their stop.
        self._installed: List[str] = []
        self._warnings: List[Stop] = []  # These are from the last run of the draft itself, not of a fix on trial.

    def run(self) -> Report:
        upgrade = upgraded(self._draft, self._project, self._options.with_helpers)
        self._draft, self._trials.upgrades_each_draft = upgrade.draft, upgrade.has_unread_code
        if self._draft.changes:
            self._say(f"Upgraded {counted(len(self._draft.changes), 'place')}")
        with contextlib.closing(self._session):
            ending = self._ending()
        left = [ending] if ending else []
        left += [self._item(warning) for warning in self._warnings if not is_harmless(warning)]
        remarks = remarks_still_open(upgrade, self._draft, self._project, self._options.with_helpers)
        left += [ReportItem(NOT_CONVERTED, each.where, each.text) for each in remarks]
        notes = [ReportItem(WARNING, each.where, each.text) for each in upgrade.remarks if not each.is_left]
        notes += [self._item(warning) for warning in self._warnings if is_harmless(warning)]
        draft = with_remark_comments(self._draft, remarks, self._options.with_helpers)
        return Report(self._project, draft, ending is None, left, notes, self._installed)

    def _ending(self) -> Optional[ReportItem]:
        """Run the rounds, and return what kept the draft from its end, or None if it got there."""
        try:
            return self._rounds() or self._whole_script_error()
        except RepairTimedOut as late:
            text = f"The time limit of {self._options.seconds:g} seconds ran out while this was running."
            return ReportItem(TIME_LIMIT, late.stop.where, text)
        except KeyboardInterrupt:
            return ReportItem(INTERRUPTED, "", "The repair was interrupted.")

    def _rounds(self) -> Optional[ReportItem]:
        """Return what keeps the draft from reaching its end, or None after a clean run."""
        for _ in range(MAX_FIXES):
            try:
                stop = self._session.run(self._draft, stops_at=self._is_to_be_fixed)
            finally:  # A warning may say why the run hangs.
                self._warnings = self._session.warnings()
            if stop and stop.key not in self._given_up:
                self._get_past(stop)
                if stop.is_warning or stop.key not in self._given_up:
                    continue
            is_clean = stop.is_clean if stop else self._session.is_clean
            if is_clean:
                return self._item(stop) if stop else None
            self._say("Running it from the top in a new kernel")
            self._session.close()
        return ReportItem(ERROR, "", f"The repair gave up after {MAX_FIXES} rounds.")

    def _is_to_be_fixed(self, warning: Stop) -> bool:
        entry = entry_of(warning)
        is_wanted = warning.entry_id in self._options.picks or (entry is not None and entry.changed_meaning)
        return is_wanted and warning.key not in self._given_up

    def _get_past(self, stop: Stop) -> None:
        """Move on to a draft that gets past the stop, or else note why none does."""
        self._say(f"{stop.where}: {stop.summary}")
        ways = self._trials.ways_past(stop)
        if len(ways) == 1:
            self._draft = ways[0]
            return
        item = self._item(stop)._replace(tried=self._trials.rejections)
        if ways:
            item = item._replace(
                kind=CHOICE, choices=[choice_of(way, stop.draft, self._project) for way in ways], tried=()
            )
        else:
            advice = self._install_for(stop)
            if advice is None:
                return
            item = item._replace(advice=advice)
        self._given_up[stop.key] = item

    def _install_for(self, stop: Stop) -> Optional[str]:
        """Install what the card asks for if that is allowed. Return None if it was done, or else advice, if any."""
        is_missing = stop.error.startswith(("ImportError:", "ModuleNotFoundError:"))
        wanted = installing.requirements(stop.card.diagnosis) if stop.card and is_missing else []
        if not wanted or set(wanted) <= set(self._installed):
            return ""
        if not self._options.install:
            return f"With --install, the repair installs `{' '.join(wanted)}` in the kernel's environment and goes on."
        self._say(f"  installing {' '.join(wanted)}")
        self._session.close()
        failure = installing.install(self._launcher.python, self._spec.env, wanted, self._deadline - time.monotonic())
        if failure:
            return f"pip could not install `{' '.join(wanted)}`: {failure}"
        self._installed += wanted
        return None

    def _item(self, stop: Stop) -> ReportItem:
        """Return the report's item for a stop, with what was tried for it."""
        kind = WARNING if stop.is_warning else ERROR
        known = self._given_up.get(stop.key, ReportItem(kind, "", ""))
        return known._replace(where=stop.where, text=stop.summary, stop=stop)

    def _whole_script_error(self) -> Optional[ReportItem]:
        if not self._draft.is_script:
            return None
        error = self._session.syntax_error("".join(part.source for part in self._draft.parts))
        return ReportItem(ERROR, f"line {error[0]}", error[1]) if error else None
