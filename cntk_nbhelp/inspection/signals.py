"""Compute the statistics of a node's values, and how well those values predict the targets."""

from typing import Any, List, Optional

import numpy as np

from .nodes import Signal

MAX_ROWS = 256
MAX_COLUMNS = 1024
MAX_PADDED = 32
MAX_VALUES = 100_000
FLAT_SLOPE = 0.02  # This is relative to the steepest slope of the function.
MIN_PROBED_ROWS = 24
MASK, MAX_SCORE = 1e20, 1e4


def signal_of(value: Any, variable: Any) -> Signal:
    """Return the statistics of a CNTK Value, leaving out the padding of its sequences."""
    data, axes = value.data.asarray(), len(variable.dynamic_axes)
    if (
        -np.inf < data.min() < -MASK and abs(data.max()) < MAX_SCORE
    ):  # Attention hides padding from its softmax with -1e30.
        data = np.where(data < -MASK, 0, data)
    count = int(np.prod(data.shape[:axes]))
    data = data.reshape(*data.shape[:axes], -1) if axes else data.reshape(1, -1)
    columns = _thinned(data.shape[-1], MAX_COLUMNS)
    sequences = across = None
    padding = (0.0, 0.0)
    if axes == 2:
        is_step = value.mask > 0 if value.masked_count() else np.ones(data.shape[:2], bool)
        some = _thinned(len(data), MAX_ROWS)
        steps = [each[:, columns][mask] for each, mask in zip(data[some], is_step[some]) if mask.any()]
        sequences = np.array([[each[0], each.mean(axis=0), each[-1]] for each in steps], float)
        # A recurrence changes from step to step even with no input, so sequences are compared at the same step.
        shared = _thinned(min(map(len, steps)), 16)
        across = np.array([each[: min(map(len, steps))][shared].ravel() for each in steps], float)
        padding = _padding(steps), _padding([each[::-1] for each in steps])
        data = data[is_step]
        count = len(data)
    rows = data[_thinned(len(data), MAX_ROWS)][:, columns].astype(float)
    compared = across if across is not None and len(across) > 1 else rows
    low, high = float(data.min()), float(data.max())
    spread = float(np.sqrt(compared.var(axis=0).mean()))
    is_finite = bool(np.isfinite([low, high]).all())
    total = float(data.sum(dtype=float))
    return Signal(rows, sequences, count, total, size_of(rows), spread, low, high, is_finite, padding)


def _padding(sequences: List[Any]) -> float:
    """Return the share of the steps that repeat, from the start, the step with which most sequences start."""
    some = sequences[:MAX_PADDED]
    filler = np.median([each[0] for each in some], axis=0)
    runs = [np.cumprod((each == filler).all(axis=1)).sum() for each in some]
    return float(sum(run for run in runs if run > 1) / sum(map(len, some)))


def _thinned(count: int, limit: int) -> Any:
    """Return an index that picks at most `limit` of `count` items, always the same ones, in no regular pattern."""
    if count <= limit:
        return slice(None)
    return np.unique((np.arange(limit) * 0.6180339887 % 1 * count).astype(int))


def size_of(array: Any) -> float:
    """Return the root mean square, or the largest magnitude if that is zero or not finite."""
    largest = max(float(array.max()), -float(array.min()))
    if not 0 < largest < np.inf:
        return abs(largest)
    sample = array.ravel()[_thinned(array.size, MAX_VALUES)].astype(float)
    return float(np.sqrt(np.mean(sample**2)) or largest / np.sqrt(array.size))


def flat_share(kind: str, rows: Any) -> float:
    """Return the share of the results of a sigmoid or a tanh at which its slope is nearly zero."""
    slope = 1 - rows**2 if kind == "Tanh" else 4 * rows * (1 - rows)
    return float(np.mean(slope < FLAT_SLOPE))


def is_one_hot(rows: Any) -> bool:
    return bool(rows.shape[1] > 1 and np.allclose(rows.sum(axis=1), 1, atol=0.01) and (rows.max(axis=1) > 0.5).all())


def skill_of(guesses: Any, targets: Any) -> Optional[float]:
    """Return 1 for perfect guesses and 0 for those as good as the best constant; None if a constant is perfect.

    Classes are scored by the share of wrong answers, and other targets by the squared error.
    """
    if is_one_hot(targets):
        classes = targets.argmax(axis=1)
        error = np.mean(guesses.argmax(axis=1) != classes)
        constant_error = 1 - np.bincount(classes).max() / len(classes)
    else:
        error, constant_error = np.mean((guesses - targets) ** 2), targets.var(axis=0).mean()
    return float(1 - error / constant_error) if constant_error > 0 else None


def answers(guesses: Any, targets: Any) -> Any:
    """Return the class that each row stands for, or None if the targets are neither one-hot nor one 0 or 1."""
    if is_one_hot(targets):
        return guesses.argmax(axis=1)
    is_binary = targets.shape[1] == 1 and np.isin(targets, (0, 1)).all()
    return _is_yes(guesses)[:, 0].astype(int) if is_binary else None


def _is_yes(guesses: Any) -> Any:
    """Return which guesses mean yes: above 0 for scores, and above a half for probabilities."""
    return guesses > (0 if guesses.min() < -0.5 else 0.5)


def model_skill(guesses: Any, targets: Any) -> Optional[float]:
    """Return the skill of a model's output. Yes-or-no guesses count as answers, be they probabilities or scores."""
    if not is_one_hot(targets) and np.isin(targets, (0, 1)).all():
        guesses = targets + np.where(_is_yes(guesses) == targets, 0, 0.5**0.5)  # Half wrong is as good as a constant.
    return skill_of(guesses, targets)


def constant_loss(comparison: str, targets: Any) -> Optional[float]:
    """Return the lowest loss that an output can have if it ignores the input."""
    if comparison == "SquaredError":
        return float(targets.var(axis=0).sum())
    if comparison == "BinaryCrossEntropy":
        mean = targets.mean(axis=0)
        shares = np.concatenate([mean, 1 - mean])
        return float(-(shares[shares > 0] * np.log(shares[shares > 0])).sum())
    if comparison != "CrossEntropyWithSoftmax" or not is_one_hot(targets):
        return None
    # A few rows of many classes would flatter a constant that knew them, so each row is guessed from the others.
    (rows, classes), answers = targets.shape, targets.argmax(axis=1)
    chances = (np.bincount(answers)[answers] - 1 + 1 / classes) / rows
    return float(min(np.log(classes), -np.log(chances).mean()))


def linear_skill(values: Any, targets: Any) -> Optional[float]:
    """Return the skill of a ridge regression from the values to the targets, on samples that it was not fitted to."""
    if len(values) != len(targets) or len(values) < MIN_PROBED_ROWS:
        return None
    centred = values.reshape(len(values), -1) - values.mean(axis=0).ravel()
    return _held_out_skill(centred @ centred.T, targets)


def pattern_skill(values: Any, targets: Any) -> Optional[float]:
    """Return the better skill of a linear and a curved fit, with all features at one scale. It needs no model."""
    if len(values) != len(targets) or len(values) < MIN_PROBED_ROWS or not np.isfinite(values).all():
        return None
    scaled = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-30)
    products = scaled @ scaled.T
    distances = np.add.outer(np.diag(products), np.diag(products)) - 2 * products
    nearness = np.exp(-2 * distances / (distances.mean() or 1))
    nearness += nearness.mean() - np.add.outer(nearness.mean(axis=0), nearness.mean(axis=0))
    skills = [_held_out_skill(each, targets) for each in (products, nearness)]
    return max((each for each in skills if each is not None), default=None)


def _held_out_skill(similarity: Any, targets: Any) -> Optional[float]:
    """Return the leave-one-out skill of the best of a few ridge regressions on these similarities between samples."""
    strengths, directions = np.linalg.eigh(similarity / (np.trace(similarity) / len(targets) or 1))
    fits = []
    for ridge in (0.01, 0.3, 3):
        hat = (directions * (strengths / (strengths + ridge))) @ directions.T + 1 / len(targets)
        # This is the closed form of fitting to all samples but one, and predicting that one.
        fits.append(targets - (targets - hat @ targets) / (1 - np.diag(hat))[:, None])
    return skill_of(min(fits, key=lambda fit: np.mean((fit - targets) ** 2)), targets)
