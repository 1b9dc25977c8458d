from typing import Optional

from cntk_nbhelp.ruleapi import Finding, InspectionContext, edits, figure, ref

NEEDS = ("has_targets",)

CANCELLED = 1e-7


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report a loss of the user's own that is not lowest for the right answer."""
    network = ctx.network
    if network.has_mastered or network.constant_loss is not None:
        return None
    return (_without_minimum(ctx) if network.comparison == "Minus" else None) or _wrong_sign(ctx)


def _without_minimum(ctx: InspectionContext) -> Optional[Finding]:
    """Report wrong answers that the loss does not mind, found by putting them in the place of the output."""
    network = ctx.network
    targets, loss = network.targets, network.nodes[-1]
    step = 3 * float(targets.std()) or 1.0
    right, above, below = (network.loss_of_answer(1, shift) for shift in (0, step, -step))
    difference = next(node for node in network.output.users if node.kind == "Minus")
    if min(above, below) < right < max(above, below):
        variant = "signed"
    elif right < min(above, below) and _lets_errors_cancel(step, right + CANCELLED * (above - right), ctx):
        variant = "cancels"
    else:
        return None
    place = ctx.place(difference)
    is_last = all(node.kind.startswith("Reduce") for node in difference.downstream[1:])
    change = edits.wrap(place, ref("cntk.square")) if place and is_last else None
    return ctx.finding(
        variant,
        at=place or ctx.place(loss),
        tables=ctx.picture(loss),
        fixes=[ctx.fix("square", change)],
        step=figure(step),
        right=figure(right),
        wrong=figure(min(above, below)),
        side=ctx.say("high" if above < below else "low"),
    )


def _lets_errors_cancel(step: float, unpunished: float, ctx: InspectionContext) -> bool:
    """Return whether errors that sum to zero, over a sample's outputs or over the minibatch, cost nothing."""
    network, targets = ctx.network, ctx.network.targets
    if targets.shape[1] > 1 and network.loss_of_answer(1, [step, -step] + [0] * (targets.shape[1] - 2)) < unpunished:
        return True
    return not network.nodes[-1].variable.dynamic_axes and network.loss_of_answer(0, targets.mean(axis=0)) < unpunished


def _wrong_sign(ctx: InspectionContext) -> Optional[Finding]:
    """Report a loss that is lower for the opposite of the right answers. Rewards among its inputs could make it so."""
    network, targets = ctx.network, ctx.network.targets
    loss = network.nodes[-1]
    if network.has_skill(0.3) or network.has_other_inputs:
        return None
    if network.answers(targets) is None:
        right, wrong = network.loss_of_answer(1, 0), network.loss_of_answer(-1, 0)
    else:  # These are fit to stand for probabilities, and for scores.
        right, wrong = network.loss_of_answer(0.8, 0.1), network.loss_of_answer(-0.8, 0.9)
    if not wrong < right - 0.01 * abs(right):
        return None
    place = ctx.place(loss) or ctx.assignment_of(loss.variable)
    is_negated = place and place.operator == "-" and len(place.operands) == 1
    change = edits.replace(place, place.operands[0].text if is_negated else f"-{place.operand}") if place else None
    fixes = [ctx.fix("flip", change)]
    return ctx.finding(at=place, tables=ctx.picture(loss), fixes=fixes, right=figure(right), wrong=figure(wrong))
