"""Keep the answers to one kind of question about expressions, which rules ask again and again."""

from typing import Callable, Dict, Generic, Tuple, TypeVar

from .expr import Expr

T = TypeVar("T")


class Memo(Generic[T]):
    """Answers are kept by the whole call stack, as a function's code means something else in each call."""

    def __init__(self, max_depth: int) -> None:
        self._answers: Dict[Tuple[Expr, ...], T] = {}
        self._depth_left = max_depth

    def answer(self, expr: Expr, work_out: Callable[[Expr], T], unknown: T) -> T:
        """Return the answer, or `unknown` for a question that leads back to itself or is nested too deeply."""
        key = expr.call_stack
        if key not in self._answers and self._depth_left:
            self._answers[key] = unknown
            self._depth_left -= 1
            try:
                self._answers[key] = work_out(expr)
            finally:
                self._depth_left += 1
        return self._answers.get(key, unknown)
