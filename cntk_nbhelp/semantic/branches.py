"""Work out which branches were taken, as far as their tests can be evaluated."""

from typing import TYPE_CHECKING, Iterator, NamedTuple, Optional

from .evaluate import truth_of
from .expr import Expr
from .memo import Memo

if TYPE_CHECKING:
    from .program import Program

MAX_DEPTH = 8


class Condition(NamedTuple):
    """A test, and the outcome that it must have for some code to run."""

    test: Optional[Expr]  # This is None under `try`, where no expression decides.
    wanted: bool


class Branches:
    def __init__(self, program: "Program") -> None:
        self._program = program
        self._truths: Memo[Optional[bool]] = Memo(MAX_DEPTH)

    def was_reached(self, expr: Expr) -> bool:
        return all(self.truth(test) is wanted for place in expr.call_stack for test, wanted in conditions(place))

    def was_skipped(self, expr: Expr) -> bool:
        return any(self.truth(test) is (not wanted) for test, wanted in (*conditions(expr), *_early_exits(expr)))

    def truth(self, test: Optional[Expr]) -> Optional[bool]:
        """Return how a test came out when it last ran, or None if that cannot be told."""
        return self._truths.answer(test, self._truth, None) if test else None

    def _truth(self, test: Expr) -> Optional[bool]:
        return truth_of(test.value) if all(map(self._is_certain, test.names())) else None

    def _is_certain(self, name: Expr) -> bool:
        """Return whether a name's value can be trusted.

        It cannot if it may have been set in a branch, or differs between a loop's rounds.
        """
        for binding in filter(None, (step.binding for step in name.trail if step.is_name)):
            if not self._program.has_finished and binding.target.enclosing_loop:
                return False
            if not binding.target.enclosing("def", "lambda", "comprehension"):
                return True
            if not binding.target.was_reached:
                return False
        return True


def conditions(expr: Expr) -> Iterator[Condition]:
    """Yield the conditions of the branches that an expression stands in, innermost first."""
    inner = expr.node
    for node in expr.node.ancestors():
        if node.kind == "try_stmt" and not (inner is node.children[0] and _catches_no_error(expr.at(node))):
            yield Condition(None, True)
        elif node.kind == "conditional" and inner is not node.children[0]:
            yield Condition(expr.at(node.children[0]), inner is node.children[1])
        elif node.kind == "if_stmt":  # Its children are test, body, test, body..., and a last body for `else`.
            place = node.children.index(inner)
            for earlier in range(0, place, 2):
                yield Condition(expr.at(node.children[earlier]), earlier == place - 1)
        inner = node


def _early_exits(expr: Expr) -> Iterator[Condition]:
    """Yield the condition of each `if test: return` or `if test: continue` that comes before an expression."""
    for block in (node for node in expr.node.ancestors() if node.kind == "suite"):
        for statement in block.children:
            if statement.kind == "if_stmt" and statement.end <= expr.node.start:
                test, body = expr.at(statement).children[:2]
                last = body.children[-1] if body.kind == "suite" else body
                if last.text.split()[:1] in (["return"], ["continue"]):
                    yield Condition(test, False)


def _catches_no_error(statement: Expr) -> bool:
    """Return whether a `try` statement catches nothing but KeyboardInterrupt."""
    return all(
        [caught.text for caught in clause.children[:1]] == ["KeyboardInterrupt"]
        for clause in statement.children
        if clause.kind == "except_clause"
    )
