import math
from typing import Optional

from cntk_nbhelp.facts.trainer import written_rates
from cntk_nbhelp.ruleapi import Finding, InspectionContext, edits, figure

from ._rates import rate_text

NEEDS = ("learners",)

DECAYED = 20
EARLY = 0.3  # This is a share of the training.
FEW_STEPS = 100


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report a rate that has decayed before the model learned, if a trial at the first rate gets much further."""
    network, learner = ctx.network, ctx.network.learners[0]
    resets = list(ctx.calls("cntk.Learner.reset_learning_rate"))
    written = [each.value for each in written_rates(learner.call)] if learner.call and resets else []
    first = max([rate for _, rate in learner.rates] + written)
    has_decayed = learner.rate < first / DECAYED
    if not has_decayed or network.has_skill(0.9) or network.is_restarted or not network.steps_trained:
        return None
    is_scheduled = len(learner.rates) > 1 and learner.epoch_size and not resets
    lasted = max((end for end, rate in learner.rates if rate >= first / DECAYED), default=0)
    early = math.ceil(lasted / network.minibatch_size)
    steps = network.steps_trained if learner.rate else None  # At a rate of 0, CNTK stops counting them.
    is_early = early < min(FEW_STEPS, EARLY * (steps or math.inf)) if is_scheduled else not network.has_skill(0.6)
    if not is_early:
        return None
    own, higher = network.trial(), network.trial(rate=first)
    gain = network.loss - higher.loss_after
    if gain < max(0.02 * abs(network.loss), 5 * (network.loss - own.loss_after)):
        return None
    given = learner.call and learner.call["lr"]
    schedule = given.origin if given and given.origin.is_call and given.origin.signature else None
    size = (schedule and schedule["epoch_size"]) or (learner.call and learner.call["epoch_size"])
    longer = math.ceil(network.samples_trained * learner.epoch_size / learner.rates[-1][0])
    stretch = ctx.fix("stretch", edits.set_value(size, str(longer)) if size else None, size=longer)
    return ctx.finding(
        "" if is_scheduled else "reset",
        at=resets[0] if resets else size or given,
        tables=ctx.picture(),
        fixes=[stretch if is_scheduled and steps else ctx.fix("slower")],
        size=learner.epoch_size,
        first=f"{first:.3g}",
        rate=rate_text(ctx),
        early=early,
        steps=steps,
        trial=higher.steps,
        loss=figure(network.loss),
        higher=figure(higher.loss_after),
        own=figure(own.loss_after),
    )
