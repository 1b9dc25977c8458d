from types import FunctionType
from typing import Any, Optional

from cntk_nbhelp.ruleapi import Argument, ErrorContext, Expr, Finding, FixDraft, code, edits, live, ref

from ._trainer import TrainerArguments, is_node, trainer_arguments


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report learners or progress writers that are something else, or are in a tuple."""
    trainer = trainer_arguments(ctx)
    if trainer is None or (trainer.writers.code and any(map(is_node, live.as_list(trainer.learners.value)))):
        return None
    for argument, wanted, noun in (
        (trainer.learners, "Learner", "learner"),
        (trainer.writers, "ProgressWriter", "progress writer"),
    ):
        given = argument.code
        if given is None or (argument.value is None and argument is trainer.writers):
            continue
        for place, item in enumerate(live.as_list(argument.value)):
            if not live.is_cntk(item, wanted):
                parts = given.items or [given]
                fix = _mend(item, parts[place], argument, trainer, ctx) if place < len(parts) else None
                why = ctx.say(_why(item, wanted))
                return ctx.finding(
                    at=given, fixes=[fix], given=given, noun=noun, description=live.describe(item), why=why
                )
        if type(argument.value) is tuple:
            listing = ", ".join(part.text for part in given.origin.items)
            change = edits.replace(given.origin, f"[{listing}]") if listing else edits.wrap(given, "list")
            return ctx.finding("tuple", at=given, fixes=[ctx.fix("list", change)], given=given, noun=noun)
    return None


def _why(wrong: Any, wanted: str) -> str:
    """Return the key of the phrase that says where this belongs, or what belongs here."""
    if live.is_a(wrong, type) or live.is_cntk(wrong, "ProgressWriter"):
        return "writers_fourth"
    if live.is_cntk(wrong, "Function"):
        return "metric_second"
    if wanted == "Learner":
        return "learner_uncalled" if live.is_a(wrong, FunctionType) else "learner"
    return "learners_third" if live.is_cntk(wrong, "Learner") else "writer"


def _takes_nothing(part: Expr) -> bool:
    """Return whether it is the user's own function or method, and can be called without arguments."""
    function = part.value
    if type(function) is not FunctionType or live.belongs_to_cntk(function):
        return False
    is_method = part.is_attribute and "." in function.__qualname__
    return function.__code__.co_argcount - len(function.__defaults__ or ()) == (1 if is_method else 0)


def _mend(
    wrong: Any, part: Expr, argument: Argument, trainer: TrainerArguments, ctx: ErrorContext
) -> Optional[FixDraft]:
    call, model, criterion, learners, writers = trainer
    if argument is learners:
        if _takes_nothing(part):
            return ctx.fix("pass", edits.suffix(part, "()"), text=code(f"{part.text}()"))
        is_rate = live.is_number(wrong) or live.type_name(wrong) == "training_double_parameter_schedule"
        if is_rate and model.code and model.value is not None:
            learner = f"{ref('cntk.sgd')}({model.code.operand}.parameters, {part.text})"
            return ctx.fix("pass", edits.replace(part, learner), text=code(learner))
        if (
            live.is_cntk(wrong, "ProgressWriter")
            and learners.code
            and len(learners.code.items) > 1
            and not writers.code
        ):
            return ctx.fix(
                "move", edits.remove_item(part), edits.set_argument(call, "progress_writers", part.text), writer=part
            )
        return None
    if live.is_a(wrong, type):
        return ctx.fix("create", edits.suffix(part, "()"), writer=part)
    if is_node(wrong) and part == writers.code and criterion.code and is_node(criterion.value):
        joined, text = criterion.code, f"({criterion.code.text}, {part.text})"
    elif live.is_cntk(wrong, "Learner") and learners.code and live.is_cntk(learners.value, "Learner"):
        joined, text = learners.code, f"[{learners.code.text}, {part.text}]"
    else:
        return None
    return ctx.fix("pass", edits.replace(joined, text), edits.remove_item(part), text=code(text))
