"""The learning rate of an inspected model, and the fix that scales it."""

from typing import Optional

from cntk_nbhelp.facts.trainer import written_rates
from cntk_nbhelp.ruleapi import Expr, FixDraft, InspectionContext, edits, listed


def rate_text(ctx: InspectionContext, factor: float = 1) -> str:
    return listed(dict.fromkeys(f"{learner.rate * factor:.3g}" for learner in ctx.network.learners))


def rate_place(ctx: InspectionContext) -> Optional[Expr]:
    """Return the number that sets the rate, or else what the learner is given for it."""
    learner = ctx.network.learners[0]
    return _written_rate(learner.call, learner.rate) or (learner.call and learner.call["lr"])


def rate_fix(factor: float, ctx: InspectionContext) -> FixDraft:
    """Return the entry's fix `rate`. It has edits only if each rate is written as the number that it is now."""
    numbers = {_written_rate(learner.call, learner.rate): learner.rate * factor for learner in ctx.network.learners}
    changes = [edits.replace(number, f"{rate:.3g}") for number, rate in numbers.items() if number and all(numbers)]
    return ctx.fix("rate", changes, rate=rate_text(ctx, factor))


def _written_rate(learner: Optional[Expr], rate: float) -> Optional[Expr]:
    """Return the rate written in a learner's call that has this value, or None."""
    return next((each for each in written_rates(learner) if each.value == rate), None) if learner else None
