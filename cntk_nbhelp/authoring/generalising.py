"""Turn the changes that an author made to their own cells into edits that fit other people's code too."""

import builtins
import difflib
import re
from typing import Any, Dict, Iterator, List, Mapping, NamedTuple, Sequence, Set

from cntk_nbhelp.catalog.entry import CodeEdit
from cntk_nbhelp.context.base import Context
from cntk_nbhelp.context.finding import FixDraft
from cntk_nbhelp.context.names import FirstNames
from cntk_nbhelp.engine.code_edits import changes_for, have_same_form
from cntk_nbhelp.engine.fixes import build_fix
from cntk_nbhelp.notebook.model import Notebook
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.matching import defined_as
from cntk_nbhelp.syntax.cells import Cell
from cntk_nbhelp.syntax.code import Code
from cntk_nbhelp.syntax.templates import compact, is_python, template_statements

from .lessons import Lesson

SECONDS = 20.0

_DISTINCTIVE_KINDS = ("call", "subscript")  # Less than one of these, or than a statement, would fit almost any code.


class _Difference(NamedTuple):
    old: Expr
    new: Sequence[Expr]  # This is one expression, or any number of statements.


def edits_for(lesson: Lesson, namespace: Mapping[str, Any]) -> List[CodeEdit]:
    """Return the most general edits that turn the mistaken cells into the mended ones, or none if no edits do."""
    with _context(lesson.mistaken, namespace) as before, _context(lesson.mended, namespace) as after:
        changes = list(_block_changes(_statements(before), _statements(after)))
        whole = [_Difference(old.statement, [each.statement for each in new]) for old, new in changes]
        for places, is_loose in ((changes, True), (changes, False), (whole, False)):
            for looks_up in (True, False):
                edits = _Templates(places, is_loose, before).edits(looks_up)
                if edits and _reproduces_mending(edits, lesson.failed_line, before, after):
                    return edits
    return []


def _context(sources: Sequence[str], namespace: Mapping[str, Any]) -> Context:
    notebook = Notebook()
    for number, source in enumerate(sources, 1):
        notebook.add(Cell(source, number, str(number)))
    return Context(notebook, namespace, FirstNames(), SECONDS)


def _statements(ctx: Context) -> List[Expr]:
    return [statement for run in ctx.history.runs for statement in ctx.root(run).body]


def _reproduces_mending(edits: Sequence[CodeEdit], failed_line: int, before: Context, after: Context) -> bool:
    """Return whether the edits, applied as a click would apply them, give the code that the author wrote."""
    if not all(is_python(edit.find) and is_python(edit.put or "") and not _is_compound(edit.find) for edit in edits):
        return False
    on_line = (part for part in before.root(before.history.runs[-1]).parts if part.line == failed_line)
    suspects = [part for part in on_line if part.is_call or part.is_name][:1]
    changes = changes_for(edits, [each.statement for each in suspects], before)
    fix = build_fix(FixDraft("", changes), before) if changes else None
    if fix is None:
        return False
    edited = {edit.cell_id: edit.new_source for edit in fix.edits}
    results = [Code(Cell(edited.get(run.cell_id, run.source))) for run in before.history.runs]
    return [_meaning(each) for root in results for each in root.body] == list(map(_meaning, _statements(after)))


def _is_compound(template: str) -> bool:
    return any(statement.body for statement in template_statements(template))


def _meaning(code: Code) -> Any:
    """Return what stays the same whatever the layout, and whether or not a new argument is passed by name."""
    if code.kind == "keyword":
        return _meaning(code.children[0])
    return code.kind, code.node.value, [_meaning(child) for child in code.children] or compact(code)


# What changed


def _block_changes(old: Sequence[Expr], new: Sequence[Expr]) -> Iterator[_Difference]:
    """Yield the differences between two blocks. Added statements are joined to a neighbour, which anchors them."""
    matcher = difflib.SequenceMatcher(None, list(map(compact, old)), list(map(compact, new)), autojunk=False)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        removed, added = old[start:end], new[new_start:new_end]
        if kind == "equal":
            continue
        if len(removed) == len(added):
            for pair in zip(removed, added):
                yield from _statement_changes(*pair)
        elif removed:
            yield _Difference(removed[0], added)
            yield from (_Difference(each, []) for each in removed[1:])
        elif start < len(old) and not old[start].body:
            yield _Difference(old[start], new[new_start : new_end + 1])
        elif start:
            yield _Difference(old[start - 1], new[new_start - 1 : new_end])


def _statement_changes(old: Expr, new: Expr) -> Iterator[_Difference]:
    if compact(old) == compact(new):
        return
    if old.kind == "suite" and new.kind == "suite":
        yield from _block_changes(old.body, new.body)
    elif any(old.find("suite")) and have_same_form(old, new):
        for pair in zip(old.children, new.children):
            yield from _statement_changes(*pair)
    else:
        yield _narrowest(old, new)


def _narrowest(old: Expr, new: Expr) -> _Difference:
    """Return the innermost call or subscript that holds all of the difference, or else the whole."""
    change = _Difference(old, [new])
    while have_same_form(old, new):
        differing = [pair for pair in zip(old.children, new.children) if compact(pair[0]) != compact(pair[1])]
        if len(differing) != 1:
            break
        old, new = differing[0]
        if old.kind in _DISTINCTIVE_KINDS:
            change = _Difference(old, [new])
    return change


# The templates


class _Templates:
    """This writes changes as `find` and `put` templates.

    The author's variables become placeholders. If `is_loose`, so does each argument that a change leaves alone.
    """

    def __init__(self, changes: Sequence[_Difference], is_loose: bool, before: Context) -> None:
        self._changes = changes
        self._before = before
        self._slots: Dict[str, str] = {}  # These are the placeholders, by the code that each stands for.
        self._unchanged_arguments: Set[str] = set()
        if not is_loose:
            return
        for old, new in changes:
            remaining = {compact(part) for each in new for part in each.parts}
            arguments = (argument for call in old.calls() for argument in (call.receiver, *call.arguments))
            self._unchanged_arguments.update(compact(each) for each in arguments if each and compact(each) in remaining)

    def edits(self, looks_up: bool) -> List[CodeEdit]:
        """Return an edit for each change.

        With `looks_up`, a variable that only the new code uses is found by the statement that sets it.
        """
        finds = [self._find(old) for old, _ in self._changes]
        self._unchanged_arguments.clear()
        added = (name for _, new in self._changes for each in new for name in each.names())
        lookups = []
        if looks_up:
            for name in added:
                binding = next(self._before.bindings(name.spelling), None)
                is_unknown = name.spelling not in self._slots and not self._fixed_name(name)
                if is_unknown and binding and binding.target.statement.is_assignment:
                    lookups.append(CodeEdit(self._find(binding.target.statement)))
        puts = ["\n".join(self._put(each).rstrip() for each in new) for _, new in self._changes]
        return [*map(CodeEdit, finds, puts), *lookups]

    def _find(self, code: Expr, is_whole: bool = True) -> str:
        """Return the `find` template for old code, and record its placeholders."""
        fixed = self._fixed_name(code)
        if fixed:
            return fixed
        if code.is_name or (not is_whole and compact(code) in self._unchanged_arguments):
            return self._slot(code)
        return code.text_with({child: self._find(child, False) for child in code.children})

    def _put(self, code: Expr) -> str:
        """Return the `put` template for new code, with the placeholders that `_find` recorded."""
        is_argument = code.holder is not None and code in code.holder.arguments
        known = self._slots.get(compact(code)) if is_argument or not code.is_literal else None
        return known or self._fixed_name(code) or code.text_with({child: self._put(child) for child in code.children})

    def _slot(self, code: Expr) -> str:
        """Return the placeholder for this code, making a new one if it has none."""
        keyword = code.parent.spelling if code.parent and code.parent.kind == "keyword" else ""
        name = code.spelling if code.is_name else keyword or "value"
        taken = set(self._slots.values())
        slots = (f"{{{name}}}", *(f"{{{name}_{number}}}" for number in range(2, len(taken) + 2)))
        return self._slots.setdefault(compact(code), next(slot for slot in slots if slot not in taken))

    def _fixed_name(self, code: Expr) -> str:
        """Return how a template names a library's thing, a builtin or the lesson's own function, or else nothing."""
        if not re.fullmatch(r"[\w.]+", code.text) or not (code.is_name or code.is_attribute):
            return ""
        first = code.names()[0]
        is_imported = first.star_import or (first.binding and first.binding.target.is_import)
        if is_imported and not any(self._before.bindings(first.spelling)) and not first.star_import:
            return code.text  # The change itself imports it.
        if is_imported and "." in code.target:
            return f"{{{code.target}}}"
        if code.is_name and first.binding is None and code.spelling in vars(builtins):
            return code.text
        is_defined = is_imported or (code.is_name and first.binding and first.binding.target.kind in ("def", "class"))
        if not is_defined:
            return ""
        return defined_as(code) or (code.text if code.is_name else "")
