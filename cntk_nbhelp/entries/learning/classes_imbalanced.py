from typing import Optional

from cntk_nbhelp.ruleapi import Finding, InspectionContext, percent

NEEDS = ("has_samples", "has_targets")

MAJORITY = 0.85
MIN_STEPS = 20


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report a trained model that gives one answer for all samples, if that is right for nearly all."""
    network, target = ctx.network, ctx.network.target
    answers, classes = map(network.answers, (network.survey.guesses, network.survey.targets))
    if target is None or answers is None or network.steps_trained < MIN_STEPS or network.is_restarted:
        return None
    share = (classes == answers[0]).mean()
    if (answers != answers[0]).any() or not MAJORITY <= share < 1:
        return None
    return ctx.finding(
        at=ctx.place(target),
        tables=ctx.picture(target),
        fixes=[ctx.fix("balance")],
        labels=ctx.node_label(target),
        share=percent(share),
        count=len(classes),
    )
