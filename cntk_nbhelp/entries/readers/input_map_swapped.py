from itertools import combinations
from typing import Optional

from cntk_nbhelp.facts.mixups import BESIDE, POSSIBLE, own_choice, ranked, swap_between
from cntk_nbhelp.ruleapi import ErrorContext, Finding, code, edits, uses

from ._minibatches import fits, misfits, stream_size


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report two inputs that each have the size of the other's stream."""
    for first, second in combinations(misfits(ctx), 2):
        if fits(first.stream, second.variable) and fits(second.stream, first.variable):
            one, other = (
                ctx.say("pair", input=key, shape=variable.shape, stream=code(stream.m_name), size=stream_size(stream))
                for variable, stream, key, _, _ in (first, second)
            )
            fix = ctx.fix("swap", edits.swap(first.value, second.value))
            passed = swap_between(first.key, second.key)
            # If the function has other callers, the map may be right for them.
            grounds = BESIDE if uses.differs_by_caller(first.key) else POSSIBLE
            fixes = ranked(own_choice(fix), passed and passed._replace(grounds=grounds))
            return ctx.finding(at=first.key.holder, fixes=fixes, keys=[first.key, second.key], one=one, other=other)
    return None
