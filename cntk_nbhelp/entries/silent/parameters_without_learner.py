import re
from typing import Any, Iterator, List

from cntk_nbhelp.facts.trainer import trained_model, unlearned_parameters, used_trainers
from cntk_nbhelp.ruleapi import CellContext, Expr, Finding, edits, live, roles

from ._weights import sets_weights

TRIGGER_NAMES = roles.TRAINING

_NOTE = re.compile(r"Trainer ctor: (\d+) of the model parameters are not covered")
_REUSING = (*roles.MODEL_LOADS, "cntk.Function.clone", "cntk.stop_gradient")


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report parameters of the trained model that stay random, unless the code shows that they are meant to."""
    noted = _NOTE.search(ctx.cntk_output)
    trainers = used_trainers(ctx)
    left_out = [parameter for trainer in trainers for parameter in _left_out(trainer)]
    if not left_out and (trainers or not noted):
        return
    if any(each.current_value_time_stamp() for each in left_out) or any(ctx.calls(*_REUSING)) or sets_weights(ctx):
        return  # The weights were learned or set elsewhere.
    trainings = ctx.calls_run(*roles.TRAINING)
    if not trainings:
        return
    training = trainings[0]
    learners = list(dict.fromkeys(training.calls_behind(*roles.LEARNERS)))
    choices = list(filter(None, (learner["parameters"] for learner in learners)))
    made = training.calls_behind(roles.TRAINER)
    model = trained_model(made[0]) if made else training.receiver
    lacks_biases = bool(left_out) and all(_is_layer_bias(each, ctx) for each in left_out)  # Nobody freezes these alone.
    if not choices or not (lacks_biases or all(map(_is_plain_choice, choices))) or len(set(made)) > 1:
        return
    if _has_given_weights(training) or _has_rival(learners, choices[0], training, ctx):
        return
    if not left_out and model and any(_is_all_of(model, choice) for choice in choices):
        return  # The rest belongs to the loss, as a critic does.
    change = None
    if model and len(learners) == 1 and _is_at_hand(model, choices[0]):  # Learners must not share a parameter.
        change = edits.replace(choices[0], f"{model.operand}.parameters")
    yield ctx.finding(
        at=choices[0],
        fixes=[ctx.fix("all", change)],
        count=len(left_out) or int(noted.group(1) if noted else 0),
        learners=ctx.say("one" if len(learners) == 1 else "several"),
        choices=choices,
        left_out=[f"{ctx.label(each)} {live.shape_text(each.shape)}" for each in left_out] or None,
    )


def _left_out(trainer: Any) -> List[Any]:
    """Return the model's parameters that have no learner. One that only the loss has, as a critic's, needs none."""
    own = {each.uid for each in (trainer.loss_function if trainer.model is None else trainer.model).parameters}
    return [parameter for parameter in unlearned_parameters(trainer) if parameter.uid in own]


def _is_layer_bias(parameter: Any, ctx: CellContext) -> bool:
    """Return whether it is the bias of one of CNTK's layers, which name theirs `b`."""
    if parameter.name != "b":
        return False
    made = ctx.origin_of(parameter)
    return not (made and made.is_call_of(*roles.PARAMETERS))


def _is_all_of(model: Expr, choice: Expr) -> bool:
    """Return whether a learner is given `model.parameters`, or those of the layers whose result the model is."""
    owner = choice.origin.owner if choice.origin.spelling == "parameters" else None
    return owner is not None and set(owner.calls_behind(*roles.WEIGHT_MAKERS)) >= set(
        model.calls_behind(*roles.WEIGHT_MAKERS)
    )


def _is_plain_choice(given: Expr) -> bool:
    """Return whether a choice of parameters may be a slip, as a layer's, a slice or a list may. A filter is meant."""
    origin = given.origin
    if origin.is_subscript and origin.owner:
        return _is_plain_choice(origin.owner)
    if origin.operator or origin.is_call_of("builtins.list", "builtins.tuple"):
        return all(map(_is_plain_choice, origin.positional or origin.operands))
    return origin.is_list or origin.is_tuple or (origin.is_attribute and origin.spelling == "parameters")


def _has_rival(learners: List[Expr], choice: Expr, training: Expr, ctx: CellContext) -> bool:
    """Return whether another learner trains a part of the same graph, as in a GAN."""
    bindings = list(filter(None, (step.binding for name in choice.names() for step in name.trail if step.is_name)))
    function = learners[0].enclosing_function
    if function and len(function.callers) > 1 and any(each.target.is_parameter for each in bindings):
        return True
    if any(each.iterable and not choice.contains(each.target) for each in bindings):
        return True
    weights = set(training.calls_behind(*roles.WEIGHT_MAKERS))
    theirs = filter(None, (other["parameters"] for other in ctx.calls(*roles.LEARNERS) if other not in learners))
    return any(weights.intersection(each.calls_behind(*roles.WEIGHT_MAKERS)) for each in theirs)


def _has_given_weights(training: Expr) -> bool:
    """Return whether a parameter starts from an array, as word vectors do."""
    starts = filter(None, (call["init"] for call in training.calls_behind(*roles.WEIGHT_MAKERS)))
    return any(not start.origin.is_literal and not start.origin.target.startswith("cntk.") for start in starts)


def _is_at_hand(model: Expr, place: Expr) -> bool:
    binding = model.binding
    return bool(binding and model.enclosing_function == place.enclosing_function and binding.target.precedes(place))
