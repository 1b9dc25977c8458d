"""Find step functions, and the layers that run them along a sequence or reduce it."""

from typing import Any, Iterator, List, Optional, Set

from cntk_nbhelp.facts.layer_table import application_of
from cntk_nbhelp.ruleapi import Argument, ErrorContext, Expr, code, handovers, live, roles

from ._axes import graph_arguments, inputs_under, is_plain

STEP_FUNCTIONS = (*roles.STEP_FUNCTIONS, "cntk.layers.RNNUnit")
RECURRENT_LAYERS = (*roles.RECURRENCES, "cntk.layers.UnfoldFrom")
ENDS = ("cntk.sequence.last", "cntk.sequence.first")
REDUCERS = (*ENDS, "cntk.layers.Fold")
STEP_OPERATIONS = ("LSTM", "GRU", "RNNStep", "RNNUnit")
_SPREADING_OPERATIONS = ("Sequence::BroadcastAs", "ReconcileDynamicAxis")
_WITH_INITIAL_STATE = (
    *(f"cntk.sequence.{name}" for name in ("past_value", "future_value", "delay")),
    *(f"cntk.layers.{name}" for name in ("Delay", "Fold", "Recurrence")),
)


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
    arguments = graph_arguments(ctx)
    if len(arguments) > 1 and ctx.is_applying:
        function, pairs = application_of(ctx)
        stepped = _stepped_through(function) if pairs else set()
        given = [new for old, new in pairs if old.uid in stepped]
        arguments = [each for each in arguments if any(live.same(each.value, node) for node in given)] or arguments
    return arguments[0] if arguments and is_plain(arguments[0].value) else None


def _stepped_through(function: Any) -> Set[str]:
    """Return the uids of the variables from which a graph's operations on sequences take their steps."""
    return _behind([variable for operation in _along_steps(function) for variable in _step_sources(operation)])


def is_held_for_sequence(ctx: ErrorContext, variable: Any) -> bool:
    """Return whether an input gives a value for a whole sequence: an initial state, or one repeated along it."""
    function, pairs = application_of(ctx)
    steps = _along_steps(function) if pairs else []
    held = _behind([each for step in steps for each in live.operands(step) if each not in _step_sources(step)])
    given = (new for old, new in pairs if old.uid in held)
    if variable.uid in held or any(variable in inputs_under(node) for node in given):
        return True
    sources = (source for argument in _written_as_held(ctx) for source in (argument, *argument.upstream))
    return any(variable in inputs_under(source.value) for source in sources)


def _written_as_held(ctx: ErrorContext) -> Iterator[Expr]:
    """Yield the code for initial states and for values repeated along a sequence, whether or not it has run."""
    yield from filter(None, (call["initial_state"] for call in ctx.calls(*_WITH_INITIAL_STATE)))
    yield from filter(None, (call["operand"] for call in ctx.calls("cntk.sequence.broadcast_as")))
    for layer in ctx.calls("cntk.layers.RecurrenceFrom", "cntk.layers.UnfoldFrom"):
        yield from (state for use in handovers.final_uses(layer) if use.call for state in use.call.positional[:-1])


def _along_steps(function: Any) -> List[Any]:
    """Return a graph's operations on sequences."""
    operations = live.operations(function)
    return [each for each in operations if each.op_name in live.DELAYS or each.op_name.startswith("Sequence::")]


def _behind(variables: List[Any]) -> Set[str]:
    """Return the uids of these variables, and of those from which they take their steps."""
    pending = list(variables)
    found: Set[str] = set()
    while pending:
        variable = pending.pop()
        operation = variable.owner if variable.is_output and variable.uid not in found else None
        found.add(variable.uid)
        if operation is not None and operation.op_name == "Tuple":  # With this, `@Function` orders its arguments.
            pending += [given for output, given in zip(operation.outputs, operation.inputs) if output == variable]
        elif operation is not None:
            pending += _step_sources(operation)
    return found


def _step_sources(operation: Any) -> List[Any]:
    """Return an operation's operands, without an initial state or a value that it repeats along a sequence."""
    operands = live.operands(operation)
    if operation.op_name in live.DELAYS:
        return operands[:1]
    return operands[1:] if operation.op_name in _SPREADING_OPERATIONS else operands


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
    return bool(variable.is_output and variable.owner.op_name in live.DELAYS)


def is_recurrent(function: Any) -> bool:
    return any(operation.op_name in live.DELAYS for operation in live.operations(function))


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
