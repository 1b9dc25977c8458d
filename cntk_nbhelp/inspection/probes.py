"""Answer questions by running the copy, with the user's weights, on other values for one node."""

from typing import Any

import cntk
import numpy as np

from .measuring import readable
from .model_copy import ModelCopy
from .nodes import Node
from .signals import signal_of, size_of


def loss_of_answer(copy: ModelCopy, output: Node, target: Any, scale: float, shift: Any) -> float:
    """Return the total loss if the output were the targets times `scale`, plus `shift`."""
    right = readable(copy.variables[target])
    loss = copy.loss_with(output, right * scale + np.resize(shift, right.shape).astype(right.dtype))
    value = loss.eval({each: copy.feed[each] for each in loss.arguments}, as_numpy=False)
    return signal_of(value, loss.output).total


def share_reaching_start(copy: ModelCopy, sequence: Node) -> float:
    """Return the gradient at the first step as a share of that at the last. A zero added at each end receives it."""
    values = copy.variables[sequence]
    first, last = (cntk.parameter(values.shape, 0, values.dtype) for _ in range(2))
    probed = values + first * cntk.sequence.is_first(values) + last * cntk.sequence.is_last(values)
    copy.restore()
    gradients = copy.loss_with(sequence, probed).grad(copy.feed, wrt=[first, last])
    return size_of(gradients[first]) / (size_of(gradients[last]) or np.nan)
