"""Undo what terminals, launchers, editors and Markdown did to program output, keeping each line's number."""

import html
import re
from typing import Iterator, List, NamedTuple

from . import syntax
from .escapes import unescaped

MAX_LINE_CHARACTERS = 4000  # A longer line is read in pieces.
_WRAP_WIDTHS = range(20, 241)
_MAX_WRAPPED_ROWS = 12
_CONSOLE_WIDTHS = (40, 60, 70, 72, 79, 80, 100, 120, 132)

# Colour codes may be real, spelled out by JSON or a pager, or with the escape character lost on the way.
_COLOUR = re.compile(r"(?:\x1b|\\u001b|\\x1b|\\033|\^\[|[←␛\ufffd])\[[\d;?]{0,30}[A-Za-z]|\[\d\d?(?:;\d{1,3}){0,8}m")
_INVISIBLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_MARKUP = re.compile(r"```[a-z+#-]{0,12}$|```|</?(?:pre|code|blockquote|p|b|strong)>", re.M)
# ASP.NET writes an exception in XML with these tags.
_FIELD_TAG = re.compile(r"</?(?:Error|InnerException|(?:Exception)?Message|ExceptionType|StackTrace(?:String)?)>")
_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|apos|nbsp|#\d{2,4}|#x[\da-fA-F]{2,4});")
_ESCAPED_BREAK = re.compile(r"(?:\\r)?\\n|<br ?/?>")
_HAS_ESCAPED_BREAKS = re.compile(r"\\n(?:\[CALL STACK\]|  File )|<br ?/?>")
_LOOKALIKES = (
    *((quote.encode().decode("cp1252", "replace"), quote) for quote in "‘’“”"),  # These are UTF-8 read as a code page.
    *zip("‘’“”「」«»\xa0\u202f\u3000：–", '\'\'""""""   :-'),
    ("\r\n", "\n"),
)
_PREFIX = re.compile(
    r"""(?:
        [ \t*`]{0,8}>[ ]?                                     # a Markdown or e-mail quote
      | \[\d+,\d+\]<std(?:err|out)>:                          # mpirun --tag-output
      | \[(?:rank[ ]?)?\d{1,4}\]:?[ ] | (?:MPI[ ])?Rank[ ]\d+:[ ]?
      | \[?(?:\d{1,4}[-/]\d\d?[-/]\d{1,4}[T ])?\d\d?:\d\d:\d\d(?:[.,]\d+)?Z?\]?:?(?:[ ]|$)
      | E[ ]{3}                                               # pytest
      | \#{1,3}[ ]                                            # a Markdown heading
    ){1,12}""",
    re.X,
)
_RANK_LABEL = re.compile(r"^ {0,3}\d{1,4}:(?: |$)", re.M)  # `srun --label` writes this.
_EMPHASIS = re.compile(r"(?<![(*\w])\*\*(?=[^\s*])(?!kw)|(?<=[\w.:!'\"\])])(?<!void)\*\*(?![*)])")
_OUTER_MARKS = re.compile(r"^([ \t]*)(?:`+|\*\*(?!\*))|(?<!\*)\*\*$")
_DIGITS = re.compile(r"\d+")


class Line(NamedTuple):
    number: int
    text: str


def clean_lines(text: str, first_number: int = 1) -> List[Line]:
    """Return the lines as the program wrote them, each with the number of the line on which it starts."""
    text = _INVISIBLE.sub("", _COLOUR.sub("", text))
    for written, meant in _LOOKALIKES:
        text = text.replace(written, meant)
    if "\n" not in text.rstrip():
        text = text.replace("\r", "\n")
    unlabelled, labels = _RANK_LABEL.subn("", text)
    if labels > text.count("\n") / 2:  # On a few lines, it is a part of the message.
        text = unlabelled
    lines = [
        Line(number, _PREFIX.sub("", piece, count=1) if _PREFIX.match(piece) else piece)
        for number, line in enumerate(_MARKUP.sub("", text).split("\n"), first_number)
        for piece in _pieces(unescaped(line))
    ]
    return [Line(number, _without_markdown(line)) for number, line in _unwrapped(lines)]


def _pieces(line: str) -> Iterator[str]:
    """Yield the lines that one line holds, split at escaped breaks and cut to a length that can be matched."""
    if _HAS_ESCAPED_BREAKS.search(line):
        line = _ESCAPED_BREAK.sub("\r", line)
    line = _FIELD_TAG.sub("\r", line)
    for piece in _ENTITY.sub(lambda found: html.unescape(found.group()), line).rstrip("\r").split("\r"):
        start = 0
        while len(piece) - start > MAX_LINE_CHARACTERS:
            end = _piece_end(piece, start)
            yield piece[start:end]
            start = end
        yield piece[start:]


def _piece_end(line: str, start: int) -> int:
    """Return where to end a piece of an overlong line: before a nearby error's header, or else after a word."""
    earliest, latest = start + MAX_LINE_CHARACTERS // 2, start + MAX_LINE_CHARACTERS
    header = syntax.HEADER.search(line, earliest, latest)
    return header.start() if header else line.rfind(" ", earliest, latest) + 1 or latest


def _without_markdown(line: str) -> str:
    """Return the line without Markdown's emphasis and backticks."""
    bare = _EMPHASIS.sub("", line).rstrip(" \t`")
    return _OUTER_MARKS.sub(lambda found: found.group(1) or "", bare).rstrip() if bare.strip(" \t`*\"'") else ""


def _unwrapped(lines: List[Line]) -> List[Line]:
    """Return the lines with those joined that a console or an editor broke, which shows in that none is longer."""
    width = max(len(line.text) for line in lines)
    if width not in _WRAP_WIDTHS:
        return lines
    pairs = [(line.text, following.text) for line, following in zip(lines, lines[1:])]
    broken = [_could_be_broken(line, following, width) for line, following in pairs]
    full = [_DIGITS.sub("", line) for (line, _), could in zip(pairs, broken) if could]
    is_wrapped = len(set(full)) > 1 or width in _CONSOLE_WIDTHS  # Else it may be just the longest line.
    mid_word = sum(could and len(line) == width for (line, _), could in zip(pairs, broken)) > 0.7 * len(full)
    groups = [[lines[0]]]
    for (line, following), could, later in zip(pairs, broken, lines[1:]):
        if could and (is_wrapped or following[0].islower()) and (not mid_word or len(line) >= width - 1):
            groups[-1].append(later)
        else:
            groups.append([later])
    return [line for group in groups for line in _joined(group, width if mid_word else 0)]


def _joined(group: List[Line], mid_word_width: int) -> List[Line]:
    """Return wrapped rows as one line. A row of `mid_word_width` was broken inside a word, so no space follows it."""
    if len(group) == 1 or (len(group) > _MAX_WRAPPED_ROWS and not syntax.starts_anew(group[0].text)):
        return group  # So many full rows are a table.
    text = "".join(row.text if len(row.text) == mid_word_width else row.text + " " for row in group)
    return [Line(group[0].number, piece) for piece in _pieces(text)]


def _could_be_broken(line: str, following: str, width: int) -> bool:
    words = following.split(None, 1)
    if not words or len(line) + 1 + len(words[0]) <= width or not line.strip():
        return False
    is_longer_message = len(following) == width and following[0].isupper() and not syntax.starts_anew(line)
    if len(line) < width and (following.startswith("  ") or is_longer_message):
        return False
    return not syntax.starts_anew(following) and _DIGITS.sub("", line) != _DIGITS.sub("", following)
