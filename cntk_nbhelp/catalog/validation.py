"""Read an entry's TOML text, and say exactly what is wrong with a bad one."""

import re
import sys
from typing import Any, Callable, Dict, Iterator, NamedTuple, Sequence, Tuple

from .entry import FORMAT, LANGUAGES, PROGRAMMING_LANGUAGES, VERSION_TOPICS, CodeEdit, code_edit
from .patterns import Pattern, placeholders
from .priorities import LEVELS
from .shape_relations import RELATIONS

if sys.version_info >= (3, 11):
    import tomllib  # novermin
else:
    import tomli as tomllib

Flaws = Iterator[Tuple[str, str]]  # Each is a field, and what is wrong with it.


class TableSchema(NamedTuple):
    """This describes a TOML table.

    A field's type is `str`, `bool`, `int`, a TableSchema, a list of one, or `{str: one}` for any keys. A field of type
    `object` may hold several types, and is checked by its value.
    """

    required: Dict[str, Any]
    optional: Dict[str, Any]


_PATTERN_FIELDS = ("patterns", "shared_patterns", "pasted_patterns", "raised_in", "when", "unless", "signs")
_FIX = TableSchema(
    {"title": str},
    {
        "insert": bool,
        "only": bool,
        "remove": bool,
        "edits": [TableSchema({"find": str}, {"put": str})],
        **dict.fromkeys(("before", "case", "id", "replace", "safety", *LANGUAGES), str),
    },
)
_CASE = TableSchema(
    {"cause": str},
    {"name": str, "title": str, "when": [str], "unless": [str], "languages": [str], "shapes": str, "before": str},
)
_ARGUMENT = TableSchema({"name": object}, {"of": [str], "is_a": [str], "is_not": [str]})
_FINDING = TableSchema({}, {"title": str, "cause": str, "label": str, "evidence": [str]})
_VERSIONS = TableSchema({}, dict.fromkeys(("since", "fixed_in", "case", "note", "about"), str))
_EXAMPLE = TableSchema(
    {"cells": [str]},
    {
        "packages": [str],
        "mentions": [str],
        "repair": [[str]],
        "cell_ids": [str],
        "files": {str: str},
        "no_edit": bool,
        "look_alike": bool,
        **dict.fromkeys(("description", "prelude", "check", "raises", "since", "before"), str),
    },
)
_ENTRY = TableSchema(
    {"id": str, "title": str, "cause": str},
    {
        "format": int,
        "severity": str,
        "needs_evidence": bool,
        "from_api_names": bool,
        "changed_meaning": bool,
        "harmless": bool,
        "fixes_agree": bool,
        "priority": object,
        "cases": [_CASE],
        "versions": [_VERSIONS],
        "fixes": [_FIX],
        "rule": str,
        "argument": _ARGUMENT,
        "finding": _FINDING,
        "variants": {str: _FINDING},
        "phrases": {str: str},
        "examples": [_EXAMPLE],
        **{name: [str] for name in (*_PATTERN_FIELDS, "evidence", "symptoms", "sources", "reported", "composed")},
    },
)
_UNUSED_IN_EXAMPLE = {"look_alike": ("mentions", "repair", "check", "no_edit"), "no_edit": ("repair", "check")}
_TYPE_NAMES = {str: "text in quotes", bool: "true or false", int: "a whole number"}


class InvalidEntry(ValueError):
    def __init__(self, file: str, line: int, field: str, reason: str) -> None:
        super().__init__(f"{file}, line {line}: " + (f"`{field}` {reason}" if field else reason))


def parse(text: str, file: str, inherited: Callable[[str], Dict[str, Any]] = lambda id: {}) -> Dict[str, Any]:
    """Return the fields in the text, or raise InvalidEntry. `inherited` has those that an id need not give."""
    try:
        fields = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = int(place.group(1)) if place else text.count("\n") + 1
        raise InvalidEntry(file, line, "", f"this is not valid TOML: {error}") from None
    except RecursionError:
        raise InvalidEntry(file, 1, "", "its brackets are nested too deeply") from None
    if fields.get("format", FORMAT) != FORMAT:
        reason = f"must be {FORMAT}; an entry in a later format needs a later cntk_nbhelp"
        raise InvalidEntry(file, _line_of("format", text), "format", reason)
    whole = {**inherited(str(fields.get("id"))), **fields}
    flaw = next(_type_flaws(whole, _ENTRY, ""), None) or next(_value_flaws(whole), None)
    if flaw:
        raise InvalidEntry(file, _line_of(flaw[0], text), *flaw)
    return fields


def _type_flaws(value: Any, expected: Any, field: str) -> Flaws:
    if isinstance(expected, TableSchema):
        yield from _table_flaws(value, expected, field)
    elif isinstance(expected, dict):
        keys = value if isinstance(value, dict) else ()
        yield from _table_flaws(value, TableSchema({}, dict.fromkeys(keys, expected[str])), field)
    elif not isinstance(expected, list):
        if expected not in (object, type(value)):
            yield field, f"must be {_TYPE_NAMES[expected]}"
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _type_flaws(item, expected[0], f"{field}[{index}]")
    else:
        header = re.sub(r"\[\d+\]", "", field)
        yield field, f"must be written as [[{header}]]" if isinstance(expected[0], TableSchema) else "must be a list"


def _table_flaws(table: Any, schema: TableSchema, field: str) -> Flaws:
    if not isinstance(table, dict):
        yield field, "must be a table"
        return
    prefix = f"{field}." if field else ""
    known = {**schema.required, **schema.optional}
    for name, value in table.items():
        if name in known:
            yield from _type_flaws(value, known[name], prefix + name)
        else:
            yield prefix + name, f"is not a field here; the fields are {', '.join(sorted(known))}"
    yield from ((prefix + name, "is missing or empty") for name in schema.required if not table.get(name))


def _value_flaws(fields: Dict[str, Any]) -> Flaws:
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", fields["id"]):
        yield "id", "must be lower-case words joined by hyphens"
    if fields.get("severity", "error") not in ("error", "warning"):
        yield "severity", 'must be "error" or "warning"'
    for name in ("changed_meaning", "harmless"):
        if fields.get(name) and fields.get("severity") != "warning":
            yield name, 'needs `severity = "warning"`'
    priority = fields.get("priority", 0)
    if type(priority) is not int and priority not in list(LEVELS):
        yield "priority", f"must be a whole number, or one of {', '.join(LEVELS)}"
    yield from _pattern_flaws(fields)
    yield from _case_flaws(fields)
    yield from _fix_flaws(fields)
    name = fields.get("argument", {}).get("name", "")
    if not isinstance(name, str):
        yield from _type_flaws(name, [str], "argument.name")
    for index, versions in enumerate(fields.get("versions", ())):
        if versions.get("about", VERSION_TOPICS[0]) not in VERSION_TOPICS:
            yield f"versions[{index}].about", f"must be one of {', '.join(VERSION_TOPICS)}"
        for name in ("since", "fixed_in"):
            yield from _release_flaws(versions, name, f"versions[{index}]")
    for index, example in enumerate(fields.get("examples", ())):
        yield from _example_flaws(example, f"examples[{index}]")


def _example_flaws(example: Dict[str, Any], table_name: str) -> Flaws:
    if any(len(pair) != 2 for pair in example.get("repair", ())):
        yield f"{table_name}.repair", 'must hold pairs: [["old text", "new text"]]'
    if "cell_ids" in example and len(example["cell_ids"]) != len(example["cells"]):
        yield f"{table_name}.cell_ids", "must hold one id for each cell"
    if not all(re.fullmatch(r"(?:\w[\w.-]*/)*\w[\w.-]*", path) for path in example.get("files", ())):
        yield f"{table_name}.files", 'must have paths within the notebook\'s folder, such as "lib/nets.py"'
    if example.get("raises") and not example.get("look_alike"):
        yield f"{table_name}.raises", "needs `look_alike = true`"
    for kind, unused in _UNUSED_IN_EXAMPLE.items():
        for name in unused:
            if example.get(kind) and example.get(name):
                yield f"{table_name}.{name}", f"has no effect with `{kind} = true`"
    for name in ("since", "before"):
        yield from _release_flaws(example, name, table_name)


def _case_flaws(fields: Dict[str, Any]) -> Flaws:
    cases = fields.get("cases", ())
    for index, case in enumerate(cases):
        if not (case.get("when") or case.get("languages") or case.get("shapes")):
            yield f"cases[{index}].when", "is missing; a case needs `when`, `languages` or `shapes`"
        if "shapes" in case and case["shapes"] not in RELATIONS:
            yield f"cases[{index}].shapes", f"must be one of {', '.join(RELATIONS)}"
        if not set(case.get("languages", ())) <= set(PROGRAMMING_LANGUAGES):
            yield f"cases[{index}].languages", f"must be among {', '.join(PROGRAMMING_LANGUAGES)}"
        yield from ((f"cases[{index}].{field}", flaw) for field, flaw in _pattern_flaws(case))
        yield from _release_flaws(case, "before", f"cases[{index}]")
    for index, fix in enumerate(fields.get("fixes", ())):
        if ("case" in fix or fix.get("only")) and fix.get("case", "") not in [case.get("name") for case in cases]:
            yield f"fixes[{index}].case", "must be the `name` of one of the [[cases]]"


def _fix_flaws(fields: Dict[str, Any]) -> Flaws:
    for index, fix in enumerate(fields.get("fixes", ())):
        if fix.get("insert") and "python" not in fix:
            yield f"fixes[{index}].insert", "needs a `python` snippet"
        for edit in ("replace", "remove"):
            if edit in fix and "argument" not in fields:
                yield f"fixes[{index}].{edit}", "needs an `[argument]` table"
        if "replace" in fix and fix.get("remove"):
            yield f"fixes[{index}].replace", "has no effect with `remove = true`"
        if fix.get("safety", "safe") not in ("safe", "review"):
            yield f"fixes[{index}].safety", 'must be "safe" or "review"'
        yield from _release_flaws(fix, "before", f"fixes[{index}]")
        if fix.get("edits"):
            yield from _edit_flaws(list(map(code_edit, fix["edits"])), f"fixes[{index}].edits")


def _edit_flaws(edits: Sequence[CodeEdit], tables: str) -> Flaws:
    from cntk_nbhelp.syntax import templates  # The parser is slow to import, and few entries need it.

    found = {name for edit in edits for name in templates.placeholders_in(edit.find)}
    for index, (find, put) in enumerate(edits):
        statements = templates.template_statements(find) if templates.is_python(find) else []
        if len(statements) != 1 or statements[0].body:
            yield f"{tables}[{index}].find", "must be one Python expression, or one statement that has no block"
        elif templates.placeholder(statements[0]):
            yield f"{tables}[{index}].find", "would fit any code; add the call or the statement around it"
        if not templates.is_python(put or ""):
            yield f"{tables}[{index}].put", "is not valid Python"
        for name in sorted(templates.placeholders_in(put or "") - found):
            yield f"{tables}[{index}].put", f"uses {{{name}}}, which no `find` of this fix has"
    if all(edit.put is None for edit in edits):
        yield f"{tables}[0].put", "is missing"


def _release_flaws(table: Dict[str, Any], name: str, table_name: str) -> Flaws:
    if name in table and not re.fullmatch(r"\d+(\.\d+)+(\.?(beta|rc)\d+)?", table[name]):
        yield f"{table_name}.{name}", "must be a release, such as 2.3.1, 2.0.beta11 or 2.0.rc1"


def _pattern_flaws(fields: Dict[str, Any]) -> Flaws:
    captured = set()
    for name in _PATTERN_FIELDS:
        for index, pattern in enumerate(map(Pattern, fields.get(name, ()))):
            captured.update(pattern.names)
            if pattern.flaw():
                yield f"{name}[{index}]", pattern.flaw()
    for index, line in enumerate(fields.get("evidence", ())):
        for name in set(placeholders(line)) - captured:
            yield f"evidence[{index}]", f"uses {{{name}}}, which no pattern captures"


def _line_of(field: str, text: str) -> int:
    """Return the line that sets a field such as `fixes[1].title`, or else the line of its table."""
    table, _, key = field.rpartition(".")
    start = 0
    path = ""
    for name, index in re.findall(r"(\w+)\[(\d+)\]", table):
        path += name
        headers = list(re.compile(rf"^[ \t]*\[\[{re.escape(path)}\]\]", re.M).finditer(text, start))
        start = headers[int(index)].start() if int(index) < len(headers) else start
        path += "."
    setting = re.compile(rf"^[ \t]*\[*{re.escape(key.partition('[')[0])}[ \t]*[=\]]", re.M).search(text, start)
    return text.count("\n", 0, setting.start() if setting else start) + 1
