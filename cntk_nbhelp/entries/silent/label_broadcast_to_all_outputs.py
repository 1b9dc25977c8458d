from typing import Any, Iterator, List, Tuple

from cntk_nbhelp.facts.criterion import (
    CRITERION_USERS,
    ERROR_RATE,
    REDUCTIONS,
    SOFTMAX_LOSS,
    Criterion,
    criteria,
    criterion_of,
    written_out,
)
from cntk_nbhelp.facts.feed import data_fed, streams_fed
from cntk_nbhelp.ruleapi import CellContext, Expr, Finding, code, edits, live, ref, roles

from ._indices import values_of
from ._weights import numpy

TRIGGER_NAMES = (*roles.LOSSES, *REDUCTIONS, *CRITERION_USERS)


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report one label value that is compared with several outputs, once it is seen to stand for a class.

    A real number may be broadcast on purpose, as it is for quantiles or an ensemble of heads.
    """
    built = [each for each in (*criteria(ctx, *roles.LOSSES), *written_out(ctx)) if _is_broadcast(each)]
    wrong = [loss for loss in built if _scores_classes(loss, ctx)]
    if wrong or ctx.is_reported:
        yield from (_in_known_loss(loss, ctx) for loss in wrong)
    elif not ctx.trainers or any(_lone_label(trainer) is not None for trainer in ctx.trainers):
        yield from [_in_known_loss(loss, ctx) for loss in _fed_classes(built, ctx)] or _in_any_loss(ctx)


def _is_broadcast(loss: Criterion) -> bool:
    shape = loss.output.shape or ()
    if loss.call.is_call_of(SOFTMAX_LOSS) and not loss.call["axis"]:
        return False  # This raises when it is used, and gets its card then.
    is_spread_out = len(shape) == 1 and shape[0] > 1 and loss.target.shape in ((), (1,))
    return is_spread_out and loss.output.is_learned and loss.target.is_input


def _scores_classes(loss: Criterion, ctx: CellContext) -> bool:
    """Return whether the graph itself shows that the outputs are one for each class."""
    has_softmax = loss.output.activation == live.SOFTMAX or loss.call.calls_behind(SOFTMAX_LOSS, "cntk.log_softmax")
    return bool(has_softmax or _metrics(loss, ctx))


def _metrics(loss: Criterion, ctx: CellContext) -> List[Criterion]:
    written = (criterion_of(call, ctx) for call in ctx.calls(ERROR_RATE))
    metrics = criteria(ctx, ERROR_RATE) or filter(None, written)
    return [each for each in metrics if each.target_code.origin == loss.target_code.origin]


def _fed_classes(built: List[Criterion], ctx: CellContext) -> Iterator[Criterion]:
    """Yield the losses that the cell trained, and whose label it fed with class numbers."""
    calls = (call for each in ctx.calls_run(*roles.TRAINING) for call in each.calls_behind(*roles.LOSSES, *REDUCTIONS))
    trained = filter(None, (criterion_of(call, ctx) for call in calls))
    for loss in {each.call: each for each in (*trained, *built) if _is_broadcast(each)}.values():
        given = (data for key, data in _keyed_training_data(ctx) if key.origin == loss.target_code.origin)
        if loss.output.shape and any(_are_classes(data, loss.output.shape[0], ctx) for data in given):
            yield loss


def _keyed_training_data(ctx: CellContext) -> List[Tuple[Expr, Expr]]:
    return [(key, data) for key, data in (*data_fed(ctx, *roles.TRAINING), *streams_fed(ctx)) if key]


def _are_classes(data: Expr, count: int, ctx: CellContext) -> bool:
    """Return whether the data has a value for each output. Zeros and ones may be one answer for many heads."""
    values = values_of(data, ctx)
    seen = set(numpy().unique(values)) if values is not None else set()
    return seen <= set(range(count)) and len(seen) >= min(count, 3)


def _in_known_loss(loss: Criterion, ctx: CellContext) -> Finding:
    shape, label_shape = loss.output.shape or (), loss.target.shape or ()
    encoded = f"{ref('cntk.one_hot')}({loss.target_code.text}, {shape[0]})"
    if label_shape:
        encoded = f"{ref('cntk.reshape')}({encoded}, {shape})"
    changes = [edits.replace(each.target_code, encoded) for each in (loss, *_metrics(loss, ctx))]
    return ctx.finding(
        at=loss.call,
        fixes=[ctx.fix("one_hot", changes), ctx.fix("one_output")],
        comparisons=[
            live.compare_shapes("Shapes", (loss.output_code.text, shape), (loss.target_code.text, label_shape))
        ],
        label=loss.target_code,
        label_shape=label_shape,
        output=loss.output_code,
        count=shape[0],
        loss=ctx.say("own_loss") if loss.call.is_call_of(*REDUCTIONS) else code(loss.call.name),
    )


def _lone_label(trainer: Any) -> Any:
    """Return the one input that a Trainer's loss has beside its model's, if that has a single value."""
    own = {each.uid for each in trainer.model.arguments} if trainer.model is not None else set()
    labels = [each for each in trainer.loss_function.arguments if each.uid not in own and each.shape in ((), (1,))]
    return labels[0] if len(labels) == 1 else None


def _in_any_loss(ctx: CellContext) -> Iterator[Finding]:
    """Report a loss of the user's own, which only the live graph shows."""
    for trainer in ctx.trainers:
        label, model = _lone_label(trainer), trainer.model
        shape: Tuple[int, ...] = model.outputs[0].shape if model is not None else ()
        if (
            label is None
            or len(shape) != 1
            or shape[0] < 3
            or not live.is_broadcast_in_loss(label, shape, trainer.loss_function)
        ):
            continue
        for key, data in _keyed_training_data(ctx):
            if live.same(key.value, label) and _are_classes(data, shape[0], ctx):
                output = ctx.label(model, "the model")
                yield ctx.finding("fed", at=key, label=key, label_shape=label.shape, output=output, count=shape[0])
