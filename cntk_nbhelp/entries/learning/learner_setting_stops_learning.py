from typing import Optional

from cntk_nbhelp.ruleapi import Finding, InspectionContext, code, edits, figure

from ._layers import with_new_weights

NEEDS = ("learners",)

# Each has the variant that explains it, and the test for a value that is worth a trial.
_SUSPECTS = {
    "l2_regularization_weight": ("", lambda value: value >= 1e-3),
    "l1_regularization_weight": ("", lambda value: value >= 1e-4),
    "gradient_clipping_threshold_per_sample": ("clipping", lambda value: value < 0.1),
    "gaussian_noise_injection_std_dev": ("noise", lambda value: value >= 0.01),
    "epsilon": ("epsilon", lambda value: value >= 0.1),
    "momentum": ("momentum", lambda value: value >= 0.999),
}


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report a setting of the learner with which a trial learns next to nothing, if it learns without it."""
    network = ctx.network
    # Weights that have shrunk to almost nothing may still rank the classes rightly.
    has_settings = any(each.settings for each in network.learners)
    if network.has_learned and (not has_settings or network.is_progress(network.loss)):
        return None
    for learner, name in ((learner, name) for learner in network.learners for name in _SUSPECTS):
        (variant, is_suspect), written = _SUSPECTS[name], learner.call and learner.call[name]
        if not learner.call or not written or name not in learner.settings or not is_suspect(learner.settings[name]):
            continue
        own, without = network.trial(anew=True), network.trial(anew=True, without=name)
        reference = min(own.first, network.constant_loss or own.first)
        gained, could_gain = (reference - trial.loss_after for trial in (own, without))
        is_no_better_now = network.loss > without.loss_after or not network.is_progress(network.loss)
        if could_gain > 0.02 * abs(reference) and gained < could_gain / 4 and is_no_better_now:
            usual = ctx.fix("usual", edits.replace(written, "0.9"))
            fix = usual if name == "momentum" else ctx.fix("remove", edits.remove_argument(learner.call, name))
            return ctx.finding(
                variant,
                at=written,
                tables=ctx.picture(),
                fixes=[with_new_weights(fix, ctx)],
                name=code(name),
                value=f"{learner.settings[name]:g}",
                steps=without.steps,
                own=figure(own.loss_after),
                without=figure(without.loss_after),
            )
    return _penalty(ctx)


def _penalty(ctx: InspectionContext) -> Optional[Finding]:
    """Report a term of the loss that depends on the weights alone, if it outweighs the rest."""
    network, loss = ctx.network, ctx.network.nodes[-1]
    if loss.kind != "Plus" or len(loss.operands) != 1 or not loss.parameters or network.has_skill(0.6):
        return None
    if not network.steps_trained or network.is_restarted or not network.has_targets:
        return None
    fit = loss.operands[0]
    own, without = network.trial(anew=True), network.trial(anew=True, part=fit)
    if own.first < 2 * without.first or without.loss_after > 0.95 * fit.signal.total / network.samples:
        return None
    return ctx.finding(
        "penalty",
        at=ctx.place(loss),
        tables=ctx.picture(loss),
        fixes=[ctx.fix("remove")],
        whole=figure(own.first),
        fit=figure(without.first),
        steps=without.steps,
        without=figure(without.loss_after),
    )
