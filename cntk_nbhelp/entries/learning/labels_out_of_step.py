import math
from typing import Any, Dict, Optional

from cntk_nbhelp.facts.supply import TrainingData, is_shuffled_by, reorderings, shuffles, value_sources
from cntk_nbhelp.ruleapi import Expr, Finding, InspectionContext, Node, percent

NEEDS = ("has_samples", "has_targets")

MIN_STEPS = 10
NO_SKILL = 0.2
CLEAR_SKILL = 0.5
OFFSETS = (1, -1, 2, -2)


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report code that orders the inputs and the labels differently, if the data or the model shows the damage."""
    network, target = ctx.network, ctx.network.target
    if target is None or target in network.layers or network.steps_trained < MIN_STEPS or network.is_restarted:
        return None
    if network.has_other_inputs:  # With a reward, the labels may be actions that are random on purpose.
        return None
    has_no_skill = (network.surveyed_skill or 0) < NO_SKILL
    is_guessing = has_no_skill or network.survey.loss > 0.85 * (network.constant_loss or math.inf)
    inputs = [node for node in network.layers if not node.operands]
    if network.has_learned:
        return _learned_by_heart(inputs[0], target, ctx)
    if not (is_guessing or (network.pattern_skill or 0) < NO_SKILL):
        return None
    findings = (_reordered(node, target, ctx) or _shifted(node, target, ctx) for node in inputs)
    return next(filter(None, findings), None)


def _learned_by_heart(given: Node, target: Node, ctx: InspectionContext) -> Optional[Finding]:
    """Report a good fit to data that shows no pattern, if just one side of it was ever shuffled."""
    supplies = list(filter(None, map(ctx.supply, (given, target))))
    calls = [call for supply in supplies for call in reorderings(supply, ctx)]
    lone = [call for call in calls if calls.count(call) == 1]
    is_shuffled = len(lone) == 1 and lone[0].name in ("shuffle", "permutation")
    skill = ctx.network.pattern_skill if is_shuffled else None
    return _reordered(given, target, ctx) if skill is not None and skill < NO_SKILL / 2 else None


def _reordered(given: Node, target: Node, ctx: InspectionContext) -> Optional[Finding]:
    """Report a call that reorders only the inputs or only the labels, or rows that are picked by different indices."""
    features, labels = ctx.supply(given), ctx.supply(target)
    if features is None or labels is None or (features.whole is labels.whole and features.whole is not None):
        return None
    common: Dict[str, Any] = {"tables": ctx.picture(target), "fixes": [ctx.fix("shuffle")]}
    for one, own, other, others in ((given, features, target, labels), (target, labels, given, features)):
        call = _one_sided(own, others, ctx)
        if call:
            skill = ctx.network.pattern_skill
            shown = percent(max(skill, 0)) if skill is not None and skill < NO_SKILL else None
            return ctx.finding(
                at=call, call=call, one=ctx.node_label(one), other=ctx.node_label(other), skill=shown, **common
            )
    first, second = (next(iter(each.row_indices), None) for each in (features, labels))
    is_paired = features.held and labels.held and len(features.whole) == len(labels.whole)
    if is_paired and first and second and first.statement == second.statement and _differ(first, second):
        names: Dict[str, Any] = {"one": ctx.node_label(given), "other": ctx.node_label(target)}
        return ctx.finding("index", at=second, call=first, second=second, **names, **common)
    return None


def _one_sided(own: TrainingData, other: TrainingData, ctx: InspectionContext) -> Optional[Expr]:
    """Return a call that reorders one supply alone. A shuffle in place does not reach what was computed before it."""
    shared = [*reorderings(other, ctx), *value_sources(other.data)]
    in_place = [call for call in shuffles(ctx) if is_shuffled_by(call, own) and not is_shuffled_by(call, other)]
    late = [call for call in in_place if other.held and other.held.origin.precedes(call)]
    return next((call for call in reorderings(own, ctx) if call not in shared or call in late), None)


def _differ(first: Expr, second: Expr) -> bool:
    return first.origin.text.replace(" ", "") != second.origin.text.replace(" ", "")


def _shifted(given: Node, target: Node, ctx: InspectionContext) -> Optional[Finding]:
    """Report labels that belong to a neighbouring row."""
    network, signal = ctx.network, given.signal
    rows = signal.rows if signal.samples == target.signal.samples else signal.sequences
    if rows is None or target.signal.sequences is not None or (network.linear_skill(rows) or 0) > NO_SKILL:
        return None
    for offset in OFFSETS:
        shifted = rows[[(row - offset) % len(rows) for row in range(len(rows))]]
        skill = network.linear_skill(shifted) or 0
        if skill > CLEAR_SKILL and not _holds_targets(shifted, network.targets):
            supply = ctx.supply(target)
            return ctx.finding(
                "shifted",
                at=supply.data if supply else ctx.place(target),
                tables=ctx.picture(target),
                fixes=[ctx.fix("shuffle")],
                offset=abs(offset),
                side=ctx.say("later" if offset > 0 else "earlier"),
                skill=percent(skill),
            )
    return None


def _holds_targets(rows: Any, targets: Any) -> bool:
    """Return whether the targets are among the features, as a forecast's are in the next window of its series."""
    return bool((rows.reshape(len(rows), -1) == targets[:, :1]).mean(axis=0).max() > 0.9)
