"""Find a Trainer, live or as the call that made it, with its model, criterion and learners."""

import math
from typing import Any, Iterator, List, Optional

from cntk_nbhelp.ruleapi import Context, ErrorContext, Expr, containers, live, loops, roles

from .tensors import operand_of

# Live objects


def used_trainers(ctx: Context) -> List[Any]:
    """Return the Trainers that have trained on something, also those that only a closure holds."""
    enclosed = [each for _, value in ctx.variables for each in live.closed_over(value) if live.is_cntk(each, "Trainer")]
    return [
        each
        for each in {id(each): each for each in (*ctx.trainers, *enclosed)}.values()
        if each.total_number_of_samples_seen
    ]


def has_trained(ctx: Context) -> bool:
    """Return whether any model has had its weights updated, even by a Trainer that is out of sight."""
    parameters = (parameter for _, model in ctx.instances("Function") for parameter in model.parameters)
    return bool(used_trainers(ctx)) or any(parameter.current_value_time_stamp() for parameter in parameters)


def has_been_trained(ctx: Context, graph: Any) -> bool:
    """Return whether a Trainer has trained, or a Function shares weights with one that has."""
    if live.is_cntk(graph, "Trainer"):
        graph = graph.loss_function
    trained = {each.uid for trainer in used_trainers(ctx) for each in trainer.loss_function.parameters}
    return not live.is_cntk(graph, "Function") or any(each.uid in trained for each in graph.parameters)


def failing_trainer(ctx: ErrorContext) -> Optional[Any]:
    """Return the Trainer whose method or property failed, or that the failing call was given."""
    owner = ctx.value(ctx.failing.function.owner) if ctx.failing else None
    values = (owner, *(argument.value for argument in ctx.arguments))
    return next((value for value in values if live.is_cntk(value, "Trainer")), None)


def learners_in(given: Any) -> List[Any]:
    """Return the learners in what was passed as `parameter_learners`, which may be one or a list."""
    return [each for each in live.as_list(given) if live.is_cntk(each, "Learner")]


def unlearned_parameters(trainer: Any) -> List[Any]:
    """Return the parameters of a Trainer's loss that none of its learners updates."""
    learned = {each.uid for learner in trainer.parameter_learners for each in learner.parameters}
    return [parameter for parameter in trainer.loss_function.parameters if parameter.uid not in learned]


def trainer_names(model: Expr, ctx: Context) -> Iterator[str]:
    """Yield the names that hold a Trainer of this model by the time that the expression `model` is reached."""
    for call in ctx.calls(roles.TRAINER):
        trained, name = call["model"], call.assigned_to
        is_in_reach = call.precedes(model) and call.enclosing_function == model.enclosing_function
        if name and trained and is_in_reach and trained.text == model.text:
            yield name.text
    if model.enclosing_function:
        return
    for held_as, trainer in ctx.instances("Trainer"):  # A helper function may have made it.
        binding = ctx.expression(held_as).binding
        if binding and binding.target.precedes(model) and live.same(trainer.model, model.value):
            yield held_as


# The code that made them


def trainer_call(use: Optional[Expr]) -> Optional[Expr]:
    """Return the `Trainer(...)` that made what an expression holds, as for the receiver of `train_minibatch`."""
    return use.origin if use and use.origin.is_call_of(roles.TRAINER) else None


def call_that_made(trainer: Any, ctx: Context) -> Optional[Expr]:
    """Return the `Trainer(...)` that made a live Trainer.

    If its name does not lead there, that is the only such call in the notebook, or in the function that made its loss.
    """
    made = trainer_call(ctx.origin_of(trainer))
    if made or not live.is_cntk(trainer, "Trainer"):
        return made
    calls, loss = list(ctx.calls(roles.TRAINER)), ctx.creation_of(trainer.loss_function)
    if len(calls) > 1 and loss and loss.enclosing_function:
        calls = [call.entered_by(loss.caller) for call in calls if call.enclosing_function == loss.enclosing_function]
    return calls[0] if len(calls) == 1 else None


def trained_model(call: Expr) -> Optional[Expr]:
    """Return the model that a `Trainer(...)` is given, or its loss if the model is `None`."""
    model, criterion = call["model"], call["criterion"]
    if model and not (model.is_literal and model.value is None):
        return model
    return criterion.items[0] if criterion and criterion.items else criterion


def learner_calls(call: Expr) -> List[Expr]:
    """Return the calls, such as `sgd(...)`, that made the learners of a `Trainer(...)` or a `loss.train(...)`."""
    given = call["parameter_learners"]
    learners = (containers.written_items(given) or [given]) if given else []
    return [each.origin for each in learners if each.origin.is_call_of(*roles.LEARNERS)]


def written_rates(learner: Expr) -> List[Expr]:
    """Return the literal of a learner's rate if it has a single one, or else each rate that a loop tries."""
    rate = learner["lr"]
    if rate and rate.origin.is_call_of(*roles.RATE_SCHEDULES):
        rate = operand_of(rate.origin)
    if rate is None:
        return []
    tried = [item.origin for step in rate.trail if step.is_name for item in loops.items_taken_by(step)]
    numbers = [each for each in tried or [rate.origin] if each.is_literal and type(each.value) in (int, float)]
    return [each for each in numbers if 0 < each.value < math.inf]
