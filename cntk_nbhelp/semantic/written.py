"""WrittenCells reads a program as it is written, for a change that must also reach the code that did not run."""

from typing import Any, Dict, Iterator, Optional, Sequence

from cntk_nbhelp.syntax.cells import Cell

from .expr import Expr
from .program import Program


class WrittenCells(Program):
    """Some cells of another program, as if each had run to its end and through every branch.

    Live values and the time budget stay with that program, so this one holds no object of the user's.
    """

    is_as_written = True

    def __init__(self, whole: Program, cells: Sequence[Cell]) -> None:
        super().__init__(whole.history, whole.namespace)
        self._whole = whole
        self._cells = list(cells)
        self._places = {cell: place for place, cell in enumerate(cells)}
        self._roots: Dict[Cell, Expr] = {}  # All the cells are read many times, and the parser keeps only a few trees.

    def root(self, cell: Cell) -> Expr:
        if cell not in self._roots:
            self._roots[cell] = super().root(cell)
        return self._roots[cell]

    def check_deadline(self) -> None:
        self._whole.check_deadline()

    def runs(self, words: Sequence[str], before: Optional[Cell] = None) -> Iterator[Cell]:
        last = self._places.get(before, 0) if before else len(self._cells)
        return (cell for cell in reversed(self._cells[:last]) if cell.settable_words.issuperset(words))

    def _cells_with(self, words: Sequence[str]) -> Iterator[Cell]:
        return (cell for cell in reversed(self._cells) if not words or not cell.words.isdisjoint(words))

    def value(self, expr: Optional[Expr]) -> Any:
        return self._whole.value(expr and self._in_whole(expr))

    def _in_whole(self, expr: Expr) -> Expr:
        return Expr(self._whole, expr.cell, expr.node, expr.caller and self._in_whole(expr.caller))
