"""Find the Trainer that was used last, and a minibatch for it, without running the user's code."""

from typing import Any, Dict, List, Optional

from cntk_nbhelp.ruleapi import Context, live

from .feed import feed_argument
from .supply import is_partly_replaced, rows_from_all_over, supplies_of, training_steps

FEW_SAMPLES = 32
USUAL_SAMPLES = 64


def last_trainer(ctx: Context) -> Optional[Any]:
    """Return the only Trainer that has a name, or else that of the latest `train_minibatch`."""
    trainers = ctx.trainers
    if len(trainers) == 1:
        return trainers[0]
    used = (ctx.value(step.receiver) for step in ctx.calls("cntk.Trainer.train_minibatch"))
    return next((each for each in used if live.is_cntk(each, "Trainer")), None)


def last_minibatch(trainer: Any, ctx: Context) -> Optional[Dict[Any, Any]]:
    """Return the last feed. If that is gone or small, return rows from all over the arrays that it was cut from."""
    feeds = filter(None, map(feed_argument, training_steps(trainer, ctx)))
    written = [feed.value for feed in feeds if not (feed.is_dict and is_partly_replaced(feed, ctx))]
    candidates = [*written, *(value for _, value in ctx.variables)]
    last = next((feed for feed in candidates if type(feed) is dict and _feeds_every_input(feed, trainer)), None)
    if last and min(map(_sample_count, last.values())) >= FEW_SAMPLES:
        return last
    return rows_from_all_over(trainer, supplies_of(trainer, ctx), USUAL_SAMPLES) or last


def unfed_inputs(feed: Dict[Any, Any], trainer: Any) -> List[Any]:
    """Return the inputs of the loss that a dict has no key for."""
    keys: List[Any] = [key if type(key) is str else live.identity(key) for key in feed]
    return [
        each for each in trainer.loss_function.arguments if live.identity(each) not in keys and each.name not in keys
    ]


def _feeds_every_input(feed: Dict[Any, Any], trainer: Any) -> bool:
    """Return whether a dict has data for each input. One that maps them to a reader's streams has not."""
    return not unfed_inputs(feed, trainer) and all(map(_sample_count, feed.values()))


def _sample_count(data: Any) -> int:
    """Return the number of samples in what is fed, or 0 if it is no data."""
    if live.is_cntk(data, "MinibatchData"):
        return data.num_samples
    if type(data) is list:
        return len(data)
    is_data = live.is_array(data) or live.is_sparse_matrix(data) or live.is_cntk(data, "Value")
    return data.shape[0] if is_data and data.shape else 0
