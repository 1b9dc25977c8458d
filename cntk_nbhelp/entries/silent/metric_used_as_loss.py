from typing import Iterator, List, Optional

from cntk_nbhelp.facts.criterion import (
    CRITERION_USERS,
    ERROR_RATE,
    REDUCTIONS,
    SOFTMAX_LOSS,
)
from cntk_nbhelp.facts.tensors import (
    has_weights,
)
from cntk_nbhelp.facts.trainer import call_that_made
from cntk_nbhelp.ruleapi import UNKNOWN, CellContext, Expr, Finding, FixDraft, code, edits, live, ref, roles

TRIGGER_NAMES = CRITERION_USERS

MAX_DEPTH = 4
_METRICS = (ERROR_RATE, "cntk.edit_distance_error", "cntk.not_equal")


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report a criterion whose first part only counts mistakes."""
    if any(ctx.mentions(metric.rpartition(".")[2]) for metric in _METRICS):
        yield from list(_in_source(ctx)) or _in_trainers(ctx)


def _in_source(ctx: CellContext) -> Iterator[Finding]:
    written = [call["criterion"] for call in ctx.calls_run(roles.TRAINER)]
    written += [call.receiver for call in ctx.calls_run("cntk.Function.train")]
    for loss, *others in (_parts(criterion) for criterion in written if criterion):
        metric = _metric_in(loss)
        if metric:
            is_loss_second = others and others[0].origin.spelling and others[0].origin.target not in _METRICS
            real_loss = others[0] if is_loss_second else None
            yield ctx.finding(at=loss, fixes=[_fix(loss, real_loss, metric, ctx)], loss=loss, metric=metric.name)


def _in_trainers(ctx: CellContext) -> Iterator[Finding]:
    """Report a criterion that the source does not spell out."""
    if not ctx.new_criteria or ctx.is_reported:
        return
    for trainer in ctx.trainers:
        if live.is_only_error_rate(trainer.loss_function):
            made, metric = call_that_made(trainer, ctx), "classification_error"
            loss = ctx.label(trainer.loss_function, code(metric))
            yield ctx.finding(at=made and made["criterion"], loss=loss, metric=metric)


def _metric_in(loss: Expr, depth: int = 0) -> Optional[Expr]:
    """Return the metric, if the loss is no more than that: averaged, scaled, or with a penalty on the weights."""
    origin = loss.origin
    if depth > MAX_DEPTH or not all(each.was_reached for each in loss.trail[1:]):
        return None
    if origin.is_call_of(*_METRICS):
        return origin
    parts = origin.arguments[:1] if origin.is_call_of(*REDUCTIONS) else origin.operands
    metrics = [_metric_in(part, depth + 1) for part in parts]
    if any(metrics) and all(metric or _has_no_data(part) for part, metric in zip(parts, metrics)):
        return next(filter(None, metrics))
    return None


def _has_no_data(term: Expr) -> bool:
    origin = term.origin
    if origin.is_literal or origin.is_call_of(*roles.PARAMETERS) or live.is_number(term.value):
        return True
    if origin.is_attribute and origin.owner and origin.spelling != "output":  # A layer's weights are read so.
        return term.is_cntk("Parameter") or (term.value is UNKNOWN and has_weights(origin.owner))
    parts = origin.arguments[:1] if origin.is_call_of(*REDUCTIONS, "cntk.square", "cntk.abs") else origin.operands
    return bool(parts) and all(map(_has_no_data, parts))


def _parts(criterion: Expr) -> List[Expr]:
    """Return the loss and the metric of a tuple, a `combine` or a function under `@Function`."""
    origin = criterion.origin
    results = origin.binding.target.results if origin.is_name and origin.binding else []
    if len(results) == 1:
        origin = results[0].origin
    if origin.is_call_of("cntk.combine") and origin.positional:
        return origin.positional if len(origin.positional) > 1 else _parts(origin.positional[0])
    return origin.items or [criterion]


def _fix(loss: Expr, real_loss: Optional[Expr], metric: Expr, ctx: CellContext) -> FixDraft:
    if real_loss and real_loss.holder == loss.holder and not loss.origin.operator:
        return ctx.fix("swap", edits.swap(loss, real_loss))
    return ctx.fix(
        "replace", edits.replace(metric.function, ref(SOFTMAX_LOSS)) if metric.target == ERROR_RATE else None
    )
