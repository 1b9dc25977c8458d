"""Find the binding that a name sees: in its function, in its cell, or in a cell that ran before."""

from typing import TYPE_CHECKING, Any, Dict, Iterator, List, Optional, Sequence, Tuple

from cntk_nbhelp.syntax.cells import Cell

from .bindings import Binding, bindings_in, key_of, loop_bindings, set_by
from .expr import Expr
from .modules import followed

if TYPE_CHECKING:
    from .program import Program


class Scopes:
    def __init__(self, program: "Program") -> None:
        self._program = program
        self._seen_by: Dict[Tuple[Expr, ...], Optional[Binding]] = {}
        self._latest: Dict[str, Optional[Binding]] = {}

    def bindings(self, key: str, before: Optional[Cell] = None, within: Optional[Cell] = None) -> Iterator[Binding]:
        """Yield every time that a global was set, latest first. An `import *` has the empty key.

        If `within` is a script, only that is searched.
        """
        words = key.partition("[")[0].split(".") if key else ["import"]
        for cell in [within] if within and within.file else self._program.runs(words, before):
            if cell.settable_words.issuperset(words):
                found = bound_in(self._program.root(cell), key)
                yield from reversed([each for each in found if self._program.is_as_written or _ran(each)])

    def latest(self, key: str) -> Optional[Binding]:
        if key not in self._latest:
            self._latest[key] = next(self.bindings(key), None)
        return self._latest[key]

    def was_set_since(self, use: Expr) -> bool:
        """Return whether a global, or a member of one, has been assigned after this use of it."""
        outermost = use.call_stack[-1]
        latest = self.latest(key_of(use)) if use.cell.order >= 0 else None
        if latest is None or outermost.enclosing("def", "lambda"):
            return False
        done = latest.value or latest.target
        return (done.cell.order, done.node.end) > (outermost.cell.order, outermost.node.end)

    def binding(self, use: Expr) -> Optional[Binding]:
        """Return what last set this name, attribute or item before it was used."""
        key = use.call_stack
        if key not in self._seen_by:
            found = self._seen_by[key] = _set_here(use) or self.binding_at(use, key_of(use))
            if self._program.history.modules:
                self._seen_by[key] = followed(use, found)
        return self._seen_by[key]

    def binding_at(self, use: Expr, key: str) -> Optional[Binding]:
        """Return the binding that a name would see if it were written in the place of `use`."""
        for node in use.node.ancestors():
            if node.kind not in ("comprehension", "def", "lambda", "class"):
                continue
            scope = use.at(node)
            if scope.kind == "comprehension":
                found = [binding for binding in loop_bindings(scope) if binding.key == key]
            else:
                found = bound_in(scope, key) if scope.is_function else _in_class_body(use, scope, key)
            if found and not _is_declared_global(key, scope):
                return _last_before(use, found) or found[-1]
            if scope.is_function and scope.enclosing("def", "lambda"):
                use = _in_outer_function(use, scope)
        return self._global_binding(key, use)

    def _global_binding(self, key: str, use: Expr) -> Optional[Binding]:
        if use.cell.file:
            found = bound_in(use.root.entered_by(None), key)
            return _last_before(use, found, is_read_later=use.enclosing("def", "lambda") is not None)
        if self._program.is_as_written:  # A function may be called at any time after its `def`.
            latest = self.latest(key)
            return latest and (self._global_before(key, use) or (latest if use.enclosing("def", "lambda") else None))
        callers = (call for call in use.call_stack if not call.cell.file and not call.enclosing("def", "lambda"))
        use = next(callers, use)  # A function reads a global when it is called.
        if use.enclosing("def", "lambda"):
            return self.latest(key)
        return self._global_before(key, use)

    def _global_before(self, key: str, use: Expr) -> Optional[Binding]:
        earlier = (found for found in self.bindings(key, before=use.cell) if not found.target.was_skipped)
        return _last_before(use, bound_in(use.root.entered_by(None), key)) or next(earlier, None)


def bound_in(scope: Expr, key: str) -> List[Binding]:
    """Return where a cell, function or class sets one name, attribute or item, in the order of the text."""
    # Cells with the same text share a tree, so the tree remembers nodes and not expressions.
    if scope.node.bindings is None:
        by_key: Dict[str, List[Any]] = {}
        for found in bindings_in(scope):
            nodes = (found.target.node, found.value and found.value.node, found.unpacked)
            by_key.setdefault(found.key, []).append(nodes)
        scope.node.bindings = by_key
    remembered = scope.node.bindings.get(key, ())
    return [Binding(scope.at(target), value and scope.at(value), place) for target, value, place in remembered]


def _set_here(target: Expr) -> Optional[Binding]:
    """Return the binding that this very target makes. The `n` of `n += 1` is read first, and so has none."""
    setter = target.enclosing("assign", "for", "with_item") if target.is_assigned else None
    if setter is None or setter.operator not in ("", "="):
        return None
    return next((found for found in set_by(setter) if found.target == target), None)


def _last_before(use: Expr, bindings: Sequence[Binding], is_read_later: bool = False) -> Optional[Binding]:
    """Return the last of the bindings that is complete before the use, or of all of them if it is read later."""
    # In `h = f(h)`, the second `h` is the earlier one.
    end = len(use.cell.source) if is_read_later else use.node.start
    done = (found for found in reversed(bindings) if (found.value or found.target).node.end <= end)
    # Code in a branch that was skipped still sees what that branch sets.
    return next((found for found in done if not found.target.was_skipped or use.was_skipped), None)


def _in_class_body(use: Expr, scope: Expr, key: str) -> List[Binding]:
    """Return what a class body has set before it uses a name. Its methods do not see those names."""
    if use.enclosing("def", "lambda", "class") != scope:
        return []
    return [found for found in bound_in(scope, key) if found.target.statement.precedes(use)]


def _in_outer_function(use: Expr, inner: Expr) -> Expr:
    """Return the use as part of the run of the outer function that called the inner one, or that returned it."""
    call, outer = use.caller, inner.enclosing("def", "lambda")
    if call is None:
        return use
    within = call if call.enclosing("def", "lambda") == outer else call.function.origin
    return use.entered_by(within.caller) if within.enclosing("def", "lambda") == outer else use


def _ran(binding: Binding) -> bool:
    """Return whether the binding was made before its cell failed, if it did fail."""
    failed_line = binding.target.cell.failed_line
    if failed_line is None:
        return True
    last = binding.value or binding.target
    return last.line + (last.text.count("\n") if binding.value else 0) < failed_line


def _is_declared_global(name: str, scope: Expr) -> bool:
    return any(statement.names(name) for statement in scope.find("global_stmt"))
