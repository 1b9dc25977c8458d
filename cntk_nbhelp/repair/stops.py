"""Record where a run stopped, and judge whether another run got further."""

from typing import NamedTuple, Optional, Sequence, Tuple

from cntk_nbhelp.hunks import lines_after_edit
from cntk_nbhelp.proof.kernel import PASSED, ShownCard

from .draft import Draft

Place = Tuple[str, int]  # This is a part's id or a helper's path, and a line.


class Stop(NamedTuple):
    """This is an error, a death of the kernel or a warning, in a run of a draft."""

    draft: Draft
    part_id: str
    status: str  # A warning's is PASSED.
    error: str = ""
    card: Optional[ShownCard] = None
    places: Sequence[Place] = ()  # These are the frames of the user's code, outermost first.
    is_clean: bool = False  # No cell had run twice in that kernel.

    @property
    def is_warning(self) -> bool:
        return self.status == PASSED

    @property
    def entry_id(self) -> Optional[str]:
        return self.card.diagnosis["id"] if self.card else None

    @property
    def has_edits(self) -> bool:
        return self.card is not None and any(fix["edits"] for fix in self.card.diagnosis["fixes"])

    @property
    def where(self) -> str:
        key, line = self.places[0] if self.places else ("", 0)
        return self.draft.where(self.part_id, line if key == self.part_id else 0)

    @property
    def summary(self) -> str:
        return self.card.diagnosis["title"] if self.card else self.error.strip().partition("\n")[0]

    @property
    def key(self) -> Tuple[str, ...]:
        """Return what stays the same when the same obstacle comes again, whatever CNTK has numbered its nodes."""
        excerpts = self.card.diagnosis["excerpts"] if self.card else ()
        texts = self.draft.texts
        lines = [line for key, number in self.places for line in texts.get(key, "").split("\n")[number - 1 : number]]
        if excerpts:
            lines.append(excerpts[0]["text"])
        return (self.part_id, self.entry_id or self.error.partition(":")[0], *lines)


def is_further(new: Optional[Stop], old: Optional[Stop]) -> bool:
    """Return whether a run that ended at `new` certainly got past where another ended. None stands for the end."""
    if new is None or old is None:
        return old is not None
    if new.part_id != old.part_id:
        return new.draft.index_of(new.part_id) > old.draft.index_of(old.part_id)
    old_texts, new_texts = old.draft.texts, new.draft.texts
    for (old_key, old_line), (new_key, new_line) in zip(old.places, new.places):
        if old_key != new_key:
            break
        became = lines_after_edit(old_line, old_texts.get(old_key, ""), new_texts.get(new_key, ""))
        if new_line not in became:
            return new_line >= became.stop
    return False
