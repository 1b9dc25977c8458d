"""Find the row of `api_others.toml` that an error is about, and the edits that its successor needs."""

import re
import sys
from types import ModuleType
from typing import Dict, Iterator, List, NamedTuple, Optional, Sequence

from cntk_nbhelp import edits
from cntk_nbhelp.catalog.api_others import PYTHON_3, Removal, other_libraries
from cntk_nbhelp.context.error import ErrorContext
from cntk_nbhelp.live.objects import attributes, is_a
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.changes import TextEdit
from cntk_nbhelp.upgrade.statements import Imported, Item, items_of, rewritten

from .pandas_indexing import indexer_changes
from .strings import quoted
from .successors import call_changes, definitions, fitting, keyword_change, successor_changes
from .surroundings import without_overlaps
from .upgrading import namesakes

_CLASS_IN_MESSAGE = re.compile(r"'([\w.]+)'(?: object)? has no attribute")
_TAKING_TYPES = ("isinstance", "astype", "map")


class Removed(NamedTuple):
    kind: str  # This is `name`, `keyword`, `value` or `behaviour`.
    row: Removal
    written: str
    code: Expr
    changes: Sequence[TextEdit] = ()


def removed(ctx: ErrorContext, failed: Expr) -> Optional[Removed]:
    """Return what the failing code uses that a library has removed."""
    if isinstance(ctx.exception, ImportError):
        may_be_removed = ctx.is_raised_in_users_code or ctx.message.startswith("No")
        return _removed_import(failed.statement) if may_be_removed else None
    if type(ctx.exception) is NameError:
        return _removed_global(ctx, failed) if failed.is_name else None
    if isinstance(ctx.exception, AttributeError):
        lost = [part for part in failed.find("attribute") if ctx.message.endswith(f"attribute '{part.spelling}'")]
        if lost:
            return _removed_from_module(ctx, lost[0]) or _removed_member(ctx, lost[0])
    return _removed_keyword(ctx, failed) or _removed_value(ctx, failed) or _changed_behaviour(ctx, failed)


def _rows_named(path: str) -> List[Removal]:
    path = re.sub(r"^(matplotlib\.)?pylab\.", "matplotlib.pyplot.", path)
    return [row for row in other_libraries().names if row.old == path]


def _removed_import(statement: Expr) -> Optional[Removed]:
    moved: Dict[Item, Optional[Imported]] = {}
    rows: List[Removal] = []
    lines: List[str] = []
    if statement.kind != "import":
        return None
    for item in items_of(statement):
        module, name, alias = item.imported
        row = next((row for row in other_libraries().modules if row.old in (module, f"{module}.{name}")), None)
        if row is None and name not in attributes(sys.modules.get(module)):
            row = next(iter(_rows_named(f"{module}.{name}")), None)
        if row is None:
            continue
        rows.append(row)
        if row.defines:
            moved[item] = None
            lines += [f"{alias} = {name}"] if alias else []
        elif row.new and row.old == module:
            moved[item] = Imported(row.new, name, alias if name or "." in module else item.imported.local)
        elif row.new:
            owner, _, new = row.new.rpartition(".")
            moved[item] = Imported(owner or "builtins", new, item.imported.local)
    if not rows:
        return None
    defined = definitions([name for row in rows for name in row.defines], statement)
    changes = [rewritten(statement, moved, [*defined.splitlines(), *lines])] if moved else []
    return Removed("name", rows[0], rows[0].old, statement, changes)


def _removed_global(ctx: ErrorContext, name: Expr) -> Optional[Removed]:
    modules = ["builtins", *(star.node.path for star in ctx.resolver.stars_at(name))]
    rows = [row for module in modules for row in _rows_named(f"{module}.{name.text}")]
    # `long` and `file` are also names for a variable that was never set.
    around = name.enclosing("call")
    is_used_as_function = name.call is not None or (around is not None and around.spelling in _TAKING_TYPES)
    is_type = name.text[0].isupper() or (name.holder is not None and bool(name.holder.calls("builtins.type")))
    if not rows or not (is_used_as_function or is_type) or next(ctx.bindings(name.text), None):
        return None
    uses = [use for use in namesakes(ctx, name) if use.binding is None and not use.is_assigned]
    return _with_successor(rows, name, name.text, uses)


def _removed_from_module(ctx: ErrorContext, lost: Expr) -> Optional[Removed]:
    module = lost.children[0].value
    if not is_a(module, ModuleType):
        return None
    path, code = f"{attributes(module).get('__name__')}.{lost.spelling}", lost
    while not _rows_named(path) and code.parent and code.parent.is_attribute:  # `scipy.misc` may not be imported.
        code = code.parent
        path += f".{code.spelling}"
    uses = [use for use in namesakes(ctx, code) if use.text == code.text]
    return _with_successor(_rows_named(path), code, path, uses)


def _removed_member(ctx: ErrorContext, lost: Expr) -> Optional[Removed]:
    found = _CLASS_IN_MESSAGE.search(ctx.message)
    owner = found.group(1) if found else ""
    rows = [row for row in other_libraries().members if row.name == lost.spelling and row.is_of(owner)]
    if not rows:
        return None
    is_shared = rows[0].is_common or any(any(root.find("def", lost.spelling)) for root in ctx.cells_with(lost.spelling))
    uses = [use for use in namesakes(ctx, lost) if not is_shared or use.text == lost.text]
    if lost.spelling == "ix":
        own = indexer_changes(lost)
        changes = without_overlaps([own, *(indexer_changes(use) for use in uses if use != lost)]) if own else []
        return Removed("name", rows[0], f"{owner}.ix", lost, changes)
    return _with_successor(rows, lost, f"{owner}.{lost.spelling}", uses)


def _with_successor(rows: Sequence[Removal], code: Expr, written: str, uses: Sequence[Expr]) -> Optional[Removed]:
    row = fitting(rows, code)
    if row is None:
        return None
    own = successor_changes(row, code)
    others = ((fitting(rows, use), use) for use in uses if use != code)
    changes = []
    if own or row.defines:
        changes = without_overlaps([own, *(successor_changes(each, use) for each, use in others if each)])
    first = min([code, *uses], key=lambda use: use.position)
    defined = definitions(row.defines, first)
    if defined:
        changes.insert(0, edits.insert_before(first.top_statement, defined + "\n"))
    return Removed("name", row, written, code, changes)


def _removed_keyword(ctx: ErrorContext, call: Expr) -> Optional[Removed]:
    if not call.is_call or call.definition:
        return None
    for row in other_libraries().keywords:
        keyword = call.keyword(row.name)
        is_named = row.name in ctx.message or f"'{row.new}'" in ctx.message
        if keyword and is_named and row.is_of(call.spelling) and _is_loaded(row):
            calls = [each for each in dict.fromkeys([call, *ctx.calls_spelled(call.spelling)]) if not each.definition]
            same = (each for each in calls if each.function.text == call.function.text or each.target == call.target)
            changes = [change for each in same for change in _keyword_changes(row, each)]
            return Removed("keyword", row, row.name, keyword, changes)
    return None


def _keyword_changes(row: Removal, call: Expr) -> Iterator[TextEdit]:
    keyword = call.keyword(row.name)
    if keyword is None:
        return
    value = keyword.children[0]
    if row.new:
        yield edits.rename(keyword, row.new)
    elif row.becomes:
        yield keyword_change(row, keyword)
    elif row.function:
        yield edits.rename(call, row.function)
    elif row.is_needless and value.value is True:
        yield edits.remove_item(keyword)
    elif row.name == "how" and type(value.value) is str and value.value.isidentifier():
        yield from (edits.remove_item(keyword), edits.suffix(call, f".{value.value}()"))


def _removed_value(ctx: ErrorContext, failed: Expr) -> Optional[Removed]:
    modules = {frame.module.partition(".")[0] for frame in ctx.frames}
    for row in other_libraries().values:
        if row.gone_in in modules and row.old in ctx.message:
            literals = (step for step in failed.upstream if step.is_literal and step.value == row.old)
            literal = next(literals, None)
            if literal:
                changes = [edits.replace(literal, quoted(row.new, literal))] if row.new else []
                return Removed("value", row, row.old, literal, changes)
    return None


def _changed_behaviour(ctx: ErrorContext, failed: Expr) -> Optional[Removed]:
    for row in other_libraries().behaviours:
        if re.search(row.given, str(ctx.exception) if type(ctx.exception) is UnicodeDecodeError else ctx.message):
            calls = (step for step in (*failed.calls(), *failed.upstream) if step.is_call and not step.definition)
            call = next((each for each in calls if each.spelling in row.old.split("|")), None)
            if call and (row.new or _is_loaded(row)):
                changes = [edits.append_item(call, row.new)] if row.new else call_changes(row, call)
                return Removed("behaviour", row, call.spelling, call, changes)
    return None


def _is_loaded(row: Removal) -> bool:
    return row.gone_in == PYTHON_3 or row.gone_in in sys.modules
