from typing import Optional, Set

from cntk_nbhelp.facts.feed import feed_argument
from cntk_nbhelp.facts.supply import loops_around, row_count, shuffles, training_steps
from cntk_nbhelp.ruleapi import Expr, Finding, InspectionContext, bindings_in, figure, uses

MIN_STEPS = 20
MIN_PARTS = 3  # A larger part may be the training set, and the rest the test set.
CLEARLY_LOWER = 0.4


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report a last minibatch that is answered far better than other data, if the code or its size rules out luck."""
    network, steps = ctx.network, training_steps(ctx.trainer, ctx)
    last, loss, size = network.last_loss, network.survey.loss, network.minibatch_size
    if not steps or network.steps_trained < MIN_STEPS or network.is_restarted:
        return None
    share = last / loss if last is not None and last >= 0 and loss > 0 else None
    feed, skill = feed_argument(steps[0]), network.surveyed_skill or 0
    count = row_count(ctx.supplies)
    is_part = count > MIN_PARTS * size or (
        feed is not None and bool(feed.calls_behind("cntk.io.MinibatchSource.next_minibatch"))
    )
    is_fixed = is_part and skill < 0.97 and (share or 0) < 0.8 and _is_the_same_in_each_round(steps[0], ctx)
    # A small minibatch may be an easy one by chance.
    is_far_lower = share is not None and share < min(CLEARLY_LOWER, 0.5 ** (32 / size))
    is_measured = (
        network.survey.is_wide
        and is_far_lower
        and skill < 0.8
        and network.samples_trained > 2 * count > 2 * MIN_PARTS * size
    )
    if not (is_fixed or is_measured):
        return None
    return ctx.finding(
        "" if is_fixed else "measured",
        at=feed,
        tables=ctx.picture(),
        fixes=[ctx.fix("advance")],
        feed=feed,
        size=round(size),
        count=count,
        last=None if last is None else figure(last),
        loss=figure(loss),
        where=ctx.say("survey" if network.survey.is_wide else "inspected"),
    )


def _is_the_same_in_each_round(step: Expr, ctx: InspectionContext) -> bool:
    feed = feed_argument(step)
    loops = loops_around(step)
    if feed is None or not loops or not uses.runs_once(loops[-1]):
        return False
    is_shuffled = any(loops[-1].contains(call) for call in shuffles(ctx))
    return not is_shuffled and _is_fixed(feed, loops[-1], set())


def _is_fixed(code: Expr, loop: Expr, seen: Set[Expr]) -> bool:
    """Return whether the code calls nothing, and reads nothing that the loop sets to anything but a fixed value."""
    names = {name.spelling for name in code.names()}
    if loop.loop_variable and any(loop.loop_variable.names(name) for name in names):
        return False
    settings = [each for each in bindings_in(loop) if any(each.target.names(name) for name in names)]
    if not seen.isdisjoint(each.target for each in settings):
        return False  # It is computed from its own last value.
    is_plain = all(call.is_method_call("astype", "reshape") for call in code.calls())
    return is_plain and all(each.value and _is_fixed(each.value, loop, seen | {each.target}) for each in settings)
