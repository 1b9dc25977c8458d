"""Carries out a fix's `[[fixes.edits]]`, each of which has code to `find` and code to `put` in its place.

Only what differs between the two templates is written, so the user's own spelling, keywords and comments stay.
"""

import builtins
from typing import Dict, Iterator, List, Mapping, Optional, Sequence, Set

from cntk_nbhelp import edits
from cntk_nbhelp.catalog.entry import CodeEdit
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.matching import CodeMatch, by_parameter, match
from cntk_nbhelp.semantic.program import Program
from cntk_nbhelp.syntax.cells import Cell
from cntk_nbhelp.syntax.changes import TextEdit, ref
from cntk_nbhelp.syntax.code import Code
from cntk_nbhelp.syntax.templates import compact, library_name, placeholder, template_statements

_OPERATIONS = ("binary", "unary", "conditional", "star")
_WITHOUT_PARTS = ("name", "literal", "empty", "import")


class _DoesNotApply(Exception):
    """Raised if the code is not found, or if the edit would drop an argument or use an undefined name."""


def changes_for(code_edits: Sequence[CodeEdit], suspects: Sequence[Expr], program: Program) -> List[TextEdit]:
    """Return the changes of all the edits, or none. `suspects` is the code that failed, outermost first."""
    try:
        bound: Mapping[str, Expr] = {}
        found = []
        for edit in sorted(code_edits, key=lambda edit: edit.put is None):
            fit = _only_other(edit, bound, program) if edit.put is None else _nearest(edit, bound, suspects, program)
            found.append((edit, fit))
            bound = fit.bound
        own_names = {name for edit in code_edits for name in _names_set(edit.put or "")}
        rewrites = (_Rewrite(edit, fit, bound, own_names) for edit, fit in found if edit.put is not None)
        return [change for rewrite in rewrites for change in rewrite.changes()]
    except _DoesNotApply:
        return []


def _nearest(edit: CodeEdit, bound: Mapping[str, Expr], suspects: Sequence[Expr], program: Program) -> CodeMatch:
    """Return the match that is nearest to the error, or else the only one in the notebook."""
    template = template_statements(edit.find)[0]

    def matches(places: Iterator[Expr]) -> Iterator[CodeMatch]:
        found = (match(template, place, bound) for place in places)
        return (each for each in found if each and not _is_mended(each.place, template, edit.put or ""))

    return next(matches(_around(suspects)), None) or _only(list(matches(_everywhere(template, program))))


def _only_other(edit: CodeEdit, bound: Mapping[str, Expr], program: Program) -> CodeMatch:
    """Return the match for an edit with no `put`, which looks up a name that no other placeholder stands for."""
    template, taken = template_statements(edit.find)[0], set(map(compact, bound.values()))
    found = filter(None, (match(template, place, bound) for place in _everywhere(template, program)))
    return _only([each for each in found if taken.isdisjoint(map(compact, _newly_bound(each, bound)))])


def _newly_bound(found: CodeMatch, bound: Mapping[str, Expr]) -> List[Expr]:
    return [code for name, code in found.bound.items() if name not in bound]


def _only(found: Sequence[CodeMatch]) -> CodeMatch:
    """Return the single match, or raise `_DoesNotApply`."""
    if len(found) != 1:
        raise _DoesNotApply
    return found[0]


def _around(suspects: Sequence[Expr]) -> Iterator[Expr]:
    """Yield the code in the statements that failed, and then the code that their values came from."""
    for suspect in suspects:
        yield from suspect.parts
        yield from _holders(suspect)
    for suspect in suspects:
        for step in suspect.upstream:
            yield step
            yield from _holders(step)


def _holders(code: Expr) -> Iterator[Expr]:
    """Yield the expressions that enclose the code, innermost first, up to its statement."""
    statement = code.statement
    while code != statement and code.parent:
        code = code.parent
        yield code


def _everywhere(template: Code, program: Program) -> Iterator[Expr]:
    """Yield the code that has run and could fit. What has not run cannot have caused the error."""
    roots = (root for root in program.cells_with() if root.cell.place is None)
    if template.is_name or template.is_attribute or library_name(template):
        return (code for root in roots for kind in ("name", "attribute") for code in root.find(kind))
    return (code for root in roots for code in root.find(template.kind))


def _is_mended(place: Expr, template: Code, put: str) -> bool:
    """Return whether the place already has all that the edit would add to it."""
    results = template_statements(put)
    if len(results) != 1 or len(list(results[0].parts)) <= len(list(template.parts)):
        return False
    return any(match(results[0], code, {}) for code in (place, *_holders(place)))


def _names_set(template: str) -> Set[str]:
    """Return the names that a piece of code assigns, imports or defines."""
    root = Code(Cell(template))
    defined = (part for kind in ("alias", "param", "def", "class") for part in root.find(kind))
    return {part.spelling.lstrip("*") for part in (*defined, *(name for name in root.names() if name.is_assigned))}


class _Rewrite:
    """The changes that one edit makes at the place where it was found."""

    def __init__(self, edit: CodeEdit, found: CodeMatch, bound: Mapping[str, Expr], own_names: Set[str]) -> None:
        self._find, self._put = found.template, template_statements(edit.put or "")
        self._found, self._bound, self._own_names = found, bound, own_names
        self._place = found.place
        self._as_written = {compact(part): code for part, code in found.parts.items() if not part.is_literal}

    def changes(self) -> List[TextEdit]:
        results, place = self._put, self._place
        is_statement = place == place.statement
        if len(results) == 1 and (results[0].kind == self._find.kind or not is_statement):
            return self._differences(self._find, results[0])
        lines = [self._text(result).rstrip() for result in results]
        if len(results) > 1 and compact(results[-1]) == compact(self._find):
            return [edits.insert_before(place, "\n".join(lines[:-1]))]
        if len(results) > 1 and compact(results[0]) == compact(self._find):
            return [edits.insert_after(place, "\n".join(lines[1:]))]
        change = edits.replace_statement(place, "\n".join(lines)) if results else edits.remove_statement(place)
        if change is None or not is_statement or (results and self._loses_extras(place, change.text)):
            raise _DoesNotApply
        return [change]

    def _differences(self, old: Code, new: Code) -> List[TextEdit]:
        if compact(old) == compact(new):
            return []
        place = self._found.parts[old]
        if old.is_call and new.is_call and compact(old.function) == compact(new.function):
            changes = self._argument_differences(old, new, place)
            if changes is not None:
                return changes
        elif have_same_form(old, new) and not old.is_call:
            return [change for pair in zip(old.children, new.children) for change in self._differences(*pair)]
        text = self._text(new)
        if self._loses_extras(place, text) or (new.kind == "assign" and place != place.statement):
            raise _DoesNotApply
        return [edits.replace(place, _parenthesized_for(text, self._bound.get(placeholder(new)) or new, place))]

    def _argument_differences(self, old: Code, new: Code, call: Expr) -> Optional[List[TextEdit]]:
        """Return the changes to the call's arguments, or None if the call has to be written anew."""
        before, after, passed = (by_parameter(each, call) for each in (old, new, call))
        added = [name for name in after if name not in before]
        removed = [passed[name] for name in before if name not in after]
        if any(name in passed for name in added):
            raise _DoesNotApply
        are_named = all(type(name) is str for name in added) and set(removed) <= set(call.keywords.values())
        if not are_named or (removed and len(added + removed) > 1):
            return None
        changes = [each for name in before if name in after for each in self._differences(before[name], after[name])]
        if added:
            changes.append(edits.append_item(call, ", ".join(f"{name}={self._text(after[name])}" for name in added)))
        return [*changes, *map(edits.remove_item, removed)]

    def _loses_extras(self, place: Expr, text: str) -> bool:
        """Return whether the new text drops an argument that the user passed and the template does not mention."""
        extras = (extra.parent for extra in self._found.extras if place.contains(extra))
        return any(extra and extra.text not in text for extra in extras)

    def _text(self, part: Code) -> str:
        """Return a part of `put` in the user's own words."""
        code = self._stands_for(part)
        if code:
            return code.text
        if library_name(part) and part.text.partition(".")[0] not in self._own_names:
            return ref(library_name(part))
        if part.is_name and not self._is_defined(part.spelling):
            raise _DoesNotApply
        texts: Dict[Code, str] = {}
        for child in part.children:
            code = self._stands_for(child)
            texts[child] = _parenthesized_for(code.text, code, child) if code else self._text(child)
        return part.text_with(texts)

    def _stands_for(self, part: Code) -> Optional[Expr]:
        """Return the user's code that a part of `put` stands for, or None if that part is new."""
        return self._bound.get(placeholder(part)) or self._as_written.get(compact(part))

    def _is_defined(self, name: str) -> bool:
        place = self._place
        scopes = (self._own_names, vars(builtins), place.program.globals_of(place.cell))
        return any(name in scope for scope in scopes) or name in _names_set(place.scope.text)


def have_same_form(old: Code, new: Code) -> bool:
    """Return whether two pieces of code differ only within their parts."""
    if old.kind in _WITHOUT_PARTS or any(placeholder(each) or library_name(each) for each in (old, new)):
        return False
    gaps = [[child.kind == "empty" for child in each.children] for each in (old, new)]
    return (old.kind, old.node.value) == (new.kind, new.node.value) and gaps[0] == gaps[1]


def _parenthesized_for(text: str, form: Code, place: Code) -> str:
    """Return the text of `form`, in parentheses if it would otherwise fall apart in this place."""
    parent, source = place.parent, place.cell.source
    if parent is None or form.operand == form.text or form.kind in ("slice", "star", "keyword", "pair"):
        return text
    is_owner = parent.kind in ("attribute", "subscript", "call") and parent.children[0] == place
    if is_owner or parent.kind in _OPERATIONS:
        has_own = source[: place.node.start].endswith("(") and source.startswith(")", place.node.end)
        return text if has_own else f"({text})"
    is_item = parent.kind in ("call", "keyword", "pair", "list", "tuple")
    return f"({text})" if form.is_bare_tuple and is_item else text
