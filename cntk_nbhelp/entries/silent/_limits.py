"""Count how many samples a reader may give, and how many a loop asks it for."""

from typing import Iterator, NamedTuple, Optional

from cntk_nbhelp.facts.readers import CTF, readers_of, source_call
from cntk_nbhelp.files.opening import head_of
from cntk_nbhelp.ruleapi import CellContext, Expr, code, loops

LIMITS = ("max_samples", "max_sweeps")
ENDLESS = 1 << 60


class Limit(NamedTuple):
    source: Expr  # This call made the reader.
    parameter: str
    written: Expr

    @property
    def setting(self) -> str:
        return code(f"{self.parameter}={self.written.value}")


def limit_of(reader: Optional[Expr], ctx: CellContext) -> Optional[Limit]:
    """Return the finite limit that a reader was made with."""
    is_from_data = reader is not None and reader.origin.is_call_of("cntk.io.MinibatchSourceFromData")
    source = reader.origin if reader and is_from_data else source_call(reader, ctx)
    for parameter in LIMITS:
        written = source and source[parameter]
        if source and written and type(written.value) is int and 0 < written.value < ENDLESS:
            return Limit(source, parameter, written)
    return None


def samples_held(limit: Limit, ctx: CellContext) -> Optional[int]:
    """Return how many samples a reader gives before it reaches its limit, or None if that is not known."""
    count: int = limit.written.value
    if limit.parameter == "max_samples":
        return count
    files = [reader.file.value for reader in readers_of(limit.source, ctx) if reader.kind == CTF]
    head = head_of(files[0]) if files and type(files[0]) is str else None
    return count * len(head.lines) if head and head.is_whole and head.lines else None


def samples_asked(fetch: Expr, ctx: CellContext) -> Optional[int]:
    """Return what a fetch asks for in all rounds of the loops around it, if they can be counted."""
    count = ctx.value(fetch.argument(0, "minibatch_size_in_samples", "num_samples"))
    for loop in (loop for place in fetch.call_stack for loop in _loops_around(place)):
        if loop.iterable is None:
            rounds = _rounds_counted(loop)
        else:
            is_open = loop != fetch.enclosing_loop and loops.can_end_early(loop.iterable)
            items = None if is_open else ctx.items_of(loop.iterable)
            rounds = None if items is None else len(items)
        count = count * rounds if rounds is not None and type(count) is int else None
    return count if type(count) is int else None


def _loops_around(place: Expr) -> Iterator[Expr]:
    loop = place.enclosing_loop
    while loop:
        yield loop
        loop = (loop.holder if loop.holder and loop.holder.element else loop).enclosing_loop


def _rounds_counted(loop: Expr) -> Optional[int]:
    """Return the rounds of `while step < limit`, where `step` goes up from 0 by a known number."""
    if loop.test is None or loop.test.operator != "<":
        return None
    counter, limit = loop.test.operands
    steps = [each for each in loop.parts if each.is_assignment and each.operands[0].text == counter.text]
    step = steps[0].operands[1].value if len(steps) == 1 and steps[0].operator == "+=" else None
    if type(limit.value) is int and type(step) is int and step > 0 and counter.origin.text == "0":
        return len(range(0, limit.value, step))
    return None
