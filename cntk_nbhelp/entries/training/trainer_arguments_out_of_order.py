from typing import Any, Optional

from cntk_nbhelp.facts.trainer import learners_in
from cntk_nbhelp.ruleapi import ErrorContext, Finding, code, edits, live, roles

from ._learners import likeliest_model
from ._trainer import is_node, trainer_arguments

MODEL, CRITERION, LEARNERS = _ORDER = ["model", "criterion", "learners"]


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a `Trainer(...)` whose three arguments are in another order, or that has only two."""
    given = trainer_arguments(ctx)
    if given is None:
        return _too_few(ctx)
    arguments = given.model, given.criterion, given.learners
    parts = [_role_of(argument.value) for argument in arguments]
    if parts.count(MODEL) == 2:  # A lone loss looks like a model, and has more inputs.
        nodes = [place for place, part in enumerate(parts) if part == MODEL]
        parts[max(reversed(nodes), key=lambda place: _input_count(arguments[place].value))] = CRITERION
    written = {part: argument.code for part, argument in zip(parts, arguments) if part and argument.code}
    if parts == _ORDER or len(written) < 3:
        return None
    changes = [edits.replace(written[found], written[wanted].text) for found, wanted in zip(parts, _ORDER)]
    fix = ctx.fix("reorder", changes)
    return ctx.finding(fixes=[fix], model=written[MODEL], criterion=written[CRITERION], learners=written[LEARNERS])


def _role_of(value: Any) -> str:
    """Return which of a Trainer's three arguments a value looks like, or "" if none."""
    if learners_in(value):
        return LEARNERS
    if type(value) in (list, tuple):
        return CRITERION if value and is_node(value[0]) else ""
    return MODEL if is_node(value) else ""


def _input_count(node: Any) -> int:
    return len(node.arguments) if live.is_cntk(node, "Function") else 0


def _too_few(ctx: ErrorContext) -> Optional[Finding]:
    call = ctx.failing_call(roles.TRAINER)
    if call is None or len(call.positional) != 2 or not call.is_resolved:
        return None
    first, second = call.positional
    if _role_of(second.value) in (MODEL, CRITERION):
        return ctx.finding("no_learner", fixes=[ctx.fix("add_learner", model=first.operand)])
    if _role_of(first.value) != CRITERION and _input_count(first.value) < 2:
        return ctx.finding("no_loss")
    model = likeliest_model(call, ctx)
    name = model.name if model and _input_count(model.graph) < 2 else "None"
    fix = ctx.fix("add_model", edits.insert_item_before(first, name), model=code(name))
    return ctx.finding("no_model", fixes=[fix], first=first)
