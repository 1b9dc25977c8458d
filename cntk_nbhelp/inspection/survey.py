"""Measure how the model does on rows from all over its training data, which one minibatch may not stand for."""

from typing import Any, Callable, Dict, Iterable, List, NamedTuple, Optional, Sequence

import cntk
import numpy as np

from .measuring import signals_on
from .model_copy import ModelCopy
from .nodes import Node, Signal

ROWS = 192
MIN_BATCH = 16
MAX_BATCHES = 4

Sampler = Callable[[int, int], Optional[Dict[Any, Any]]]  # It is told how many rows to give, and how many to skip.


class DataSurvey(NamedTuple):
    is_wide: bool  # If not, it is only of the inspected minibatch.
    loss: float
    input_size: float  # This is that of the first input.
    guesses: Any
    targets: Any  # This is None unless each row is what the same row of the guesses should be.
    features: Any  # This has a row of the inputs' values for each row of the targets, or is None.


def _other_minibatches(sampler: Sampler, copy: ModelCopy, nodes: Sequence[Node]) -> List[Dict[Node, Signal]]:
    """Return the values on a few minibatches of the inspected one's size, or none if the rows do not fit the inputs."""
    size = min(ROWS, max(MIN_BATCH, *(value.shape[0] for value in copy.feed.values() if value.shape)))
    feeds = filter(None, (sampler(size, skipped) for skipped in range(0, ROWS, size)[:MAX_BATCHES]))
    return _measured(feeds, copy, nodes)


def last_loss(trainer: Any, last_fed: Optional[Dict[Any, Any]], copy: ModelCopy, loss: Node) -> Optional[float]:
    """Return the loss of the last minibatch that was trained on, if the Trainer or a variable still tells."""
    if not loss.variable.dynamic_axes:
        return None
    try:
        return trainer.previous_minibatch_loss_average if trainer.previous_minibatch_sample_count else None
    except RuntimeError:  # Testing erases it.
        signals = [batch[loss] for batch in _measured([last_fed] if last_fed else [], copy, [loss])]
        return signals[0].total / signals[0].samples if signals else None


def _measured(feeds: Iterable[Dict[Any, Any]], copy: ModelCopy, nodes: Sequence[Node]) -> List[Dict[Node, Signal]]:
    """Return the nodes' values on each feed that fits the inputs, or none if CNTK refuses one."""
    try:
        converted = (cntk.internal.sanitize_var_map(list(feed), feed) for feed in feeds if _fits(feed))
        return [signals_on(feed, copy, nodes) for feed in converted]
    except (TypeError, ValueError, RuntimeError):  # The arrays may have been changed since they were trained on.
        return []


def _fits(feed: Dict[Any, Any]) -> bool:
    """Return whether all the inputs of a feed are dense, and each row has its input's shape."""
    for variable, rows in feed.items():
        shapes = {np.shape(row)[len(variable.dynamic_axes) - 1 :] or (1,) for row in rows}
        if variable.is_sparse or not variable.dynamic_axes or shapes != {variable.shape or (1,)}:
            return False
    return True


def survey_of(
    copy: ModelCopy,
    sampler: Optional[Sampler],
    inputs: Sequence[Node],
    output: Node,
    target: Optional[Node],
    loss: Node,
) -> DataSurvey:
    """Return the survey of the training data, or if that is not at hand, of the inspected minibatch."""
    nodes = list(filter(None, [*inputs, output, target, loss]))
    others = _other_minibatches(sampler, copy, nodes) if sampler else []
    batches = others or [{node: node.signal for node in nodes}]
    columns = [[_features(batch[node], batch[output]) for node in inputs] for batch in batches]
    is_aligned = inputs and all(each is not None for batch in columns for each in batch)
    return DataSurvey(
        bool(others),
        sum(batch[loss].total for batch in batches) / sum(batch[loss].samples for batch in batches),
        batches[0][inputs[0]].size if inputs else 0.0,
        np.vstack([batch[output].rows for batch in batches]),
        np.vstack([batch[target].rows for batch in batches]) if target else None,
        np.vstack([np.hstack(batch) for batch in columns]) if is_aligned else None,
    )


def _features(given: Signal, output: Signal) -> Any:
    """Return a row for each row of the output. A sequence with one output is summed up by its ends and its mean."""
    if given.samples == output.samples:
        return given.rows
    is_summed_up = given.sequences is not None and len(given.sequences) == len(output.rows)
    return given.sequences.reshape(len(output.rows), -1) if is_summed_up else None
