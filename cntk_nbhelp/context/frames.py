"""The frames of a traceback, sorted into the user's, CNTK's and the rest."""

import linecache
import os
from types import TracebackType
from typing import Any, Callable, List, Mapping, NamedTuple, Optional, Sequence

from cntk_nbhelp.cached_property import cached_property
from cntk_nbhelp.failure import speaks_for_cntk
from cntk_nbhelp.live.modules import is_installed
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.program import Program
from cntk_nbhelp.syntax.cells import Cell
from cntk_nbhelp.syntax.code import Code

MAX_FRAMES = 200

_COMPREHENSIONS = ("<listcomp>", "<dictcomp>", "<setcomp>")


class Place(NamedTuple):
    cell: Cell
    line: int


# A locator finds the cell behind a frame. Capture provides it, as only IPython knows what a frame's file name means.
Locator = Callable[[TracebackType, Optional[Place]], Optional[Place]]


class Frame:
    def __init__(self, link: TracebackType, place: Optional[Place]) -> None:
        self._link = link
        self.place = place  # This is None unless the code is the user's.
        self.bytecode = link.tb_frame.f_code
        self.function = self.bytecode.co_name
        self.line = link.tb_lineno
        self.globals = link.tb_frame.f_globals
        module = self.globals.get("__name__")
        self.module: str = module if type(module) is str else ""

    @property
    def is_cntk(self) -> bool:
        return self.module.partition(".")[0] == "cntk"

    @property
    def speaks_for_cntk(self) -> bool:
        return not self.place and speaks_for_cntk(self.module.partition(".")[0], self.module.rpartition(".")[2])

    @property
    def is_comprehension(self) -> bool:
        return self.function in _COMPREHENSIONS

    @cached_property
    def locals(self) -> Mapping[str, Any]:
        return self._link.tb_frame.f_locals

    @cached_property
    def code(self) -> Code:
        """Return the expression that a frame of the user's was evaluating, or its statement if that cannot be told."""
        from cntk_nbhelp.syntax.locating import running_expression

        assert self.place, "Only a frame of the user's has code."
        return running_expression(self.place.cell, self.place.line, self._link)


def frames_of(link: Optional[TracebackType], locate: Locator) -> List[Frame]:
    """Return the frames, outermost first. Of a runaway recursion, only the innermost are kept."""
    links = []
    while link:
        links.append(link)
        link = link.tb_next
    frames: List[Frame] = []
    caller = None
    for link in links[-MAX_FRAMES:]:
        place = locate(link, caller.place if caller else None) or _place_in_script(link)
        frames.append(Frame(link, place))
        caller = frames[-1] if place else caller
    return frames


def running_code(program: Program, frames: Sequence[Frame]) -> List[Expr]:
    """Return what each of the user's frames was evaluating, outermost first, each with the call that led to it."""
    found: List[Expr] = []
    for frame in frames:
        if frame.place:
            call = found[-1] if found else None
            if call and call.iterable and not frame.is_comprehension:
                call = call.iterable  # A loop has resumed a generator.
            elif call and (not call.is_call or frame.is_comprehension):
                call = call.caller  # No call of the user's led here, so it goes on in the function that holds it.
            found.append(Expr(program, frame.code.cell, frame.code.node, call))
    return found


def _place_in_script(link: TracebackType) -> Optional[Place]:
    """Return the frame's place if it is in a file of the user's, or else None."""
    file = link.tb_frame.f_code.co_filename
    package = str(link.tb_frame.f_globals.get("__package__")).partition(".")[0]
    if package in ("cntk", "cntk_nbhelp", "IPython") or not os.path.isfile(file):
        return None
    if is_installed(str(link.tb_frame.f_globals.get("__name__")), file):
        return None
    source = "".join(linecache.getlines(file))
    return Place(Cell(source, file=os.path.basename(file)), link.tb_lineno) if source else None
