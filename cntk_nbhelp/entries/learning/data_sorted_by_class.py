from typing import Any, Optional

from cntk_nbhelp.facts.supply import TrainingData, is_shuffled, training_steps
from cntk_nbhelp.ruleapi import Expr, Finding, InspectionContext, Node, edits, live, percent, roles

NEEDS = ("has_samples", "has_targets")

POOR = 0.85
WRONG = 0.7  # At this loss, the right class has a probability of a half.
MIN_RUN = 16
MAX_ROWS = 200_000


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report labels in runs longer than a minibatch, if training keeps their order and the model is poor."""
    network, target = ctx.network, ctx.network.target
    if target is None or target.signal.sequences is not None or network.steps_trained < 2 or network.is_restarted:
        return None
    supply = ctx.supply(target)
    if supply is None or not live.is_array(supply.whole):
        return _from_reader(target, ctx)
    whole = supply.whole[:MAX_ROWS]
    runs, answers = _count_runs(whole), network.answers(network.survey.guesses)
    is_grouped = answers is not None and 1 < runs <= 2 * max(2, whole[0].size)
    is_ordered = answers is None and whole[0].size == 1 and runs > 1 and _is_sorted(whole.ravel())
    run = len(whole) / (runs if is_grouped else 4)
    if not (is_grouped or is_ordered) or run < max(MIN_RUN, network.minibatch_size) or not _keeps_order(supply, ctx):
        return None
    if not _is_poor(ctx):
        return None
    return ctx.finding(
        "" if is_grouped else "values",
        at=supply.data,
        tables=ctx.picture(target),
        fixes=[ctx.fix("shuffle")],
        labels=ctx.node_label(target),
        count=len(whole),
        runs=runs,
        wrong=percent((answers != network.answers(network.survey.targets)).mean()) if is_grouped else None,
        favourite=percent(max((answers == each).mean() for each in set(answers))) if is_grouped else None,
    )


def _is_sorted(values: Any) -> bool:
    return bool((values[1:] >= values[:-1]).all() or (values[1:] <= values[:-1]).all())


def _count_runs(rows: Any) -> int:
    """Return the number of stretches of equal rows."""
    return 1 + int((rows[1:] != rows[:-1]).reshape(len(rows) - 1, -1).any(axis=1).sum()) if len(rows) > 1 else 1


def _keeps_order(supply: TrainingData, ctx: InspectionContext) -> bool:
    """Return whether training takes the rows in the order in which they are stored."""
    index = next(iter(supply.row_indices), None)
    if index is None:
        return supply.held is None
    is_slice = any(each.bounds or each.is_call_of("builtins.slice", "numpy.arange") for each in index.upstream)
    return is_slice and not is_shuffled(supply, ctx)


def _is_poor(ctx: InspectionContext) -> bool:
    """Return whether the model is poor. If only one class was seen of it, its last minibatch has to tell."""
    network = ctx.network
    if network.surveyed_skill is not None:
        return network.surveyed_skill < POOR
    return network.last_loss is not None and network.last_loss < network.loss / 2 and network.loss > WRONG


def _from_reader(target: Node, ctx: InspectionContext) -> Optional[Finding]:
    """Report long runs of one class in a minibatch from a reader that has `randomize=False`."""
    network, rows = ctx.network, ctx.network.targets
    runs, setting = _count_runs(rows), _randomize_off(ctx)
    if setting is None or not network.has_classes or len(rows) < runs * MIN_RUN or network.has_mastered:
        return None
    return ctx.finding(
        "reader",
        at=setting,
        tables=ctx.picture(target),
        fixes=[ctx.fix("randomize", edits.set_value(setting, "True"))],
        count=len(rows),
        runs=runs,
    )


def _randomize_off(ctx: InspectionContext) -> Optional[Expr]:
    steps = training_steps(ctx.trainer, ctx)
    readers = steps[0].calls_behind(roles.MINIBATCH_SOURCE) if steps else []
    setting = readers[0]["randomize"] if readers else None
    return setting if setting and setting.value is False else None
