"""Draft an entry from an author's last mistake, and from how they mended it."""

import json
import re
from typing import Any, List, Mapping, NamedTuple, Sequence

from cntk_nbhelp.capture.mistakes import LastMistake
from cntk_nbhelp.catalog import bundled
from cntk_nbhelp.catalog.entry import CodeEdit
from cntk_nbhelp.catalog.patterns import Pattern, Text
from cntk_nbhelp.diagnosis import Error
from cntk_nbhelp.failure import Failure
from cntk_nbhelp.notebook.model import Notebook

from .generalising import edits_for
from .lessons import Lesson, lesson_from

MAX_PATTERN_CHARACTERS = 120
MAX_ID_WORDS = 5

# What differs from one notebook to the next: descriptions of variables, shapes, quoted names, uids and numbers.
_VARYING = re.compile(
    r"'?\w+\('.*?\]\)'?|'?\[[^]]*\]'?|(?<!\w)'[^']*'|\"[^\"]*\"|\{[^}]*\}|\b[A-Z][A-Za-z]+\d+\b"
    r"|(?<![\w.])-?\d+(?:\.+\d+)*(?:e[-+]?\d+)?"
)
# Without the name in quotes, such a message would stand for countless other mistakes.
_ABOUT_A_NAME = ("AttributeError", "ImportError", "KeyError", "ModuleNotFoundError", "NameError")


class EntryDraft(NamedTuple):
    text: str
    note: str  # This tells the author what it was drafted from, and what it lacks.


def draft(mistake: LastMistake, notebook: Notebook, namespace: Mapping[str, Any]) -> EntryDraft:
    """Return the TOML of an entry. Raises ValueError if the mistake has nothing to know it by."""
    lines = _opening_lines(mistake)
    lesson = lesson_from(mistake, notebook)
    is_mended = bool(lesson.mended) and lesson.mended != lesson.mistaken
    edits = edits_for(lesson, namespace) if is_mended else []
    lines += ["", "[[fixes]]", 'title = "Say what to do"', *_edit_tables(edits), "", *_example_table(lesson)]
    card = mistake.card
    has_bundled_edit = mistake.error is None and card is not None and any(fix.edits for fix in card.fixes)
    if not edits and not has_bundled_edit:
        has_repair = is_mended and len(lesson.mistaken) == len(lesson.mended)
        lines.append(_repair_line(lesson) if has_repair else "no_edit = true")
    source = mistake.error.type if mistake.error else "warning"
    if edits:
        outcome = "with your change as its edit. Put in your own words, and run it."
    elif is_mended:
        outcome = "with no edit: your change could not be put as `find` and `put`. Write those, or try a smaller one."
    else:
        outcome = "with no edit of yours. For one, mend the mistake, run that cell again, and draft once more."
    return EntryDraft(
        "\n".join(lines), f"The next cell has an entry for the {source} in {mistake.run.where}, {outcome}"
    )


def _opening_lines(mistake: LastMistake) -> List[str]:
    """Return the entry's first lines: its id, placeholders for the wording, and for an error its pattern."""
    card, error = mistake.card, mistake.error
    card_id = (card and card.id) or ""
    wording = ['title = "Say in one line what is wrong"', 'cause = "Say why it happens, in your course\'s words."']
    if error is None:
        return [
            "# A warning comes from a bundled check, so its entry keeps that id.",
            f"id = {_toml_string(card_id)}",
            *wording,
        ]
    pattern = pattern_for(error)
    lines = [*wording, f"patterns = [{_toml_string(pattern)}]"]
    if bundled().get(card_id):
        hint = f"# To keep the bundled entry's evidence and edits, use the id {_toml_string(card_id)} and no patterns."
        return [hint, f"id = {_toml_string('my-' + card_id)}", *lines]
    words = re.findall(r"[a-z0-9]+", pattern.partition(":")[2].lower())[:MAX_ID_WORDS]
    return [f"id = {_toml_string(card_id or '-'.join(['my', *(words or ['error'])]))}", *lines]


def pattern_for(error: Error) -> str:
    """Return a pattern for the message, without the parts that would differ in another notebook."""
    line = error.message.strip().partition("\n")[0]
    general = re.sub(r"\{\}(?:[\W_]*\{\})+", "{}", _VARYING.sub("{}", line))
    literal = line.partition("{")[0]
    for text in (literal,) if error.type in _ABOUT_A_NAME else (general, literal):
        if len(text) > MAX_PATTERN_CHARACTERS:
            text = text[:MAX_PATTERN_CHARACTERS].rsplit(" ", 1)[0]
        text = re.sub(r"\W*\{\}\W*$", "", text).strip()
        pattern = Pattern(f"{error.type}: {text}")
        if re.search(r"\w", text) and not pattern.flaw() and pattern.match(Text(Failure(error).headline)) is not None:
            return pattern.source
    raise ValueError(f"The last {error.type} has no message, so an entry could not tell it from any other.")


def _edit_tables(edits: Sequence[CodeEdit]) -> List[str]:
    lines = []
    for edit in edits:
        lines += ["", "[[fixes.edits]]", f"find = {_toml_string(edit.find)}"]
        if edit.put is not None:
            lines.append(f"put = {_toml_string(edit.put)}")
    return lines


def _example_table(lesson: Lesson) -> List[str]:
    files = [f"files.{_toml_string(path)} = {_toml_string(text)}" for path, text in lesson.files.items()]
    return ["[[examples]]", f"cells = [{', '.join(map(_toml_string, lesson.mistaken))}]", *files]


def _repair_line(lesson: Lesson) -> str:
    """Return the example's `repair` line, which pairs each changed cell with its mended text."""
    changed = ((old, new) for old, new in zip(lesson.mistaken, lesson.mended) if old != new)
    pairs = (f"[{_toml_string(old)}, {_toml_string(new)}]" for old, new in changed)
    return f"repair = [{', '.join(pairs)}]"


def _toml_string(text: str) -> str:
    if "\n" in text and "'''" not in text and not text.endswith("'") and text.replace("\n", "").isprintable():
        return f"'''\n{text}'''"
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")  # JSON's escapes are also TOML's.
