"""Find the smallest edit that turns a string or a path, however it is built, into another."""

import os
import re
from typing import Callable, List, Optional

from cntk_nbhelp.context.base import Context
from cntk_nbhelp.edits import replace, wrap
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.loops import items_taken_by
from cntk_nbhelp.semantic.texts import PATH_CLASSES, StringPart, parts_of
from cntk_nbhelp.semantic.texts import as_text as as_text
from cntk_nbhelp.semantic.uses import differs_by_caller
from cntk_nbhelp.syntax.changes import TextEdit, ref

_NEEDS_ESCAPING = re.compile(r"[\\'\"{}%\x00-\x1f]")
_BARE_FIELD = re.compile(r"%[ds]|\{(\w*)(?::d)?\}")


def text_of(code: Optional[Expr], ctx: Context) -> Optional[str]:
    """Return the value of an expression as text, if it is a str or a pathlib path."""
    return as_text(ctx.value(code))


def is_path_object(code: Expr, ctx: Context) -> bool:
    """Return whether an expression comes to a pathlib path, and not to a str."""
    return type(code.value) is not str and text_of(code, ctx) is not None


def rewrite(code: Expr, wanted: str, ctx: Context, keep: Callable[[Expr], bool] = lambda use: False) -> TextEdit:
    """Return the edit that makes an expression come to `wanted`, by changing the faulty literal where it is written.

    `keep` is asked about each name on the way there, and says whether its definition has to stay as it is.
    """
    trail = code.trail
    trail += _current_item(trail[-1], ctx)
    kept = next((step for step in trail[:-1] if not step.is_call and keep(step)), None)
    current = None if is_path_object(code, ctx) else text_of(code, ctx)
    if current and current.startswith("~") and "\0" not in current and wanted == os.path.expanduser(current):
        return wrap(kept or trail[-1], f"{ref('os.path')}.expanduser")
    if not kept and trail[-1].name in ("abspath", "realpath") and trail[-1].positional and os.path.isabs(wanted):
        return rewrite(trail[-1].positional[0], os.path.relpath(wanted), ctx, keep)
    parts = [] if kept else parts_of(trail[-1])
    # The file's own name comes last, and is likelier to be at fault than its folder.
    # A folder that is left out, though, is left out for the other files too.
    order = list(reversed(range(len(parts))))
    lacks_folder = len(parts) > 2 and parts[-2].code is None and wanted.endswith(os.sep + parts[-1].text)
    # What each caller of a function passes is likelier to be at fault than what the function adds for all.
    passed_first = sorted(order, key=lambda index: not _is_callers_own(parts[index]))
    for index in order[1:] + order[:1] if lacks_folder else passed_first:
        before, after = ("".join(part.text for part in side) for side in (parts[:index], parts[index + 1 :]))
        is_in_working_folder = not before and after == os.sep + wanted
        whole = os.curdir + after if is_in_working_folder else wanted
        if len(before + after) < len(whole) and whole.startswith(before) and whole.endswith(after):
            change = _rewrite_part(parts[index], whole[len(before) : len(whole) - len(after)], ctx, keep)
            if change:
                return change
    place = kept or trail[-1]
    adapted = _adapted(place, current, wanted) if current else ""
    if adapted:
        return replace(place, adapted)
    text = quoted(wanted, place)
    is_path = place.is_call_of(*PATH_CLASSES)
    return replace(place, f"{place.function.text}({text})" if is_path else text)


def _is_callers_own(part: StringPart) -> bool:
    return part.code is not None and differs_by_caller(part.code)


def pad_number(built: Expr, width: int) -> Optional[TextEdit]:
    """Return the edit that gives leading zeros to the field of a template, if it has only one."""
    fields = [(literal, field) for literal in built.find("literal") for field in _BARE_FIELD.finditer(literal.text)]
    if len(fields) != 1:
        return None
    literal, field = fields[0]
    text = f"%0{width}d" if field[1] is None else f"{{{field[1]}:0{width}d}}"
    return TextEdit(literal.cell, literal.node.start + field.start(), literal.node.start + field.end(), text)


def _current_item(name: Expr, ctx: Context) -> List[Expr]:
    """Return the trail of the written item that a loop variable holds now."""
    now = as_text(ctx.value(name))
    trails = (item.trail for item in items_taken_by(name))
    return next((trail for trail in trails if now and text_of(trail[0], ctx) == now), [])


def _adapted(code: Expr, now: str, wanted: str) -> str:
    """Return a computed path with a folder or an ending added or taken off, so that it still follows its source."""
    if code.is_literal and not code.children:
        return ""
    join, added = f"{ref('os.path')}.join", wanted[len(now) :] if wanted.startswith(now) else ""
    if wanted == now.strip():
        return f"{code.operand}.strip()"
    if wanted == os.path.splitext(now)[0]:
        return f"{ref('os.path')}.splitext({code.text})[0]"
    if wanted.endswith(os.sep + now):
        return f"{join}({quoted(wanted[: -len(os.sep + now)] or os.sep)}, {code.text})"
    if added.startswith("."):
        is_operand = code.parent is not None and code.parent.kind in ("binary", "attribute", "subscript")
        return ("({} + {})" if is_operand else "{} + {}").format(code.operand, quoted(added))
    return ""


def quoted(text: str, like: Optional[Expr] = None) -> str:
    """Return a literal for the text, in double quotes if the literal `like` has them."""
    prefers_double = like is not None and like.text.endswith('"') and repr(text)[1:-1] == text and '"' not in text
    return f'"{text}"' if prefers_double else repr(text)


def _rewrite_part(part: StringPart, wanted: str, ctx: Context, keep: Callable[[Expr], bool]) -> Optional[TextEdit]:
    if part.code is None:
        return None
    if part.is_template:
        if part.code.text.count(part.text) != 1 or _NEEDS_ESCAPING.search(wanted):
            return None
        return replace(part.code, part.code.text.replace(part.text, wanted))
    value = ctx.value(part.code)
    if type(value) in (int, float):
        is_number = re.fullmatch(r"[1-9][0-9]*|0", wanted) and part.text == str(value)
        origin = part.code.origin
        return replace(origin, wanted) if is_number and origin.is_literal and not keep(part.code) else None
    change = rewrite(part.code, wanted, ctx, keep)
    # A quoted string cannot take the place of a name inside an f-string, nor of the path that `/` is applied to.
    whole = part.code.parent
    is_delicate = whole is not None and (whole.is_literal or (whole.node.value == "/" and type(value) is not str))
    is_in_place = (change.cell, change.start) == (part.code.cell, part.code.node.start) and not part.code.is_call
    return None if is_delicate and is_in_place else change
