"""Try a card's fixes, and find those that get a run past an obstacle."""

import re
from typing import Callable, Iterator, List, Mapping, NamedTuple, Optional, Sequence

from cntk_nbhelp.catalog import Entry, bundled
from cntk_nbhelp.diagnosis import SAFE

from .draft import Change, Draft, Json
from .installing import adds_installer
from .project import Project
from .running import RepairSession
from .stops import Stop, is_further
from .upgrading import upgraded

MAX_CHAIN = 4  # This many fixes may be needed together before one statement runs.
MAX_LOOKAHEAD = 8  # This many later obstacles are passed in search of what decides between two fixes.

_HANDLER = re.compile(r"(?m)^[ \t]*except\b|\bsuppress\(")


class Rejection(NamedTuple):
    title: str
    reason: str


class _Run(NamedTuple):
    draft: Draft
    end: Optional[Stop]
    warning_count: int  # It drew this many warnings that are not harmless.


class FixTrials:
    """This tries fixes in a session. `picks` has the number of the fix that the user wants, by entry id."""

    def __init__(
        self,
        session: RepairSession,
        project: Project,
        picks: Mapping[str, int],
        with_helpers: bool,
        say: Callable[[str], None],
    ) -> None:
        self._session, self._project, self._picks = session, project, picks
        self._with_helpers, self._say = with_helpers, say
        self.rejections: List[Rejection] = []  # These are of the last obstacle.
        self.upgrades_each_draft = False

    def ways_past(self, obstacle: Stop) -> List[Draft]:
        """Return the drafts that get past it, best first. If there are several, nothing decides between them."""
        self.rejections = []
        ways = self._ways(obstacle, obstacle, MAX_CHAIN)
        if not ways and not self._session.is_clean:
            ways = self._best_in_new_kernel(obstacle)
        return self._not_refuted(ways) if len(ways) > 1 else ways

    def _best_in_new_kernel(self, obstacle: Stop) -> List[Draft]:
        """Return the ways past the obstacle that the best fix gives in a new kernel.

        What a failed cell left behind, such as a device that is now fixed, can defeat a right fix.
        """
        rejections = list(self.rejections)
        best = next(self._candidates(obstacle), None)
        ways = []
        if best:
            self._session.close()
            ways = self._try_draft(best, obstacle, obstacle, MAX_CHAIN)
        self.rejections = rejections
        return ways

    def _ways(self, stop: Stop, goal: Stop, depth: int) -> List[Draft]:
        """Return the drafts that get past `goal` by a fix for `stop`, in a chain of at most `depth` fixes."""
        drafts = list(self._candidates(stop))
        entry = entry_of(stop)
        ways: List[Draft] = []
        while drafts and not ways and ((entry and entry.fixes_agree) or _first_change(drafts[0], stop).safety == SAFE):
            ways = self._try_draft(drafts.pop(0), stop, goal, depth)
        if ways:
            return ways
        for draft in reversed(drafts):  # The best is tried last, so that the kernel can go on from it.
            ways = self._try_draft(draft, stop, goal, depth) + ways
        return ways

    def _try_draft(self, draft: Draft, stop: Stop, goal: Stop, depth: int) -> List[Draft]:
        """Run a draft, and return it if it gets past `goal`, or else the drafts that do with further fixes."""
        title = _first_change(draft, stop).title
        self._say(f"  trying: {title}")
        after = self._session.run(draft, goal.part_id, lambda warning: _is_same_warning(warning, goal))
        if is_further(after, goal):
            return [draft]
        assert after
        is_new = after.key not in (stop.key, goal.key) and not after.is_warning
        ways = self._ways(after, goal, depth - 1) if is_new and depth > 1 else []
        if not ways:
            reason = f"it led to this, in {after.where}: {after.summary}" if is_new else "the same came again"
            self._say(f"  backed out: {title}")
            self.rejections.append(Rejection(title, reason))
        return ways

    def _candidates(self, stop: Stop) -> Iterator[Draft]:
        """Yield a draft for each fix of the stop's card that may be tried, and record why the others may not."""
        if stop.card is None:
            return
        card = stop.card.diagnosis
        picked = self._picks.get(card["id"])
        if picked and not any(fix["edits"] for fix in card["fixes"][picked - 1 : picked]):
            self.rejections.append(Rejection(f"Fix {picked}", "the card has no edit with that number"))
        seen = [stop.draft.texts]
        for number, fix in enumerate(card["fixes"], 1):
            if not fix["edits"] or picked not in (None, number):
                continue
            change = Change(stop.where, fix["title"], card["title"], card["id"], number, fix["safety"])
            try:
                draft = self._edited(stop.draft, fix, change)
            except LookupError:
                self.rejections.append(Rejection(fix["title"], "it does not fit the code as it now stands"))
                continue
            objection = self._objection(fix, stop.draft, draft)
            if objection:
                self.rejections.append(Rejection(fix["title"], objection))
            elif draft.texts not in seen:
                seen.append(draft.texts)
                yield upgraded(draft, self._project, self._with_helpers).draft if self.upgrades_each_draft else draft

    def _edited(self, draft: Draft, fix: Json, change: Change) -> Draft:
        edits = [{**e, "path": self._project.resolve(e["path"])} if e.get("path") else e for e in fix["edits"]]
        for path in {edit["path"] for edit in edits if edit.get("path")} - set(draft.helpers):
            text = self._project.add_helper(path)
            if text is not None:
                draft = draft._replace(helpers={**draft.helpers, path: text})
        return draft.with_edits(edits, change)

    def _objection(self, fix: Json, before: Draft, after: Draft) -> str:
        """Return why a fix must not even be tried, or nothing."""
        if adds_installer(fix):
            return "it would install a package"
        if before.helpers != after.helpers and not self._with_helpers:
            return "without the sandbox, a helper module is edited only under --write"
        if _handler_count(after) > _handler_count(before):
            return "it would only catch the error"
        return ""

    def _not_refuted(self, ways: Sequence[Draft]) -> List[Draft]:
        """Return the drafts that are left once each has run on as far as it can."""
        self._say(f"  {len(ways)} fixes get past it, so each is run on")
        runs = [self._run_on(draft) for draft in reversed(ways)][::-1]
        for _ in range(MAX_LOOKAHEAD):  # An obstacle that all of them meet may hide what tells them apart.
            if not all(run.end and runs[0].end and run.end.key == runs[0].end.key for run in runs):
                break
            beyond = [self._past_end(run) for run in reversed(runs)][::-1]
            if not all(beyond):
                break
            runs = list(filter(None, beyond))
        furthest = [run for run in runs if not any(is_further(other.end, run.end) for other in runs)] or runs
        kept = [run for run in furthest if run.warning_count == min(other.warning_count for other in furthest)]
        if runs[0] not in furthest:  # The card's own favourite is not refuted if it only needs one more fix.
            mended = self._past_end(runs[0])
            if mended and all(mended.draft.texts != run.draft.texts for run in kept):
                kept.append(runs[0])
        return [draft for draft, run in zip(ways, runs) if run in kept]

    def _run_on(self, draft: Draft) -> _Run:
        end = self._session.run(draft)
        return _Run(draft, end, sum(not is_harmless(warning) for warning in self._session.warnings()))

    def _past_end(self, run: _Run) -> Optional[_Run]:
        """Return the run after one more fix for what ended it, or None if no fix gets past that."""
        ways = self._ways(run.end, run.end, MAX_CHAIN) if run.end else []
        return self._run_on(ways[0]) if ways else None


def entry_of(stop: Stop) -> Optional[Entry]:
    return bundled().get(stop.entry_id) if stop.entry_id else None


def is_harmless(warning: Stop) -> bool:
    entry = entry_of(warning)
    return entry is not None and entry.harmless


def _first_change(draft: Draft, stop: Stop) -> Change:
    """Return the first change that the draft has made since the stop."""
    return draft.changes[len(stop.draft.changes)]


def _is_same_warning(warning: Stop, goal: Stop) -> bool:
    return goal.is_warning and (warning.entry_id, warning.part_id) == (goal.entry_id, goal.part_id)


def _handler_count(draft: Draft) -> int:
    return sum(len(_HANDLER.findall(text)) for text in draft.texts.values())
