"""A draft is the user's code at one stage of a repair. It never changes, so backing out means taking an older one."""

import re
from typing import Any, Dict, List, Mapping, NamedTuple, Optional, Sequence

from cntk_nbhelp.diagnosis import INSERT_BEFORE
from cntk_nbhelp.files.rewriting import Refused
from cntk_nbhelp.notebook.module_files import patched_file
from cntk_nbhelp.proof.runner import patched

Json = Dict[str, Any]

_CELL_MAGIC = re.compile(r"\s*%%")


class Part(NamedTuple):
    """This is a code cell, or a paragraph of a script, which is run like one."""

    id: str
    source: str
    position: int  # This counts among all of the notebook's cells, from 1.
    is_run: bool = True
    may_raise: bool = False


class Change(NamedTuple):
    where: str
    title: str
    reason: str = ""
    entry: Optional[str] = None  # It is None for what `upgrade` does.
    fix: Optional[int] = None  # This is its number on the card.
    safety: Optional[str] = None


class Draft(NamedTuple):
    parts: Sequence[Part]
    helpers: Mapping[str, str]  # This has the text of each helper module, by its real path.
    is_script: bool = False
    changes: Sequence[Change] = ()

    @property
    def texts(self) -> Dict[str, str]:
        """Return all the code, by the id of a part or the path of a helper."""
        return {**{part.id: part.source for part in self.parts}, **self.helpers}

    def index_of(self, part_id: str) -> int:
        return [part.id for part in self.parts].index(part_id)

    def where(self, part_id: str, line: int = 0) -> str:
        """Return a place as the user would find it: `cell 4, line 2`, or in a script `line 31`."""
        index = self.index_of(part_id)
        if self.is_script:
            above = sum(part.source.count("\n") for part in self.parts[:index])
            return f"line {above + max(line, 1)}"
        return f"cell {self.parts[index].position}" + (f", line {line}" if line else "")

    def with_texts(self, texts: Mapping[str, str], changes: Sequence[Change]) -> "Draft":
        parts = [part._replace(source=texts.get(part.id, part.source)) for part in self.parts]
        helpers = {path: texts.get(path, text) for path, text in self.helpers.items()}
        return Draft(parts, helpers, self.is_script, [*self.changes, *changes])

    def with_edits(self, edits: Sequence[Json], change: Change) -> "Draft":
        """Return the draft after a card's edits. Raises LookupError if they do not fit it."""
        texts = self.texts
        for edit in edits:
            if edit.get("path"):
                try:
                    texts[edit["path"]] = patched_file(texts[edit["path"]], edit)
                except Refused as reason:
                    raise LookupError(reason) from None
            elif edit["action"] != INSERT_BEFORE:
                texts[edit["cell_id"]] = patched(texts[edit["cell_id"]], edit["hunks"])
        for edit in reversed(edits):
            if edit["action"] == INSERT_BEFORE:
                self._insert(edit["new_source"], edit["cell_id"], texts)
        return self.with_texts(texts, [change])

    def _insert(self, code: str, part_id: str, texts: Dict[str, str]) -> None:
        """Put a new cell's code into a cell that exists, so that every cell keeps its place in the file."""
        source = texts[part_id]
        newline = "\r\n" if "\r\n" in source else "\n"
        code = code.replace("\n", newline)
        above = [part.id for part in self.parts[: self.index_of(part_id)] if part.is_run]
        if not _CELL_MAGIC.match(source):
            texts[part_id] = code + newline * 2 + source
        elif above and not _CELL_MAGIC.match(texts[above[-1]]):  # A cell magic must stay on the first line.
            texts[above[-1]] = texts[above[-1]].rstrip() + newline * 2 + code
        else:
            magic, _, body = source.lstrip().partition(newline)
            texts[part_id] = magic + newline + code + newline * 2 + body


def added_lines(edits: Sequence[Json]) -> List[str]:
    inserted = [line for edit in edits for line in edit.get("new_source", "").split("\n")]
    return inserted + [line for edit in edits for hunk in edit.get("hunks", ()) for line in hunk["new"]]
