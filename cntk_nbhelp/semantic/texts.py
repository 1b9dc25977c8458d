"""Find the parts from which code builds a string or a path: `+`, `%`, `format`, f-strings, `join` and pathlib."""

import os
import pathlib
import re
from typing import Any, List, NamedTuple, Optional

from cntk_nbhelp.live.objects import is_a, package_of
from cntk_nbhelp.live.values import UNKNOWN

from .expr import Expr

PATH_CLASSES = ("pathlib.Path", "pathlib.PurePath", "pathlib.PosixPath", "pathlib.WindowsPath")

_JOINS = ("os.path.join", "posixpath.join", "ntpath.join", "os.fspath", "builtins.str", *PATH_CLASSES)
_STRING = re.compile(r"(?s)([A-Za-z]{0,2})(\'{3}|\"{3}|'|\")(.*)\2")
_PERCENT_FIELD = re.compile(r"%[-+0 #]*\d{0,3}(?:\.\d{1,2})?[sdif]")
_BRACE_FIELD = re.compile(r"\{([^{}:!]*)(?::([<>^]?0?\d{0,3}(?:\.\d{1,2})?[sdf]?))?\}")


class StringPart(NamedTuple):
    """A stretch of a built string: the value of an expression, fixed text in a template, or a path separator."""

    text: str
    code: Optional[Expr] = None  # A separator has none.
    is_template: bool = False  # If so, the text is only a stretch of the literal `code`.


def as_text(value: Any) -> Optional[str]:
    """Return the text of a str or a pathlib path."""
    is_path = is_a(value, pathlib.PurePath) and package_of(type(value)) == "pathlib"
    return str(value) if type(value) is str or is_path else None


def built_text(code: Expr) -> Any:
    """Return the str or pathlib path that an expression builds, or UNKNOWN."""
    parts = parts_of(code)
    if not parts:
        return UNKNOWN
    text = "".join(part.text for part in parts)
    if code.operator == "/" and all(type(operand.value) is str for operand in code.operands):
        return UNKNOWN
    return pathlib.PurePath(text) if code.operator == "/" or code.is_call_of(*PATH_CLASSES) else text


def parts_of(code: Expr) -> List[StringPart]:
    """Return the parts in order, or none unless the expression builds a text from parts that are all known."""
    try:
        if code.operator == "%" or code.is_literal or (code.is_call and code.spelling == "format"):
            return _filled(code)
    except (LookupError, TypeError, ValueError):
        return []  # The template does not fit its values.
    if code.operator not in ("+", "/") and not code.is_call_of(*_JOINS):
        return []
    parts: List[StringPart] = []
    for operand in code.operands or code.children[1:]:
        value = _plain(operand)
        if value is UNKNOWN or (type(value) is not str and not code.is_call_of("builtins.str")):
            return []
        if code.operator != "+" and parts:
            if os.path.isabs(value):
                parts.clear()
            elif parts[-1].text and not parts[-1].text.endswith(("/", os.sep)):
                parts.append(StringPart(os.sep))
        parts.append(StringPart(str(value), operand))
    return parts


def _plain(code: Expr) -> Any:
    """Return the text or number that it holds, or UNKNOWN."""
    value = code.value
    if type(value) in (int, float, str):
        return value
    return as_text(value) or UNKNOWN


def _filled(code: Expr) -> List[StringPart]:
    """Return the parts of `'...' % values`, `'...'.format(values)` or an f-string."""
    is_percent = code.kind == "binary"
    template = code if code.is_literal else (code.receiver or code.children[0]).origin
    written = _STRING.fullmatch(template.text) if template.is_literal else None
    if written is None or "\\" in written.group(3) or (code is template and not code.children):
        return []
    body, values = written.group(3), code.children if code is template else code.children[1:]
    values = values[0].children if is_percent and values[0].is_tuple else values
    parts, copied = [], 0
    for index, field in enumerate((_PERCENT_FIELD if is_percent else _BRACE_FIELD).finditer(body)):
        key = "" if is_percent or code is template else field.group(1)
        item = code.argument(int(key) if key.isdigit() else None, key) if key else values[index]
        value = _plain(item) if item else UNKNOWN
        if value is UNKNOWN:
            return []
        text = field.group() % value if is_percent else format(value, field.group(2) or "")
        parts += [StringPart(body[copied : field.start()], template, True), StringPart(text, item)]
        copied = field.end()
    parts.append(StringPart(body[copied:], template, True))
    has_other_fields = any(part.is_template and ("%" if is_percent else "{") in part.text for part in parts)
    return [] if has_other_fields else [part for part in parts if part.text]
