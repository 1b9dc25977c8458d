"""Read the graph of a failed evaluation that still has placeholders."""

from typing import Any, List

from cntk_nbhelp.ruleapi import ErrorContext, live, roles


def unbound_functions(ctx: ErrorContext) -> List[Any]:
    """Return the Function that was evaluated, or the parts of the Trainer, if they have placeholders."""
    called = ctx.argument("self")
    target: Any = called.value if called else None
    if live.is_cntk(target, "Trainer") and not ctx.failed_in(roles.TRAINER):
        functions = [target.model, target.loss_function, target.evaluation_function]
    elif live.is_cntk(target, "Function"):
        functions = [target]
    else:
        passed = [argument.value for argument in ctx.arguments]
        functions = [part for value in passed for part in live.as_list(value)]
    return [function for function in functions if live.is_cntk(function, "Function") and function.placeholders]


def open_loops(function: Any) -> List[Any]:
    """Return the placeholders that are delayed, in a graph that has real inputs."""
    if not any(argument.is_input for argument in function.arguments):
        return []
    delays = (step for step in live.operations(function) if step.op_name in (*live.DELAYS, "Delay"))
    return [operand for delay in delays for operand in delay.inputs if operand.is_placeholder]
