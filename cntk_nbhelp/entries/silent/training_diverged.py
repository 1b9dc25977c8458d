import math
from typing import Any, Iterator, List, Tuple

from cntk_nbhelp.facts.criterion import (
    BINARY_LOSS,
    criterion_of,
)
from cntk_nbhelp.facts.trainer import written_rates
from cntk_nbhelp.ruleapi import CellContext, Expr, Finding, FixDraft, code, edits, live, roles

from ._nan import are_weights_nan, arrays_fed, is_all_searched, is_loss_nan, with_new_weights
from ._weights import numpy

TRIGGER_NAMES = roles.TRAINING
SUPPRESSED_BY = (
    "nan-in-training-data",
    "binary-loss-on-logits",
    "loss-arguments-swapped",
    "softmax-on-one-output",
    "htk-features-are-float64",
)

MAX_SCALED = 20  # Data of a larger magnitude counts as not scaled.
MAX_ROWS = 1000
USUAL_MINIBATCH = 100

_PER_SAMPLE = "cntk.learning_parameter_schedule_per_sample"


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report weights or a loss that became NaN, though no NaN is seen in the data."""
    in_weights = are_weights_nan(ctx)
    trainings = ctx.calls_run(*roles.TRAINING) if in_weights or is_loss_nan(ctx) else []
    if not trainings:
        return
    arrays = arrays_fed(ctx, *roles.TRAINING)
    suspects = arrays if in_weights else arrays_fed(ctx, *roles.FEEDING)
    if not all(numpy().isfinite(array).all() for _, array in suspects):
        return
    learners = [learner for training in trainings for learner in training.calls_behind(*roles.LEARNERS)[:1]]
    rates = [(rate, learner) for learner in learners for rate in written_rates(learner)]
    rate, learner = max(rates, key=lambda pair: pair[0].value, default=(None, None))
    evidence = [ctx.say("rate", value=f"{rate.value:g}", rate=rate)] if rate else []
    if learner and _is_per_sample(learner):
        evidence.append(ctx.say("per_sample"))
    fixes = [_lower_rate(rate, learner, arrays, ctx)] if rate and learner else []
    if arrays:
        evidence.append(ctx.say("clean", arrays=list(dict.fromkeys(code(holder.text) for holder, _ in arrays))))
    is_data_cleared = is_all_searched(ctx)
    if not is_data_cleared:
        evidence.append(ctx.say("rest_unsearched" if arrays else "unsearched"))
    binary = (criterion_of(call, ctx) for call in trainings[0].calls_behind(BINARY_LOSS) if not call.was_skipped)
    if any(loss and loss.output.activation not in (live.SIGMOID, live.SOFTMAX) for loss in binary):
        evidence.append(ctx.say("no_sigmoid"))
    for holder, array in arrays:
        largest = abs(array[:MAX_ROWS]).max()
        if largest > MAX_SCALED:
            magnitude = max(MAX_SCALED, 10 ** int(math.log10(largest)))  # The value itself is the user's data.
            evidence.append(ctx.say("unscaled", data=holder, magnitude=f"{magnitude:,}"))
            fixes.append(ctx.fix("normalise", data=holder))
    yield ctx.finding(
        "" if is_data_cleared else "or_data",
        at=rate or trainings[0],
        evidence=[*evidence, ctx.say("inspect")],
        fixes=fixes if is_data_cleared else [*fixes, ctx.fix("search")],
        spoilt=ctx.say("weights" if in_weights else "loss"),
    )


def _lower_rate(rate: Expr, learner: Expr, arrays: List[Tuple[Expr, Any]], ctx: CellContext) -> FixDraft:
    """Return the fix that sets a rate at which a least-squares fit is stable: below 1 / its inputs' mean square."""
    samples = (array[:MAX_ROWS].astype(float) for _, array in arrays)
    steepness = max([1.0, *(float((rows**2).sum()) / len(rows) for rows in samples)])
    if _is_per_sample(learner):  # Such a rate is multiplied by the minibatch size.
        steepness *= USUAL_MINIBATCH
    lower = f"{10 ** math.floor(math.log10(min(rate.value / 10, 0.5 / steepness))):g}"
    return with_new_weights(ctx.fix("lower", edits.replace(rate, lower), rate=lower), ctx)


def _is_per_sample(learner: Expr) -> bool:
    schedule = (learner["lr"] or learner).origin
    unit, size = schedule["unit"], schedule["minibatch_size"] or learner["minibatch_size"]
    if unit:
        return unit.origin.spelling == "sample"
    return schedule.is_call_of(_PER_SAMPLE) or (size is not None and size.value == 1)
