from typing import Iterator, List, NamedTuple, Optional

from cntk_nbhelp.ruleapi import CrashContext, Expr, Finding, edits, roles

MIN_OPERATIONS = 1000  # About 5,000 fit the usual stack, but one call in the source may stand for several.

_RAISE_LIMIT = """import resource
_, hard_limit = resource.getrlimit(resource.RLIMIT_STACK)
resource.setrlimit(resource.RLIMIT_STACK, (256 << 20, hard_limit))  # as `ulimit -s 262144` does"""


class Chain(NamedTuple):
    """A loop, `For` or `Sequential` that stacks operations."""

    place: Expr
    rounds: int  # This is 0 if it is not known.
    operations: int  # This is an estimate, for all rounds together.


def on_crash(ctx: CrashContext) -> Optional[Finding]:
    """Report the loop that stacks the most operations, if they can have overflowed the stack."""
    if not ctx.read_wrong_memory or not ctx.was_computing:
        return None
    chains = list(_chains(ctx))
    chain = _long_chain(chains) or _uncounted_chain(chains, ctx)
    if chain is None:
        return None
    raise_limit = ctx.fix("raise_limit", edits.new_cell_before(ctx.fatal_cell, _RAISE_LIMIT))
    return ctx.finding(
        at=chain.place,
        fixes=[raise_limit, ctx.fix("recurrence")] if ctx.platform.os == "Linux" else [],
        place=chain.place.where.capitalize(),
        times=ctx.say("counted", rounds=chain.rounds) if chain.rounds else ctx.say("uncounted"),
    )


def _chains(ctx: CrashContext) -> Iterator[Chain]:
    for cell in reversed(list(ctx.cells_with())):
        for loop in (part for part in cell.parts if part.is_loop):
            steps = [step for step in loop.parts if step.is_assignment and _feeds_itself(step)]
            if steps and not loop.calls(*roles.FEEDING):
                rounds = _rounds(loop, ctx)
                yield Chain(loop, rounds, rounds * sum(map(_operation_count, steps)))
        for call in cell.calls("cntk.layers.For", "cntk.layers.Sequential"):
            rounds = _repeat_count(call, ctx)
            if rounds > 1 or call["what_range"]:
                yield Chain(call, rounds, rounds * _operation_count(call))


def _long_chain(chains: List[Chain]) -> Optional[Chain]:
    """Return the chain with the most operations, if they are enough to overflow the stack."""
    longest = max(chains, key=lambda chain: chain.operations, default=None)
    if longest is None:
        return None
    # A block that is built in one loop may be stacked by another.
    others = [chain.rounds for chain in chains if chain is not longest] if longest.place.enclosing_function else []
    return longest if longest.operations * max(others, default=1) >= MIN_OPERATIONS else None


def _uncounted_chain(chains: List[Chain], ctx: CrashContext) -> Optional[Chain]:
    """Return a loop of unknown length, or Python's `sum`, whose result the fatal call depends on."""
    steps = list(ctx.failing.upstream) if ctx.failing else []
    places = {*steps, *(step.enclosing_loop for step in steps)}
    uncounted = [chain for chain in chains if not chain.rounds and chain.place in places]
    uncounted += [Chain(step, 0, 0) for step in steps if step.is_call_of("builtins.sum", "functools.reduce")]
    return next(iter(uncounted), None)


def _feeds_itself(assignment: Expr) -> bool:
    """Return whether an assignment reads a name that it sets, as `h = layer(h)` and `h += x` do."""
    targets = [name.spelling for name in assignment.operands[0].names()]
    return assignment.operator != "=" or bool(assignment.operands[-1].names(*targets))


def _operation_count(written: Expr) -> int:
    """Return the number of calls and binary operators in the code, which counts as at least 1."""
    operators = sum(len(part.operands) == 2 and not part.is_assignment for part in written.parts)
    return max(len(written.calls()) + operators, 1)


def _rounds(loop: Optional[Expr], ctx: CrashContext) -> int:
    """Return how often a loop's body runs, counting the loops around it, or 0 if that is not known."""
    items = ctx.items_of(loop.iterable) if loop and loop.iterable else None
    outer = loop and loop.enclosing_loop
    is_nested = outer is not None and outer != loop and outer.iterable is not None
    return len(items or ()) * (_rounds(outer, ctx) if is_nested else 1)


def _repeat_count(call: Expr, ctx: CrashContext) -> int:
    """Return an estimate of how many times a `For` or a `Sequential` repeats its layers, or 0."""
    rounds, layers = call["what_range"], call["layers"]
    if layers is None:
        return len(ctx.items_of(rounds.origin) or ()) if rounds else 0
    if layers.origin.element:
        return _rounds(layers.origin.element.enclosing_loop, ctx)
    counts = [operand.value for part in layers.origin.parts for operand in part.operands]
    return max((count for count in counts if type(count) is int), default=0)
