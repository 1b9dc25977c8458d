"""A trial is a few steps of training on the copy, as the user trains or with one thing changed."""

import itertools
import math
from typing import Any, Dict, List, NamedTuple, Optional, Sequence, Tuple

import cntk

from cntk_nbhelp.live.descriptions import element_count
from cntk_nbhelp.live.graph import DELAYS

from .learners import Recipe
from .model_copy import ModelCopy
from .nodes import Node

MIN_STEPS, MAX_STEPS = 4, 24
USUAL_TRIALS = 6
SPARE_SECONDS = 0.2
BLOWN_UP = 100  # A trial ends once its loss has grown by this factor.

# These rough costs set the length of a trial. A clock would make the findings depend on the machine's load.
_SECONDS_PER_OPERATION = 3e-5
_SECONDS_PER_PRODUCT = 5e-10
_SECONDS_PER_VALUE = 2e-8


class Trial(NamedTuple):
    losses: List[float]  # The first is from before any step.
    loss_after: float = math.inf  # This is measured without dropout, whose noise would hide a slow fall.

    @property
    def steps(self) -> int:
        return len(self.losses) - 1

    @property
    def first(self) -> float:
        return self.losses[0]

    @property
    def last(self) -> float:
        """Return the mean of the last quarter, which evens out dropout and oscillation."""
        ending = self.losses[-max(1, len(self.losses) // 4) :]
        return sum(ending) / len(ending)

    @property
    def gain(self) -> float:
        """Return the share by which the loss fell."""
        return (self.first - self.last) / (abs(self.first) or 1)

    @property
    def rise(self) -> float:
        """Return the highest loss, as a multiple of the first."""
        return 1 + (max(self.losses) - self.first) / (abs(self.first) or 1)

    @property
    def swing(self) -> float:
        """Return `rise` from the lowest loss before, so that it also shows a loss that falls and bounces back."""
        lows = itertools.accumulate(self.losses, min)
        return 1 + max(loss - low for loss, low in zip(self.losses, lows)) / (abs(self.first) or 1)


class Trials:
    def __init__(
        self, copy: ModelCopy, nodes: Sequence[Node], recipes: Sequence[Recipe], samples: int, trained_samples: float
    ) -> None:
        self._copy = copy
        self._recipes = recipes
        self._trained_samples = trained_samples
        # The gradient is scaled to what a minibatch of the size used in training would give.
        is_summed = copy.loss.dynamic_axes and not any(recipe.takes_mean for recipe in recipes)
        self._scale = trained_samples / samples if is_summed else 1.0
        self._steps = min(MAX_STEPS, MIN_STEPS + int(SPARE_SECONDS / USUAL_TRIALS / _seconds_per_step(nodes)))
        self._done: Dict[Tuple[Any, ...], Trial] = {}
        self._built: Optional[Tuple[Tuple[Any, ...], Any, List[Any]]] = None

    def run(
        self,
        *,
        anew: bool,
        factor: float = 1,
        rate: float = 0,
        standardised: Optional[Node] = None,
        without: str = "",
        part: Optional[Node] = None,
    ) -> Trial:
        """Return a trial from the user's weights or `anew`, at the present rate or another `rate`, times `factor`.

        A node's values may be `standardised`, and the learners may go `without` one of their settings, or
        train on just one `part` of the loss.
        """
        key = (anew, factor, rate, standardised, without, part)
        if key not in self._done:
            trainer, learners = self._trainer(standardised, without, part)
            self._copy.restore()
            for recipe, learner in zip(self._recipes, learners):
                learner.reset_smoothed_gradients()
                learner.reset_learning_rate(recipe.schedule((rate or recipe.rate) * factor, self._trained_samples))
                if anew:
                    self._copy.restart(recipe.parameters)
            self._done[key] = self._train(trainer)
        return self._done[key]

    def _train(self, trainer: Any) -> Trial:
        trial, device = Trial([]), cntk.use_default_device()
        while trial.steps < self._steps and (not trial.losses or trial.rise < BLOWN_UP):
            # The feed is already checked and converted, which in a small model takes longer than the step.
            cntk.cntk_py.Trainer.train_minibatch(trainer, self._copy.feed, False, device)
            loss = trainer.previous_minibatch_loss_average / self._scale
            trial.losses.append(loss if math.isfinite(loss) else math.inf)
        return trial._replace(loss_after=trainer.test_minibatch(self._copy.feed))

    def _trainer(self, standardised: Optional[Node], without: str, part: Optional[Node]) -> Tuple[Any, List[Any]]:
        """Return a Trainer and its learners. Only the last is kept, as each holds gradients for all the weights."""
        if self._built is None or self._built[0] != (standardised, without, part):
            self._built = None
            loss = cntk.combine([self._copy.variables[part] if part else self._copy.loss])
            if standardised:
                variable = self._copy.variables[standardised]
                shift, spread = (each.astype(variable.dtype) for each in standardisation(standardised))
                loss = self._copy.loss_with(standardised, (variable - shift) * (1 / spread))
            learners = [recipe.learner(self._scale, without) for recipe in self._recipes]
            scaled = loss if self._scale == 1 else loss * self._scale
            self._built = (standardised, without, part), cntk.Trainer(None, (scaled, loss), learners), learners
        return self._built[1:]


def standardisation(node: Node) -> Tuple[Any, Any]:
    """Return what to subtract from a node's values and what to divide them by: for each feature if they are few."""
    rows = node.signal.rows
    if node.shape != rows.shape[1:]:
        return rows.mean(keepdims=True).ravel(), rows.std(keepdims=True).ravel()
    spread = rows.std(axis=0)
    spread[spread == 0] = spread.max()
    return rows.mean(axis=0), spread


def _seconds_per_step(nodes: Sequence[Node]) -> float:
    """Return a rough estimate of the time for one training step, from the sizes of the nodes alone."""
    seconds = 0.0
    for node in nodes:
        signal, weights = node.signal, sum(element_count(each.shape) for each in node.parameters)
        positions = abs(element_count(node.shape[1:])) if "Convolution" in node.kind else 1
        is_in_loop = any(each.kind in DELAYS for each in node.operands)
        repeats = 5 * signal.samples / len(signal.sequences) if is_in_loop else 1
        seconds += repeats * _SECONDS_PER_OPERATION + weights * positions * signal.samples * _SECONDS_PER_PRODUCT
        seconds += (weights + signal.samples * abs(element_count(node.shape))) * _SECONDS_PER_VALUE
    return seconds
