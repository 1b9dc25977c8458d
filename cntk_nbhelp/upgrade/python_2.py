"""Read code that was written for Python 2, and keep the meaning of what Python 3 runs without complaint."""

import functools
import re
from typing import Dict, Iterator, Match

from cntk_nbhelp.catalog.api_others import PYTHON_3, other_libraries
from cntk_nbhelp.edits import append_to_body, replace, set_operator
from cntk_nbhelp.semantic.bindings import bindings_in
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.editing import parses

from . import lazy
from .meaning import Meaning
from .number_kinds import FLOAT, WHOLE, NumberKinds
from .reaching import readers
from .usage import Usage

_DIVISION_STORY = "In Python 2, `/` between whole numbers rounded down, as `//` does now."
_UNCLEAR = "If both are whole numbers here, write `//`; if the fraction is meant, make one a `float`."
_NONE_STORY = "In Python 2, `None` was less than every number."
_TESTS = ("is", "is not", "==", "!=", "not", "and", "or")
_LIST_STORY = "In Python 2, `{}` returned a list."

_SKIPPED = r"""(?P<skipped>#.*|"{3}[\s\S]*?"{3}|'{3}[\s\S]*?'{3}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
# Each is a form that only Python 2 reads, with the replacements that make it Python 3 of the same length.
_STAND_INS = (
    (r"(?<![\w.])print(?=[ \t]*>>)", {"print": "_    "}),
    (r"(?<![\w.])(?:print|exec)(?=[ \t]*['\"`]|[ \t]+[\w\[{+-])", {"print": "_   ,", "exec": "_  ,"}),
    (r"\bexcept\b(?:[\w. ]+|[ ]*\([\w., ]+\) *), *\w+ *:", {r",(?= *\w+ *:)": "|"}),
    (r"\braise +[\w.]+ *,", {",": ";"}),
    (r"\blambda\b[\w, ]*\([\w, ()]+:", {"[()]": " "}),
    (r"\bdef \w+ *\((?:[\w ]+,)* *\([\w, ()]+\):", {r"(?<=[(, ])\((?=[\w, ]+\)[^:])|\)(?!:)": " "}),
    (r"<>|`[^`\n]+`|\b[uU](?=[rR]['\"])", {"<>": "!=", "^`": "(", "`$": ")", "^[uU]$": " "}),
    (r"(?<![\w.])(?<![eE][-+])(?:\d+[lL]|0\d+)(?![\w.])", {"[lL]": " ", r"^0(?=\d)": "1"}),
)
# In Python 3 these may be a forgotten import or function.
_NO_SIGN = ("reduce", "reload", "file", "cmp")
_METHODS = {"next": "__next__", "__nonzero__": "__bool__", "__div__": "__truediv__"}


def readable(source: str) -> str:
    """Return the source with Python 2's syntax replaced by stand-ins, so that every other part keeps its place."""
    if parses(source):
        return source
    for form, replacements in _STAND_INS:
        source = re.sub(f"{form}|{_SKIPPED}", functools.partial(_stand_in, replacements), source)
    return source


def without_tabs(source: str) -> str:
    """Return the source indented as Python 2 read it, if its tabs are what keeps Python 3 from reading it."""
    if "\t" not in source or parses(readable(source)):
        return source
    spaced = re.sub(r"(?m)^[ \t]+", lambda indent: indent.group().expandtabs(8), source)
    return spaced if parses(readable(spaced)) else source


def _stand_in(replacements: Dict[str, str], found: Match[str]) -> str:
    text = found.group()
    if found.group("skipped"):
        return text
    for old, new in replacements.items():
        text = re.sub(old, new, text)
    return text


def has_signs(usage: Usage) -> bool:
    """Return whether the program does what only Python 2 could, other than as a fallback."""
    table = other_libraries()
    modules = {row.old for row in table.modules if row.gone_in == PYTHON_3}
    signs = [item.code for item in usage.items.values() if item.imported.module in modules]
    for row in table.names:
        if row.gone_in == PYTHON_3 and row.name not in (*_NO_SIGN, *usage.own_names):
            calls = usage.find("call", row.name)
            signs += [call for call in calls if row.old in (call.function.text, f"builtins.{call.function.text}")]
    for row in table.members:
        if row.gone_in == PYTHON_3 and not row.is_common and row.name not in usage.own_names:
            calls = (call for call in usage.find("call", row.name) if call.is_method_call(row.name))
            signs += [call for call in calls if row.name != "iteritems" or (call.receiver and call.receiver.is_a(dict))]
    signs += [name for name in usage.find("name", "print") if name.holder and name.holder.operator == ">>"]
    signs += [call for call in lazy.calls(usage) if lazy.is_indexed(call, usage)]
    return not all(map(_is_fallback, signs))


def meanings(usage: Usage, is_python_2: bool) -> Iterator[Meaning]:
    """Yield the changes. Those that are right in any Python need no sign of Python 2."""
    if is_python_2:
        yield from _divisions(usage)
        yield from _least_values(usage)
    calls = [call for call in lazy.calls(usage) if is_python_2 or lazy.is_used_up(call, usage)]
    yield from (Meaning(call, _LIST_STORY.format(call.spelling), lazy.as_list(call)) for call in calls)
    for definition in usage.find("class"):
        members = {each.key for each in bindings_in(definition)}
        for old, new in _METHODS.items():
            if old in members and new not in members and (old != "next" or "__iter__" in members):
                story = f"Python 3 calls `{new}` where Python 2 called `{old}`."
                yield Meaning(definition, story, [append_to_body(definition, f"{new} = {old}")])


def _divisions(usage: Usage) -> Iterator[Meaning]:
    if any(item.imported[:2] == ("__future__", "division") for item in usage.items.values()):
        return
    numbers = NumberKinds(usage)
    for code in (*usage.find("binary"), *usage.find("assign")):
        if code.operator in ("/", "/="):
            kinds = {numbers.kind_of(operand) for operand in code.operands}
            # A quotient that is always 0 was hardly meant.
            if kinds == {WHOLE} and code.operands[0].text != "1":
                yield Meaning(code, _DIVISION_STORY, [set_operator(code, f"/{code.operator}")])
            elif FLOAT not in kinds:
                yield Meaning(code, f"{_DIVISION_STORY} {_UNCLEAR}")


def _least_values(usage: Usage) -> Iterator[Meaning]:
    """Yield each `best = None` that is compared with a number, and never tested for being None."""
    for binding in (each for same in usage.bindings.values() for each in same if each.value and not each.unpacked):
        if binding.value and binding.value.text == "None" and binding.target.is_name:
            holders = [(read, read.holder) for read in readers(binding.target, usage)]
            is_tested = any(each and (each.test == read or each.operator in _TESTS) for read, each in holders)
            if not is_tested and any(each and each.operator in ("<", ">", "<=", ">=") for _, each in holders):
                yield Meaning(binding.value, _NONE_STORY, [replace(binding.value, "float('-inf')")])


def _is_fallback(code: Expr) -> bool:
    return code.enclosing("try_stmt") is not None or any(test.names("sys", "six") for test in code.tests)
