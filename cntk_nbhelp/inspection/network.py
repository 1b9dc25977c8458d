"""A Network is the measured model: its nodes, which are the output and the targets, and how well it has learned."""

from typing import Any, List, Optional, Sequence, Tuple

import numpy as np

from cntk_nbhelp.cached_property import cached_property
from cntk_nbhelp.facts.feed import inputs_of
from cntk_nbhelp.live.objects import identity, is_cntk, same
from cntk_nbhelp.semantic.expr import Expr

from . import probes, signals
from .learners import recipe_of
from .measuring import MAX_DENSIFIED, measure_values, measure_weights
from .model_copy import ModelCopy
from .nodes import INPUT, Node, nodes_of, reached
from .survey import Sampler, last_loss, survey_of
from .trials import Trial, Trials

LEARNED_WELL = 0.8
MASTERED = 0.97
MIN_SAMPLES = 8
BLOWN_UP_WEIGHTS = 1e12

_COMPARISONS = ("CrossEntropyWithSoftmax", "BinaryCrossEntropy", "SquaredError", "ForwardBackward")


class Network:
    def __init__(self, trainer: Any, feed: Any, learner_calls: Sequence[Expr], sampler: Sampler, last_fed: Any) -> None:
        self._loss_function = trainer.loss_function  # The nodes expire with it.
        self.nodes = nodes_of(self._loss_function)
        self.output, self.target, self.comparison = _output_and_target(self.nodes, trainer.model)
        within = set(self.output.upstream)
        self.layers = [node for node in self.nodes if node in within]  # These lead from the inputs to the output.
        self.weighted = [node for node in self.layers if node.parameters]

        copy = ModelCopy(self.nodes, feed, inputs_of(trainer, "train_minibatch"))
        learners = trainer.parameter_learners
        owned = [[copy.parameters[key] for key in map(identity, each.parameters)] for each in learners]
        calls = learner_calls if len(learner_calls) == len(learners) else [None] * len(learners)
        self.steps_trained: int = learners[0].total_number_of_minibatches_seen()
        self.samples_trained: int = learners[0].total_number_of_samples_seen()
        self.sweeps_trained: int = learners[0].total_number_of_sweeps_seen()  # Only a reader counts these.
        self.is_from_reader = type(feed) is dict and any(is_cntk(each, "MinibatchData") for each in feed.values())
        self.minibatch_size = self.samples_trained / (self.steps_trained or 1)

        # Weights that have blown up show nothing, so the copy then starts anew.
        learned = [parameter for own in owned for parameter in own]
        self.is_restarted = not all(signals.size_of(each.value) < BLOWN_UP_WEIGHTS for each in learned)
        if self.is_restarted:
            copy.restart(learned)
        measure_values(copy, self.nodes)
        self.samples = next(node for node in self.nodes[-1].upstream if node.variable.dynamic_axes).signal.samples
        self.loss = self.nodes[-1].signal.total / self.samples

        # This comes before all that trains, which would move the statistics of a batch normalisation.
        inputs = [node for node in self.layers if node.kind == INPUT]
        target = self.target if self.has_targets else None
        self.survey = survey_of(
            copy, sampler if self.steps_trained else None, inputs, self.output, target, self.nodes[-1]
        )
        self.last_loss = last_loss(trainer, last_fed, copy, self.nodes[-1]) if self.steps_trained else None
        measure_weights(copy, self.nodes, learned, self.samples)

        size = self.minibatch_size or self.samples
        recipes = [recipe_of(*each, size) for each in zip(learners, owned, calls)]
        self.learners = list(filter(None, recipes)) if all(recipes) else []  # Trials need every one of them.
        self._copy, self._trials = copy, Trials(copy, self.nodes, self.learners, self.samples, size)

    def trial(self, anew: bool = False, **changes: Any) -> Trial:
        """Return a few steps of training on this minibatch. `Trials.run` lists what can be changed."""
        return self._trials.run(anew=anew or self.is_restarted, **changes)

    @cached_property
    def training_loss(self) -> float:
        """Return the loss as training sees it. Batch normalisation then uses the statistics of this minibatch."""
        is_normalised = any(node.ending == "BatchNormalization" for node in self.layers)
        return self.trial().first if is_normalised and self.learners else self.loss

    @property
    def has_samples(self) -> bool:
        """Return whether the minibatch is large enough to tell how values differ between samples."""
        return self.output.signal.samples >= MIN_SAMPLES

    @property
    def has_targets(self) -> bool:
        return self.targets is not None

    @cached_property
    def targets(self) -> Any:
        """Return the targets' rows, if each is what the same row of the output should be."""
        target, output = self.target, self.output
        if target is None or self.comparison == "ForwardBackward":
            return None
        is_whole = target.signal.rows.shape[1] == np.prod(target.shape) or not target.variable.is_sparse
        is_alike = (
            target.signal.rows.shape == output.signal.rows.shape and target.signal.samples == output.signal.samples
        )
        return target.signal.rows if is_whole and is_alike else None

    @cached_property
    def skill(self) -> Optional[float]:
        """Return how well it predicts the targets: 1 is perfect, and 0 is as good as the best constant.

        That is on the minibatch or in the survey, whichever is better, so that chance makes no model look sick.
        """
        return max((each for each in (self.minibatch_skill, self.surveyed_skill) if each is not None), default=None)

    @cached_property
    def minibatch_skill(self) -> Optional[float]:
        return None if self.targets is None else signals.model_skill(self.output.signal.rows, self.targets)

    @cached_property
    def surveyed_skill(self) -> Optional[float]:
        return None if self.targets is None else signals.model_skill(self.survey.guesses, self.survey.targets)

    @cached_property
    def pattern_skill(self) -> Optional[float]:
        """Return how well the targets can be predicted from the inputs without the model."""
        return self.skill_without_model(self.survey.features)

    def skill_without_model(self, features: Any) -> Optional[float]:
        """Return how well the survey's targets can be predicted from these values, a row for each."""
        targets = self.survey.targets
        if features is None or targets is None:
            return None
        return signals.pattern_skill(features[: signals.MAX_ROWS], targets[: signals.MAX_ROWS])

    def answers(self, rows: Any) -> Any:
        """Return the class that each row of guesses or targets stands for, or None if the task has no classes."""
        return None if self.targets is None else signals.answers(rows, self.survey.targets)

    def loss_of_answer(self, scale: float, shift: Any) -> float:
        """Return the loss if the output were the targets times `scale`, plus `shift`, which is repeated to fit."""
        return probes.loss_of_answer(self._copy, self.output, self.target, scale, shift) / self.samples

    def share_reaching_start(self, sequence: Node) -> float:
        """Return the gradient at the first step of a node's sequences, as a share of that at the last."""
        return probes.share_reaching_start(self._copy, sequence)

    @property
    def has_other_inputs(self) -> bool:
        """Return whether the loss takes more than the model's inputs and the targets, such as weights or rewards."""
        known = {*self.layers, *(self.target.upstream if self.target else ())}
        return any(node.kind == INPUT and node not in known for node in self.nodes)

    @property
    def is_autoencoder(self) -> bool:
        inputs = (node.signal.rows for node in self.layers if node.kind == INPUT)
        return self.has_targets and any(np.array_equal(rows, self.targets) for rows in inputs)

    def has_skill(self, skill: float) -> bool:
        """Return whether the user's own weights are known to predict at least this well."""
        return self.skill is not None and self.skill >= skill and not self.is_restarted

    @property
    def has_learned(self) -> bool:
        """Return whether it predicts too well for a symptom, such as some saturation, to be worth a warning."""
        return self.has_skill(LEARNED_WELL)

    @property
    def has_mastered(self) -> bool:
        """Return whether it predicts so well that even a flaw in its design does no harm."""
        return self.has_skill(MASTERED)

    @cached_property
    def is_one_stretch(self) -> bool:
        """Return whether all that was seen is one stretch of a series, whose mean and spread are not the whole's."""
        targets = self.targets
        if targets is None or self.survey.is_wide or self.answers(targets) is not None:
            return False
        return bool((np.diff(targets, axis=0) ** 2).mean() < 0.5 * targets.var(axis=0).mean())

    @cached_property
    def constant_loss(self) -> Optional[float]:
        """Return the lowest loss of an output that ignores the input, if the loss is one of CNTK's and no more."""
        if self.targets is None or self.nodes[-1].kind != self.comparison or len(self.output.shape) > 1:
            return None
        if self.is_one_stretch:
            return None
        return signals.constant_loss(self.comparison, self.targets) if self.output.shape < (MAX_DENSIFIED,) else None

    def is_progress(self, loss: float) -> bool:
        """Return whether a loss is clearly below that of a constant output, or else that of new weights."""
        reference = self.trial(anew=True).first if self.constant_loss is None else self.constant_loss
        return loss < reference - 0.1 * abs(reference)

    @property
    def is_stuck(self) -> bool:
        """Return whether it has learned next to nothing, and does not even learn this one minibatch in a trial."""
        return not self.has_learned and not (self.learners and self.is_progress(self.trial().last))

    @property
    def has_classes(self) -> bool:
        return self.has_targets and signals.is_one_hot(self.targets)

    def is_on_every_path(self, node: Node) -> bool:
        """Return whether all that the output gets from the node's inputs passes through the node."""
        around = reached([self.output], "operands", without=node)
        return not any(each.kind == INPUT for each in set(around).intersection(node.upstream))

    def linear_skill(self, values: Any) -> Optional[float]:
        """Return how well a linear map of some values, a row for each sample, can predict the targets."""
        return None if self.targets is None else signals.linear_skill(values, self.targets)


def _output_and_target(nodes: List[Node], model: Any) -> Tuple[Node, Optional[Node], str]:
    """Return the output, the targets if there are any, and the operation that compares the two directly."""
    joins = [node for node in nodes if sorted(each.is_learned for each in node.operands) == [False, True]]
    known = [node for node in joins if node.kind in _COMPARISONS]
    if len(known) == 1:
        target, output = sorted(known[0].operands, key=lambda node: node.is_learned)
        return output, target, known[0].kind
    given = (node for node in nodes[:-1] if model is not None and same(node.variable, model.outputs[0]))
    weighted = (node for node in reversed(nodes) if node.parameters)
    output = next(given, None) or next(weighted, nodes[-1])
    later = set(output.downstream[1:])
    pairs = [(node, each) for node in joins if node in later for each in node.operands if not each.is_learned]
    targets = {each for _, each in pairs if each.shape == output.shape}
    if len(targets) != 1:
        return output, None, ""
    target = targets.pop()
    direct = [node.kind for node, each in pairs if each is target and output in node.operands]
    return output, target, direct[0] if direct else ""
