"""Describe an edit by the lines that it changes, which is all of a cell that a saved card may hold.

There is no hash of the cell, however short. Whoever has the rest of a cell could try passwords against one, long after
the password was deleted. `labextension/src/core/hunks.ts` finds a hunk's place from what is recorded here.
"""

import difflib
import re
from typing import Iterator, List, NamedTuple, Optional, Sequence, Tuple

# It stops short of any string, number or comment, since that is where a secret would be.
_OPENING = re.compile(r"[ \t]*(?:[A-Za-z_][A-Za-z0-9_.]*|[#%!@)\]}])?")


class Anchor(NamedTuple):
    """The line of code that comes after inserted lines, known by its indentation and its first name."""

    line: int
    opening: str


class Hunk(NamedTuple):
    """The lines `old`, which start at `line`, become `new`. With no `old` lines, `new` goes before `line`."""

    line: int
    old: Sequence[str]
    new: Sequence[str]
    anchor: Optional[Anchor] = None  # Only an insertion with code below it has one.
    occurrence: int = 1  # This says which of the places that look like `old`, or like the anchor, is meant.
    occurrences: int = 1


def hunks_between(old_source: str, new_source: str) -> List[Hunk]:
    """Return the hunks that turn one text into the other, from the top down."""
    old, new = old_source.split("\n"), new_source.split("\n")
    openings = [opening(line) if line.strip() else None for line in old]
    trimmed = [line.rstrip() for line in old]
    hunks = []
    for start, end, added in _changes(old, new):
        anchor = None if end > start else anchor_from(old, start)
        if end > start:
            places = _places(trimmed[start:end], trimmed)
            occurrence = places.index(start) + 1
        elif anchor:
            places = _places([anchor.opening], openings)
            occurrence = places.index(anchor.line - 1) + 1
        else:
            places, occurrence = [start], 1
        hunks.append(Hunk(start + 1, old[start:end], added, anchor, occurrence, len(places)))
    return hunks


def unified_diff(name: str, old_source: str, new_source: str) -> List[str]:
    """Return the lines of a diff for a person to read."""
    old, new = (re.split(r"\r\n?|\n", source.rstrip("\r\n")) for source in (old_source, new_source))
    return list(difflib.unified_diff(old, new, name, name, lineterm=""))


def places_of(hunks: Sequence[Hunk], lines: Sequence[str], line_count: Optional[int]) -> Optional[List[int]]:
    """Return the index at which each hunk now starts, or None unless all fit beyond doubt.

    The rules are those for a cell, in `hunks.ts`.
    """
    trimmed = [line.rstrip() for line in lines]
    openings = [opening(line) if line.strip() else None for line in lines]
    starts: List[int] = []
    end = shift = 0
    for hunk in hunks:
        start = hunk.line - 1 + shift
        if hunk.old:
            found = _meant_place(hunk, _places([line.rstrip() for line in hunk.old], trimmed))
        elif hunk.anchor:  # The line above an insertion is not saved, so no line may have come or gone there.
            below = hunk.anchor._replace(line=hunk.anchor.line + shift)
            is_meant = _meant_place(hunk, _places([below.opening], openings)) == below.line - 1
            found = start if is_meant and start >= 0 and anchor_from(lines, start) == below else None
        else:
            is_as_long = line_count is None or "\n".join(lines).rstrip().count("\n") + 1 == line_count + shift
            found = min(start, len(lines)) if is_as_long else None
        if found is None or found < end:
            return None
        starts.append(found)
        end, shift = found + len(hunk.old), found - (hunk.line - 1)
    return starts


def _meant_place(hunk: Hunk, places: Sequence[int]) -> Optional[int]:
    """Return the place that the hunk means, or None if a copy of its lines has come or gone since."""
    return places[hunk.occurrence - 1] if 1 <= hunk.occurrence <= hunk.occurrences == len(places) else None


def anchor_from(lines: Sequence[str], start: int = 0) -> Optional[Anchor]:
    """Return the first line that is not blank, from the index `start` on."""
    for index in range(start, len(lines)):
        if lines[index].strip():
            return Anchor(index + 1, opening(lines[index]))
    return None


def opening(line: str) -> str:
    """Return a line's indentation and its first name or sign, which is all that an Anchor keeps."""
    found = _OPENING.match(line)
    return found.group() if found else ""


def _changes(old: List[str], new: List[str]) -> Iterator[Tuple[int, int, List[str]]]:
    """Yield the start and end of each changed run of `old`, with the lines that replace it."""
    # The matcher is slow on long texts and overlooks their frequent lines, so it sees only the part that differs.
    head = _shared_count(old, new)
    tail = _shared_count(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    for tag, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            yield head + old_start, head + old_end, new[new_start:new_end]


def _shared_count(one: Sequence[str], other: Sequence[str]) -> int:
    differences = (index for index, (left, right) in enumerate(zip(one, other)) if left != right)
    return next(differences, min(len(one), len(other)))


def _places(block: Sequence[str], lines: Sequence[Optional[str]]) -> List[int]:
    """Return each index at which the block of lines starts."""
    return [at for at, line in enumerate(lines) if line == block[0] and lines[at : at + len(block)] == block]


def lines_after_edit(line: int, old: str, new: str) -> range:
    """Return the lines of the new text that stand for a line of the old."""
    if old == new:
        return range(line, line + 1)
    matcher = difflib.SequenceMatcher(None, old.split("\n"), new.split("\n"), autojunk=False)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if old_start < line <= old_end:
            if tag == "equal" or old_end - old_start == new_end - new_start:
                line += new_start - old_start
                break
            return range(new_start + 1, new_end + 1)
    return range(line, line + 1)
