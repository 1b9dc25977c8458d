"""Write a use of something that a library has removed in the way that its row of `api_others.toml` says."""

import re
from typing import Dict, List, Optional, Sequence

from cntk_nbhelp import edits
from cntk_nbhelp.catalog.api_others import Removal, other_libraries
from cntk_nbhelp.live.objects import is_array
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.changes import TextEdit, ref

_FIELD = re.compile(r"\{([\w.]+)\}")


def fitting(rows: Sequence[Removal], use: Expr) -> Optional[Removal]:
    """Return the first row that is for this use's arguments."""
    passed = ", ".join(each.text for each in use.call.children[1:]) if use.call else None
    return next((row for row in rows if re.fullmatch(row.given, "\0" if passed is None else passed)), None)


def successor_changes(row: Removal, use: Expr) -> List[TextEdit]:
    call = use.call
    if row.defines:
        return [edits.replace(use, row.name)] if use.text != row.name else []
    if row.new and "|" not in row.old and row.old[0].islower():
        is_builtin = "." not in row.new or row.new.startswith("str.")
        return [edits.replace(use, row.new if is_builtin else ref(row.new))]
    if row.new:
        return [edits.rename(use, row.new)]
    if call is None:
        return []
    if row.is_needless:
        return [edits.remove_statement(call)] if call.statement == call else []
    return call_changes(row, call)


def call_changes(row: Removal, call: Expr) -> List[TextEdit]:
    text = _filled_template(row.becomes, call)
    return [edits.replace(call, text)] if text else []


def definitions(names: Sequence[str], place: Expr) -> str:
    """Return the definitions of those stand-ins that the program does not have before this place."""
    texts = [other_libraries().definitions[name] for name in dict.fromkeys(names)]
    earlier = [root.cell.source for root in place.program.cells_with(*names) if root.cell.order < place.cell.order]
    earlier.append(place.cell.source[: place.node.start])
    return "\n".join(text for text in texts if not any(text in source for source in earlier)).rstrip()


def keyword_change(row: Removal, keyword: Expr) -> TextEdit:
    value = keyword.children[0].text
    return edits.replace(keyword, _FIELD.sub(lambda field: ref(field[1]) if "." in field[1] else value, row.becomes))


def _filled_template(template: str, call: Expr) -> str:
    """Return the template for a call, or nothing if it lacks an argument or would lose one."""
    fields = _FIELD.findall(template)
    passed = call.children[1:]
    values: Dict[str, str] = {"function": call.function.text, "_": ""}
    for place, each in enumerate(call.positional):
        is_operand = re.search(rf"\{{{place}\}}[.( ]|\*\{{{place}\}}", template)
        values[str(place)] = each.operand if is_operand else each.text
    values["owner"] = call.receiver.operand if call.receiver else ""
    used = {int(field) for field in fields if field.isdigit()}
    if passed and not {"value", "series"}.isdisjoint(fields):
        first = call.arguments[0]
        used.add(0)
        values.update(value=first.text, series=first.operand, back="")
        origin = first.origin
        if is_array(first.value) or origin.spelling == "values" or origin.target.startswith("numpy."):
            is_table = first.value.ndim > 1 if is_array(first.value) else "[[" in origin.text
            kind = "pandas.DataFrame" if is_table else "pandas.Series"
            values.update(series=f"{ref(kind)}({first.text})", back=".values")
    rest = [each.text for place, each in enumerate(passed) if place not in used]
    values.update(rest=", ".join(rest), more="".join(f", {text}" for text in rest))
    values.update((field, ref(field)) for field in fields if "." in field)
    if not values.keys() >= set(fields) or (rest and {"rest", "more", "_"}.isdisjoint(fields)):
        return ""
    return _FIELD.sub(lambda field: values[field.group(1)], template)
