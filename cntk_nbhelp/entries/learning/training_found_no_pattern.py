from typing import Optional

from cntk_nbhelp.facts.supply import row_count
from cntk_nbhelp.ruleapi import Finding, InspectionContext, figure, percent

NEEDS = ("has_samples", "has_targets")

MANY_STEPS = 100
SOME_STEPS = 50  # These are enough if they went through the data more than twice.
MANY_SWEEPS = 2
MANY_SAMPLES = 32
CLEAR_PATTERN = 0.3


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report a model that much training has left no better than a constant, when no cause shows in the model."""
    network = ctx.network
    constant = network.constant_loss
    if not constant or len(network.survey.guesses) < MANY_SAMPLES or not _has_trained_long(ctx):
        return None
    if network.loss < 0.93 * constant or network.has_skill(0.25) or _tells_classes_apart(ctx):
        return None
    skill = network.pattern_skill
    is_learnable = skill is not None and skill > CLEAR_PATTERN
    return ctx.finding(
        "learnable" if is_learnable else "",
        tables=ctx.picture(),
        fixes=[ctx.fix("one_batch" if is_learnable or not row_count(ctx.supplies) else "shuffle")],
        skill=percent(max(skill, 0)) if skill is not None else None,
        steps=network.steps_trained,
        loss=figure(network.loss),
        constant=figure(constant),
    )


def _has_trained_long(ctx: InspectionContext) -> bool:
    """Return whether training has had its chance. On a large data set, a plateau can last for the first sweeps."""
    network, count = ctx.network, row_count(ctx.supplies)
    if network.is_restarted:
        return False
    if network.is_from_reader:
        return network.steps_trained >= MANY_STEPS and network.sweeps_trained >= MANY_SWEEPS
    has_repeated = network.samples_trained > MANY_SWEEPS * count > 0
    return network.steps_trained >= (SOME_STEPS if has_repeated else MANY_STEPS)


def _tells_classes_apart(ctx: InspectionContext) -> bool:
    """Return whether it finds each class more often than by chance. Trained on a balanced mix, it may still lose."""
    network = ctx.network
    answers, classes = map(network.answers, (network.survey.guesses, network.survey.targets))
    found = [(answers[classes == each] == each).mean() for each in set(classes)] if answers is not None else []
    return bool(found) and sum(found) / len(found) > 1 / len(found) + 0.2
