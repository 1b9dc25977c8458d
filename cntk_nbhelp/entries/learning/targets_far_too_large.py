from typing import Optional

from cntk_nbhelp.ruleapi import Finding, InspectionContext, figure

NEEDS = ("has_targets",)

HUGE = 300
LARGE = 30
TINY = 0.003


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report targets far from unit size, if training has left the output no better than their mean."""
    network, target = ctx.network, ctx.network.target
    is_regression = network.comparison in ("SquaredError", "Minus")
    if target is None or not is_regression or not network.steps_trained or network.has_skill(0.1):
        return None
    size = target.signal.size
    if not (size > HUGE or 0 < size < TINY or (size > LARGE and _trains_smoothly(ctx))):
        return None
    return ctx.finding(
        "tiny" if size < TINY else "",
        at=ctx.place(target),
        fixes=[ctx.fix("standardise")],
        tables=ctx.picture(target),
        targets=ctx.node_label(target),
        size=figure(size),
    )


def _trains_smoothly(ctx: InspectionContext) -> bool:
    """Return whether the loss falls in a trial, so that the rate is not what holds the model back."""
    trial = ctx.network.trial(anew=True) if ctx.network.learners else None
    return trial is not None and trial.rise < 2 and trial.gain > 0.005
