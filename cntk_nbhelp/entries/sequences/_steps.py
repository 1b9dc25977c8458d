"""Find step functions, and the layers that run them along a sequence or reduce it."""

from typing import Any, List, Optional

from cntk_nbhelp.ruleapi import Argument, ErrorContext, Expr, code, live, roles

from ._axes import graph_arguments, is_plain

STEP_FUNCTIONS = (*roles.STEP_FUNCTIONS, "cntk.layers.RNNUnit")
RECURRENT_LAYERS = (*roles.RECURRENCES, "cntk.layers.UnfoldFrom")
ENDS = ("cntk.sequence.last", "cntk.sequence.first")
REDUCERS = (*ENDS, "cntk.layers.Fold")
STEP_OPERATIONS = ("LSTM", "GRU", "RNNStep", "RNNUnit")
DELAY_OPERATIONS = ("PastValue", "FutureValue")


def stacked_layers(layer: Optional[Expr]) -> List[Expr]:
    """Return the items of a `Sequential([...])`, and none for any other layer."""
    layers = layer["layers"] if layer and layer.is_call_of("cntk.layers.Sequential") else None
    return layers.origin.items if layers and layers.origin.is_list else []


def reduces_a_sequence(ctx: ErrorContext) -> bool:
    """Return whether any cell turns a sequence into one value."""
    targets = (*REDUCERS, "cntk.sequence.reduce_sum", "cntk.sequence.reduce_max")
    spellings = ctx.spellings_of(targets)
    parts = (part for cell in ctx.cells_with(*spellings) for part in cell.parts)
    return any(part.spelling in spellings and part.refers_to(*targets) for part in parts)


def operand_needing_steps(ctx: ErrorContext) -> Optional[Argument]:
    """Return the argument of the failing call that should have been a sequence and is not."""
    arguments, layer = graph_arguments(ctx), ctx.argument("self")
    if arguments and layer and live.is_cntk(layer.value, "Function") and ctx.is_applying:
        # A recurrence takes its states first, by CNTK's own names. Attention and criteria take the sequence first.
        signature = layer.value.signature
        if signature and signature[0].name in ("h", "initial_state"):
            arguments = arguments[-1:]
    return arguments[0] if arguments and is_plain(arguments[0].value) else None


def operation_label(ctx: ErrorContext) -> str:
    """Return what the user calls the operation that failed."""
    call = ctx.failing_call()
    if call is None:
        return "This operation"
    layer = call.function.origin
    layer = next(iter(layer.calls(*RECURRENT_LAYERS)), layer)
    return code(layer.name if layer.is_call else call.function.text)


def miscalled_function(ctx: ErrorContext) -> Optional[Any]:
    """Return the Function that was given the wrong number of arguments."""
    function = ctx.locals_of("argument_map").get("self")
    return function if live.is_cntk(function, "Function") else None


def bare_steps(function: Any) -> List[str]:
    """Return the kinds of step function in a graph whose state comes from nowhere."""
    steps = (operation for operation in live.operations(function) if operation.op_name in STEP_OPERATIONS)
    return [step.op_name for step in steps if not any(map(_is_delayed, step.inputs))]


def _is_delayed(variable: Any) -> bool:
    return bool(variable.is_output and variable.owner.op_name in DELAY_OPERATIONS)


def is_recurrent(function: Any) -> bool:
    return any(operation.op_name in DELAY_OPERATIONS for operation in live.operations(function))


def step_of(layer: Optional[Expr]) -> Optional[Expr]:
    """Return what a `Recurrence(...)` or the like is given as its step function."""
    is_recurrence = layer is not None and layer.is_call_of(*RECURRENT_LAYERS)
    return layer[layer.signature.names[0]] if layer and layer.signature and is_recurrence else None


def own_function(use: Optional[Expr]) -> Optional[Expr]:
    """Return the user's own `def` or `lambda` that an expression holds."""
    origin = use and use.origin
    function = origin.binding.target if origin and origin.is_name and origin.binding else origin
    return function if function and function.is_function else None


def function_label(function: Expr) -> str:
    return code(function.text if function.is_lambda else function.spelling, 50)
