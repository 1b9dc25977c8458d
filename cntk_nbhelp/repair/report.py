"""Describe what a repair came to, as a card and as the JSON that `docs/repair.md` describes."""

import re
from typing import List, NamedTuple, Optional, Sequence

from cntk_nbhelp.diagnosis import REPLACE, REVIEW, Diagnosis, Edit, Fix, Table
from cntk_nbhelp.hunks import unified_diff
from cntk_nbhelp.prose import counted

from .draft import Draft, Json
from .project import ChangedText, Project
from .stops import Stop
from .trials import Rejection

ERROR, WARNING, CHOICE, NOT_CONVERTED = "error", "warning", "choice", "not-converted"
TIME_LIMIT, INTERRUPTED = "time-limit", "interrupted"


class OfferedFix(NamedTuple):
    title: str
    picks: Sequence[str]  # These are the values of `--fix` that take it.
    diff: Sequence[str]


class ReportItem(NamedTuple):
    """This is something that is left to the user, or that they should know."""

    kind: str
    where: str
    text: str
    stop: Optional[Stop] = None
    choices: Sequence[OfferedFix] = ()
    tried: Sequence[Rejection] = ()
    advice: str = ""


class Report(NamedTuple):
    project: Project
    draft: Draft
    ran_to_end: bool  # It did so in a new kernel.
    left: Sequence[ReportItem]
    notes: Sequence[ReportItem]
    installed: Sequence[str] = ()

    @property
    def is_complete(self) -> bool:
        return self.ran_to_end and not self.left

    @property
    def is_interrupted(self) -> bool:
        return any(item.kind == INTERRUPTED for item in self.left)

    @property
    def changed(self) -> List[ChangedText]:
        return self.project.changed_texts(self.draft)

    @property
    def diff(self) -> List[str]:
        return [line for text in self.changed for line in unified_diff(text.name, text.old, text.new)]

    @property
    def verdict(self) -> str:
        changes = f"With {counted(len(self.draft.changes), 'change')}, it" if self.changed else "Unchanged, it"
        if not self.ran_to_end:
            return f"{changes} has not reached the end"
        if self.left:
            return f"{changes} runs to the end, but with {counted(len(self.left), 'thing')} left open"
        return f"{changes} runs to the end"

    def to_json(self) -> Json:
        return {
            "file": self.project.path,
            "complete": self.is_complete,
            "ran_to_end": self.ran_to_end,
            "changes": [change._asdict() for change in self.draft.changes],
            "edits": self._edits(),
            "diff": "".join(line + "\n" for line in self.diff),
            "left": [self._item_json(item) for item in self.left],
            "notes": [self._item_json(item) for item in self.notes],
            "installed": list(self.installed),
        }

    def card(self) -> Json:
        """Return the report as a card, whose one fix holds every edit."""
        changes = [[change.where, change.title, change.reason] for change in self.draft.changes]
        tables = [
            Table("Changes", ["Where", "Change", "Because"], changes),
            Table("Left open", ["Where", "What"], [[item.where, self._sentences(item)] for item in self.left]),
            Table("Worth a look", ["Where", "What"], [[item.where, item.text] for item in self.notes]),
        ]
        card = Diagnosis(
            id=None,
            severity="info" if self.is_complete else "warning",
            title=self.verdict,
            cause="The notebook ran in a sandbox, with a kernel of its own. None of your cells or files has changed.",
            fixes=[Fix(f"Apply {counted(len(changes), 'change')}", REVIEW)] if self.changed else [],
            tables=[table for table in tables if table.rows],
        ).to_json()
        return {**card, "fixes": [{**fix, "edits": self._edits()} for fix in card["fixes"]]}

    def _sentences(self, item: ReportItem) -> str:
        titles = "; or ".join(choice.title for choice in item.choices)
        return f"{item.text}. These all run, so the choice is yours: {titles}." if titles else item.text

    def _edits(self) -> List[Json]:
        edits = []
        for text in self.changed:
            if text.part:
                edits.append({**Edit(REPLACE, text.part.id, text.old, text.new).to_json(), "cell": text.part.position})
            else:  # The hunks of a file say nothing of its line ends.
                old, new = (re.sub(r"\r\n?", "\n", each) for each in (text.old, text.new))
                edits.append(Edit(REPLACE, None, old, new, path=text.path).to_json())
        return edits

    def _item_json(self, item: ReportItem) -> Json:
        stop = item.stop
        return {
            "kind": item.kind,
            "where": item.where,
            "cell_id": stop.part_id if stop and not self.draft.is_script else None,
            "text": item.text,
            "error": stop.error if stop else "",
            "diagnosis": stop.card.diagnosis if stop and stop.card else None,
            "choices": [{**choice._asdict(), "diff": "\n".join(choice.diff)} for choice in item.choices],
            "tried": [rejection._asdict() for rejection in item.tried],
            "advice": item.advice,
        }


def choice_of(draft: Draft, before: Draft, project: Project) -> OfferedFix:
    """Return what one way past an obstacle changes."""
    changes = [change for change in draft.changes[len(before.changes) :] if change.entry]
    old = {**project.original.texts, **before.texts}
    diff = [
        line
        for key, text in draft.texts.items()
        for line in unified_diff("", old[key], text)
        if not line.startswith(("--- ", "+++ ", "@@", " "))
    ]
    title = ", and then: ".join(change.title for change in changes)
    return OfferedFix(title, [f"{change.entry}={change.fix}" for change in changes], diff)
