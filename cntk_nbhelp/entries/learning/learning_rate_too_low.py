import math
from typing import Optional

from cntk_nbhelp.ruleapi import Finding, InspectionContext, edits, figure

from ._rates import rate_fix, rate_place, rate_text

NEEDS = ("learners",)

SLOW = 2e-4  # At this share of the loss for each step, it takes 500 steps to lose a tenth.
LITTLE = 0.3  # Or all the training so far, at this pace, comes to less than this share.
AIMED_AT = 0.02
MANY_STEPS = 100
MAX_TRIALS = 4
FAR_LARGER = 30


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report a rate at which the loss hardly moves, if it falls steadily at one that is hundreds of times higher."""
    network = ctx.network
    is_ahead = not network.has_learned and network.is_progress(network.loss)
    if network.has_learned or (is_ahead and not _may_be_luck(ctx)):
        return None
    diluted = _diluted_by_minibatch_size(ctx)
    if diluted:
        return diluted
    own, rate = network.trial(), max(learner.rate for learner in network.learners)
    pace = (network.loss - own.loss_after) / abs(network.loss or 1) / own.steps
    slow = SLOW if is_ahead or not _has_missed_a_pattern(ctx) else max(SLOW, LITTLE / network.steps_trained)
    if network.steps_trained < MANY_STEPS and slow == SLOW:
        slow /= 10  # Some learners take their first steps slowly, and so little training has proved nothing.
    if not -SLOW < pace < slow or (is_ahead and pace * network.steps_trained > 0.03):
        return None
    if rate == 0:
        return ctx.finding("zero", at=rate_place(ctx), tables=ctx.picture())
    # The pace is proportional to a low rate, unless the steps are so small that they are lost in rounding.
    highest = min(math.ceil(math.log10(AIMED_AT / max(pace, 1e-12))), math.floor(math.log10(1 / rate) + 1e-9))
    if pace > SLOW:
        lowest = 1
    elif network.steps_trained >= MANY_STEPS or slow > SLOW:
        lowest = 2
    else:
        lowest = 3
    for power in range(highest, lowest - 1, -1)[:MAX_TRIALS]:
        higher = network.trial(factor=10**power)
        gain = (network.loss - higher.loss_after) / abs(network.loss)
        is_faster = gain / higher.steps > max(5 * SLOW, 30 * pace) or gain > max(LITTLE, 4 * pace * higher.steps)
        if higher.rise < 1.3 and is_faster:
            return ctx.finding(
                at=rate_place(ctx),
                tables=ctx.picture(network.nodes[-1]),
                fixes=[rate_fix(10**power, ctx)],
                rate=rate_text(ctx),
                steps=own.steps,
                change=figure(max(0.5, math.ceil(200 * pace * own.steps) / 2)),
                higher=rate_text(ctx, 10**power),
                first=figure(network.loss),
                last=figure(higher.loss_after),
            )
    return None


def _diluted_by_minibatch_size(ctx: InspectionContext) -> Optional[Finding]:
    """Report a schedule whose second argument, once the size of an epoch, makes its rate one for a huge minibatch."""
    network, learner = ctx.network, ctx.network.learners[0]
    given = learner.call and learner.call["lr"]
    if given is None or not given.origin.is_call_of("cntk.learning_parameter_schedule"):
        return None
    schedule, actual = given.origin, network.minibatch_size or network.samples
    size, factor = schedule["minibatch_size"], learner.rate_samples / actual
    if size is None or size not in schedule.positional or factor < FAR_LARGER:
        return None
    change = None if schedule["epoch_size"] else edits.replace(size, f"epoch_size={size.text}")
    return ctx.finding(
        "diluted",
        at=size,
        tables=ctx.picture(network.nodes[-1]),
        fixes=[ctx.fix("epoch_size", change)],
        rate=rate_text(ctx),
        size=learner.rate_samples,
        actual=round(actual),
        factor=figure(factor),
    )


def _has_missed_a_pattern(ctx: InspectionContext) -> bool:
    """Return whether the data can be learned, so that a faster fall in a trial is more than learning it by heart."""
    network = ctx.network
    return network.steps_trained >= MANY_STEPS / 2 and (network.pattern_skill or 0) > max(network.skill or 0, 0) + 0.3


def _may_be_luck(ctx: InspectionContext) -> bool:
    """Return whether a loss below a constant's could be that of the initial weights, as the rate was never higher."""
    network, written = ctx.network, rate_place(ctx)
    is_modest = network.constant_loss is not None and network.loss > 0.6 * network.constant_loss
    return bool(is_modest and network.steps_trained and written and written.is_literal)
