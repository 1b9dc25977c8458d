"""These records hold a catalog entry, field for field as its TOML file has it. See `docs/entry-format.md`."""

import textwrap
from typing import Any, Dict, Mapping, NamedTuple, Optional, Sequence

from .priorities import LEVELS

PROGRAMMING_LANGUAGES = ("python", "csharp", "cpp", "brainscript")
LANGUAGES = (*PROGRAMMING_LANGUAGES, "shell", "powershell", "text")
VERSION_TOPICS = ("cuda", "driver", "gpu", "python", "visual-studio", "unfixed", "onnx")

FORMAT = 1
AUTHORED = "authored"  # This is the family of an entry that is not bundled.


class CodeEdit(NamedTuple):
    """This is an edit as data: two templates, as `syntax/templates.py` describes them."""

    find: str
    put: Optional[str] = None  # Without it the code stays, and only gives its placeholders their meaning.


class FixTemplate(NamedTuple):
    """This is a fix that needs no live objects: advice, with a snippet in each language that it applies to."""

    title: str
    snippets: Dict[str, str]
    insert: bool = False  # The Python snippet has no blanks, and can be inserted as a cell before the failing one.
    before: str = ""  # It is of use only on releases older than this one, as an upgrade is.
    case: str = ""  # It answers the case of this name.
    only: bool = False  # It is shown only when that case holds.
    id: str = ""  # A rule offers this fix with edits by this id.
    replace: str = ""  # The entry's `[argument]` is replaced with this.
    remove: bool = False  # That argument is left out instead.
    safety: str = "review"  # This rates the edit of that argument.
    edits: Sequence[CodeEdit] = ()

    @property
    def edits_argument(self) -> bool:
        return bool(self.replace) or self.remove


class ArgumentTest(NamedTuple):
    """This is a rule as data: the failing call was given an argument of the wrong type."""

    names: Sequence[str]
    # These are the call's targets; with none, any function of CNTK's with such a parameter will do.
    of: Sequence[str] = ()
    is_a: Sequence[str] = ()
    is_not: Sequence[str] = ()


class Case(NamedTuple):
    """This is one of a message's causes, with what a report must show to point to it."""

    cause: str
    name: str = ""
    title: str = ""
    when: Sequence[str] = ()
    unless: Sequence[str] = ()
    languages: Sequence[str] = ()
    shapes: str = ""  # This names how the captures `given` and `wanted` must relate.
    before: str = ""  # It is ruled out on this release and later ones.


class VersionRange(NamedTuple):
    """This covers the releases from `since` up to, and not including, `fixed_in`."""

    since: str = ""
    fixed_in: str = ""
    case: str = ""  # This says when the range applies, as in "on several GPUs".
    note: str = ""
    about: str = ""  # This is one of VERSION_TOPICS.


class Example(NamedTuple):
    """This is a notebook that draws the entry's card on real CNTK, and runs once it is fixed."""

    cells: Sequence[str]
    prelude: str = ""  # This file of `preludes/` runs first.
    packages: Sequence[str] = ()  # It imports these pip requirements besides CNTK.
    mentions: Sequence[str] = ()  # The card must say these.
    repair: Sequence[Sequence[str]] = ()  # These pairs of old and new text stand in for an edit that the card lacks.
    check: str = ""  # This cell of assertions runs in the repaired notebook.
    since: str = ""  # This is the oldest release on which it runs.
    before: str = ""  # This is the first release that no longer draws the card.
    description: str = ""  # This sets it apart from the entry's other examples.
    cell_ids: Sequence[str] = ()  # Each cell has one; a repeated id stands for a cell that is edited and run again.
    no_edit: bool = False  # The card must offer no edit, and no `repair` is given either.
    look_alike: bool = False  # It only resembles the mistake, and must draw no card.
    raises: str = ""  # An exception of this type ends a look-alike.
    files: Mapping[str, str] = {}  # These helper modules lie beside the notebook, by path.


class Entry(NamedTuple):
    id: str
    title: str
    cause: str
    format: int = FORMAT
    family: str = ""  # This is the folder that holds it.
    severity: str = "error"
    patterns: Sequence[str] = ()
    shared_patterns: Sequence[str] = ()  # These have other causes too, so they match only if its rule confirms it.
    pasted_patterns: Sequence[str] = ()  # These are Python's own wordings; they match only pasted text that shows CNTK.
    raised_in: Sequence[str] = ()  # These calls lead to this entry when an error of CNTK's matches no pattern.
    when: Sequence[str] = ()  # One of these must also be in the report or its call stacks.
    unless: Sequence[str] = ()  # None of these may be there.
    signs: Sequence[str] = ()  # These show that it concerns CNTK, though another program raised it.
    needs_evidence: bool = False  # It is shown only if its rule confirms it from live objects.
    from_api_names: bool = False  # The table of API names confirms it for pasted text, and words it.
    changed_meaning: bool = False  # It warns of code that was right when written, so `repair` applies its fix.
    harmless: bool = False  # It is a warning that leaves every result right, so `repair` can still succeed.
    fixes_agree: bool = False  # Its edits all mean the same, so `repair` takes the first that works.
    priority: int = 0  # Among entries that match, the higher is asked first; a file may name one of LEVELS.
    evidence: Sequence[str] = ()
    symptoms: Sequence[str] = ()
    cases: Sequence[Case] = ()
    versions: Sequence[VersionRange] = ()
    fixes: Sequence[FixTemplate] = ()
    sources: Sequence[str] = ()
    examples: Sequence[Example] = ()
    reported: Sequence[str] = ()  # These error texts, quoted from reports, must draw this entry.
    composed: Sequence[str] = ()  # These must too, but are built from CNTK's format strings.
    origin: str = ""  # This names, as prose, the file or cell that an author's entry was loaded from.
    given: Sequence[str] = ()  # The author wrote these fields; the others are kept from a bundled entry.
    rule: str = ""  # The rule of the entry with this id serves this one too.
    argument: Optional[ArgumentTest] = None
    finding: Mapping[str, Any] = {}  # The rule says this: `title`, `cause`, `label` and `evidence`, with slots.
    variants: Mapping[str, Mapping[str, Any]] = {}  # These are other findings, as far as they differ from that one.
    phrases: Mapping[str, str] = {}  # These are the titles of its fixes, and sentences that it chooses between.

    @property
    def reproductions(self) -> Sequence[Example]:
        """Return the examples that draw the card."""
        return [example for example in self.examples if not example.look_alike]


def build(fields: Dict[str, Any], family: str) -> Entry:
    """Return the entry for fields that have passed validation."""
    priority = fields.get("priority", 0)
    nested = {
        "priority": LEVELS.get(priority, priority),
        "title": _unwrapped(fields["title"]),
        "cause": _unwrapped(fields["cause"]),
        "cases": [Case(**{**table, "cause": _unwrapped(table["cause"])}) for table in fields.get("cases", ())],
        "versions": [VersionRange(**table) for table in fields.get("versions", ())],
        "fixes": [_fix_template(table) for table in fields.get("fixes", ())],
        "examples": [Example(**table) for table in fields.get("examples", ())],
        "argument": _argument_test(**fields["argument"]) if "argument" in fields else None,
    }
    return Entry(**{**fields, **nested, "family": family})


def _argument_test(name: Any, **others: Any) -> ArgumentTest:
    return ArgumentTest([name] if isinstance(name, str) else name, **others)


def _fix_template(table: Dict[str, Any]) -> FixTemplate:
    snippets = {language: table[language].strip("\n") for language in table if language in LANGUAGES}
    options = {name: value for name, value in table.items() if name not in (*LANGUAGES, "title")}
    options["edits"] = [code_edit(each) for each in table.get("edits", ())]
    return FixTemplate(_unwrapped(table["title"]), snippets, **options)


def code_edit(table: Dict[str, str]) -> CodeEdit:
    return CodeEdit(**{name: textwrap.dedent(template).strip() for name, template in table.items()})


def _unwrapped(prose: str) -> str:
    return " ".join(prose.split())
