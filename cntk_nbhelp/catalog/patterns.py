"""A message pattern is literal text with `{name}` for the parts that vary.

They are not regular expressions, so matching is linear in the text whoever wrote the pattern. Case, white space,
quotes and Markdown emphasis are ignored on both sides, so a message matches however it was wrapped or quoted.
"""

import re
from typing import Dict, List, Optional, Tuple

QUOTES = "'\"`‘’“”"
_IGNORED = r"\s*_\\" + QUOTES
_IGNORED_RUN = re.compile(f"[{_IGNORED}]+")
_KEPT = re.compile(f"[^{_IGNORED}]")
_PLACEHOLDER = re.compile(r"\{([a-z_][a-z0-9_]*|)\}")
_QUOTED_END = re.compile(rf"\w[{QUOTES}]$")
_WORD_GOES_ON = re.compile(r"_?[^\W_]")
_DRIVE_COLON = re.compile(r"(?<=\b[A-Za-z]):[\\/]")
_WORD = re.compile(rf"\s*(?:[{QUOTES}]([^{QUOTES}\n]{{0,300}})[{QUOTES}]|([^\s{QUOTES}]{{1,300}}))")

# Messages state their point at the start or the end; what lies between in a huge one is a list of variables.
MAX_CHARACTERS = 16_000


def squash(text: str) -> str:
    """Return the text in lower case, without the characters that matching ignores."""
    return _IGNORED_RUN.sub("", text).replace("İ", "i").lower()  # Only `İ` is longer in lower case.


class Text:
    """This is a text made ready to be matched against many patterns."""

    def __init__(self, text: str) -> None:
        half = MAX_CHARACTERS // 2
        self.original = text if len(text) <= MAX_CHARACTERS else f"{text[:half]} … {text[-half:]}"
        self.squashed = squash(self.original)
        self._offsets: List[int] = []

    def offset(self, index: int) -> int:
        """Return where the character at `index` of the squashed text stands in the original."""
        self._offsets = self._offsets or [found.start() for found in _KEPT.finditer(self.original)]
        return self._offsets[index]

    def find(self, literal: str, start: int) -> int:
        """Return the literal's index or -1, skipping one in a number (`failure 1` in `failure 13`) or after a drive."""
        at = self.squashed.find(literal, start)
        while at >= 0 and (self._splits_number(at) or self._splits_number(at + len(literal)) or self._ends_drive(at)):
            at = self.squashed.find(literal, at + 1)
        return at

    def ends_word(self, end: int) -> bool:
        """Return whether a word of the original ends where this index of the squashed text does."""
        return not _WORD_GOES_ON.match(self.original, self.offset(end - 1) + 1)

    def _ends_drive(self, at: int) -> bool:
        """Return whether this is the colon of a Windows path, which does not end the path."""
        return self.squashed[at : at + 1] == ":" and bool(_DRIVE_COLON.match(self.original, self.offset(at)))

    def _splits_number(self, at: int) -> bool:
        pair = self.squashed[at - 1 : at + 1] if at else ""
        return len(pair) == 2 and pair.isdigit() and self.offset(at) == self.offset(at - 1) + 1


class Pattern:
    """This is a message pattern.

    `{name}` stands for any text and captures it; at the very end it takes one word or quoted string.
    """

    def __init__(self, source: str) -> None:
        self.source = source
        pieces = _PLACEHOLDER.split(source)
        self.literals = [squash(piece) for piece in pieces[::2]]
        self.names: List[str] = pieces[1::2]
        self.weight = sum(map(len, self.literals))
        self._ends_in_whole_word = bool(_QUOTED_END.search(source))

    def flaw(self) -> str:
        """Return why this pattern cannot be used, or nothing."""
        if not self.literals[0]:
            return "must start with literal text"
        if not all(self.literals[:-1]):
            return "needs text other than spaces and quotes between two placeholders"
        return ""

    def match(self, text: Text) -> Optional[Dict[str, str]]:
        """Return the captures, or None if the pattern is not in the text."""
        spans: List[Tuple[int, int]] = []
        for literal in filter(None, self.literals):
            at = text.find(literal, spans[-1][1] if spans else 0)
            if self._ends_in_whole_word and len(spans) == len(self.names):
                while at >= 0 and not text.ends_word(at + len(literal)):
                    at = text.find(literal, at + 1)
            if at < 0:
                return None
            spans.append((at, at + len(literal)))
        captures = {}
        for index, name in enumerate(self.names):
            start = text.offset(spans[index][1] - 1) + 1
            if index + 1 < len(spans):
                between = text.original[start : text.offset(spans[index + 1][0])]
                captures[name] = " ".join(between.split()).strip(QUOTES + " ")
            else:
                word = _WORD.match(text.original, start)
                captures[name] = (word.group(1) or (word.group(2) or "").rstrip(".,;:")) if word else ""
        return captures


def fill(template: str, captures: Dict[str, str]) -> Optional[str]:
    """Return the template with its placeholders filled in, or None if one of them was not captured."""
    pieces = _PLACEHOLDER.split(template)
    if not all(captures.get(name) for name in pieces[1::2]):
        return None
    pieces[1::2] = [captures[name][:200].replace("`", "'") for name in pieces[1::2]]
    return "".join(pieces)


def placeholders(template: str) -> List[str]:
    return _PLACEHOLDER.findall(template)
