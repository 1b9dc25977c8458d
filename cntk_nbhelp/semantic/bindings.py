"""Find which names a piece of code sets, and to what."""

from typing import Iterator, List, NamedTuple, Optional, Tuple

from .expr import Expr

SCOPES = ("def", "lambda", "class")
_BINDERS = ("assign", "for", "with_item", "param", "alias", "def", "class")


class Binding(NamedTuple):
    """One setting of a name. `target` is a name, attribute or item, or a parameter, import, `def` or `class`."""

    target: Expr
    value: Optional[Expr]  # This is the whole right-hand side, or None if there is none, as for a loop variable.
    unpacked: Tuple[int, ...] = ()  # This is its place within the value: (1,) for `b` in `a, b = f()`.

    @property
    def key(self) -> str:
        return key_of(self.target)

    @property
    def source(self) -> Optional[Expr]:
        """Return the expression that gave this very target its value: the item unpacked, or the argument passed."""
        return self.target.program.tracer.source_of(self)

    @property
    def iterable(self) -> Optional[Expr]:
        """Return what the loop runs over, if the target is a loop's variable."""
        loop = self.target.enclosing("for") if self.value is None else None
        return loop.iterable if loop and loop.children[0].contains(self.target) else None


def key_of(expr: Expr) -> str:
    """Return a spelling that is the same for `cfg['n']` and `cfg["n"]`."""
    if expr.kind in ("attribute", "subscript"):
        return "".join(expr.text.split()).replace('"', "'")
    return expr.node.value.lstrip("*")


def bindings_in(scope: Expr) -> Iterator[Binding]:
    """Yield the bindings of a cell, function or loop in source order, without those of the functions inside it."""
    pending = list(reversed(scope.node.children))
    while pending:
        node = pending.pop()
        if node.kind in _BINDERS:
            yield from set_by(scope.at(node))
        if node.kind not in (*SCOPES, "comprehension", "call"):
            pending.extend(reversed(node.children))


def bindings_at_hand(place: Expr) -> List[Binding]:
    """Return the last setting of each name or attribute before a place in its function or cell, latest first."""
    earlier = [each for each in bindings_in(place.scope) if (each.value or each.target).precedes(place)]
    latest = {each.key: each for each in earlier}
    return [each for each in reversed(earlier) if latest[each.key] is each]


def loop_bindings(comprehension: Expr) -> Iterator[Binding]:
    """Yield the bindings of a comprehension's loop variables."""
    for loop in comprehension.find("for"):
        yield from set_by(loop)


def set_by(statement: Expr) -> Iterator[Binding]:
    """Yield the bindings that one assignment, loop head, parameter or definition makes."""
    if statement.kind == "assign":
        *targets, value = statement.children
        for target in targets:
            yield from _targets(target, value if statement.operator == "=" else None)
    elif statement.kind == "for":
        yield from _targets(statement.children[0], None)
    elif statement.kind == "with_item":
        yield from _targets(statement.children[-1], statement.children[0])
    elif statement.kind in ("param", "alias", "def", "class"):
        yield Binding(statement, None)


def _targets(target: Expr, value: Optional[Expr], unpacked: Tuple[int, ...] = ()) -> Iterator[Binding]:
    if target.kind not in ("tuple", "list", "star"):
        yield Binding(target, value, unpacked)
        return
    for index, part in enumerate(target.children):
        yield from _targets(part, value if target.items else None, (*unpacked, index))
