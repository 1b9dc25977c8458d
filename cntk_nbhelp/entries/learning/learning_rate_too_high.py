from typing import Optional

from cntk_nbhelp.ruleapi import Finding, InspectionContext, figure

from ._layers import setting, with_new_weights
from ._rates import rate_fix, rate_place, rate_text

NEEDS = ("learners",)

SPIKE = 10
SMOOTH = 1.3
CLEARLY_LOWER = 0.6
SOME_SKILL = 0.4
STEPS_TO_SETTLE = 30
MANY_DEAD = 0.7
FACTORS = (1e-1, 1e-2, 1e-3, 1e-4, 1e-6)

_PLAIN = ("sgd", "momentum_sgd", "nesterov")  # Their steps grow with the sum of the gradients.


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report a rate at which new weights get worse, if they learn at a lower one.

    The trials start anew, because the steps taken so far may have left nothing that could learn at any rate.
    """
    network = ctx.network
    if network.has_learned:
        return None
    is_trained = network.steps_trained and not network.is_restarted
    is_ahead = is_trained and (network.has_skill(SOME_SKILL) or network.is_progress(network.training_loss))
    # Many good rates overshoot in their first steps, so a mild rise counts only once training has failed to settle.
    has_had_time = is_trained and network.steps_trained >= STEPS_TO_SETTLE
    own = network.trial(anew=True)
    is_worse = own.gain < (0 if has_had_time else -1) and own.rise > 2
    is_unstable = own.swing > SMOOTH if _has_died(ctx) else own.rise > SPIKE
    is_wrecked = is_unstable and (network.steps_trained or own.gain < 0)
    is_certain = (is_worse or is_wrecked) and (not is_ahead or _has_died(ctx))
    if not (is_certain or (has_had_time and own.swing > SMOOTH and not network.has_skill(SOME_SKILL))):
        return None
    learner, size = network.learners[0], round(network.minibatch_size or network.samples)
    is_summed = learner.kind in _PLAIN and learner.rate_samples == 1 and not learner.takes_mean and size > 1
    factors = (1 / size, *(each for each in FACTORS if each < 0.3 / size)) if is_summed else FACTORS
    for factor in factors:
        lower = network.trial(anew=True, factor=factor)
        if lower.swing >= SMOOTH or lower.gain <= 0.02:
            continue
        # A rough start does no harm in itself, so the lower rate must also beat all the training so far.
        if not is_certain and lower.last > CLEARLY_LOWER * min(own.last, network.loss):
            return None
        return ctx.finding(
            "per_sample" if is_summed else "",
            at=rate_place(ctx),
            tables=ctx.picture(network.nodes[-1]),
            fixes=[with_new_weights(rate_fix(factor, ctx), ctx)],
            evidence=[ctx.say("killed")] if _has_died(ctx) else [],
            rate=rate_text(ctx),
            rise=figure(min(SPIKE, own.swing)),
            lower=rate_text(ctx, factor),
            first=figure(lower.first),
            last=figure(lower.last),
            steps=lower.steps,
            size=size,
            whole=rate_text(ctx, size),
        )
    return None


def _has_died(ctx: InspectionContext) -> bool:
    """Return whether most units of a ReLU layer are dead, though nothing in the code starts them so."""
    dead = [node for node in ctx.network.layers if node.is_learned and node.dead >= MANY_DEAD]
    return bool(ctx.network.steps_trained and dead) and not any(setting(node, "init_bias", ctx) for node in dead)
