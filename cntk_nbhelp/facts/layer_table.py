"""The layer that could not be applied, and the table of shapes that led up to it."""

from typing import Any, List, NamedTuple, Optional, Sequence, Tuple

from cntk_nbhelp.context.base import Context
from cntk_nbhelp.context.error import ErrorContext
from cntk_nbhelp.diagnosis import Table
from cntk_nbhelp.live.descriptions import Shape, shape_of, shape_text
from cntk_nbhelp.live.graph import in_order, operands
from cntk_nbhelp.live.objects import as_variable, is_cntk
from cntk_nbhelp.prose import clip
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.program import asked_once

from .layer_shapes import ShapeMismatch, ShapeStep, steps_of
from .layers import Layer, layers_of

MAX_ROWS = 14

Row = Tuple[ShapeStep, Layer]


class FailedLayer(NamedTuple):
    layer: Layer
    given: Shape  # This is what reaches the layer.
    misfit: ShapeMismatch  # This holds the operation inside it that refuses.
    rows: Sequence[Row]  # These run from the input up to this layer.
    operand: Any  # This is the node that the user applied the layer, or its stack, to.
    operand_code: Optional[Expr]
    takes_operand: bool  # No earlier step of the stack has changed the operand's shape.

    @property
    def table(self) -> Table:
        return _table(self.rows)


def application_of(ctx: ErrorContext) -> Tuple[Any, List[Tuple[Any, Any]]]:
    """Return the function that was being applied, and each of its arguments with the node given for it."""
    running = ctx.locals_of("clone", "replace_placeholders")
    function, substitutions = running.get("self"), running.get("substitutions")
    if not is_cntk(function, "Function") or type(substitutions) is not dict:
        return None, []
    pairs = [(as_variable(old), new) for old, new in substitutions.items()]
    return function, pairs if all(old is not None and as_variable(new) is not None for old, new in pairs) else []


@asked_once
def failed_layer(ctx: ErrorContext) -> Optional[FailedLayer]:
    """Return the layer that does not fit in a failed `layer(x)`, `model(x)`, `h >> layer` or `clone`."""
    function, pairs = application_of(ctx)
    if not pairs or ctx.failing is None:
        return None
    *earlier, last = steps_of(function, [(old, shape_of(new)) for old, new in pairs]) or [ShapeStep(None, None, None)]
    if last.misfit is None or last.given is None:
        return None
    operand = pairs[0][1]
    function_code, operand_code = _function_and_operand(ctx.failing)
    rows = rows_to(ctx, operand, operand_code)
    rows += _rows(ctx, function, function_code, [*earlier, last])
    unchanged = all(step.result == last.given for step in earlier) and shape_of(operand) == last.given
    return FailedLayer(rows[-1][1], last.given, last.misfit, rows, operand, operand_code, unchanged)


def layer_tables(ctx: Context, node: Any, code: Optional[Expr] = None) -> List[Table]:
    """Return the shapes on the way to a node that was built, with the last marked; none for a single step."""
    rows = rows_to(ctx, node, code)
    return [_table(rows)] if len(rows) > 1 else []


def rows_to(ctx: Context, node: Any, code: Optional[Expr]) -> List[Row]:
    """Return the table's rows for the steps that lead to a node, or none if it is no node."""
    return _rows(ctx, node, code, _steps_taken(node)) if as_variable(node) is not None else []


def _function_and_operand(code: Expr) -> Tuple[Optional[Expr], Optional[Expr]]:
    """Return the code of the function, and of what it is applied to."""
    if len(code.operands) == 2:
        left, right = code.operands
        return (left, right) if code.operator == "<<" else (right, left)
    if code.is_method_call("clone", "update_signature", "replace_placeholders"):
        return code.receiver, None
    if code.is_call_of("cntk.layers.Sequential"):
        return code, None
    return code.function, code.argument(0)


def _steps_taken(node: Any) -> List[ShapeStep]:
    steps = []
    for operation in in_order(node):
        flowing = [operand for operand in operands(operation) if operand.dynamic_axes]
        if flowing:
            steps.append(ShapeStep(operation, shape_of(flowing[0]), shape_of(operation.outputs[0])))
    return steps


def _rows(ctx: Context, node: Any, code: Optional[Expr], steps: Sequence[ShapeStep]) -> List[Row]:
    """Return a row for every layer, and for each other operation that changes the shape."""
    layers = {layer.block.uid: layer for layer in layers_of(ctx, node, code)}
    return [
        (step, layers.get(step.operation.uid) or Layer(step.operation, None))
        for step in steps
        if step.operation.uid in layers or step.given != step.result
    ]


def _unqualified(call: Expr) -> str:
    """Return a call on one line and without its module, as `Dense(3)` for `C.layers.Dense(3)`."""
    return " ".join(call.text_with({call.function: call.spelling}).split())


def _result_text(step: ShapeStep) -> str:
    if step.result is not None:
        return shape_text(step.result)
    return "fails" if step.misfit else "?"


def _table(rows: Sequence[Row]) -> Table:
    lines = [
        [
            clip(_unqualified(layer.call), 48) if layer.call else layer.kind,
            "?" if step.given is None else shape_text(step.given),
            _result_text(step),
        ]
        for step, layer in rows
    ]
    if len(lines) > MAX_ROWS:
        lines[1 : 2 - MAX_ROWS] = [[f"{len(lines) - MAX_ROWS + 1} more", "", ""]]
    return Table("The shape of one sample, layer by layer", ["Layer", "Takes", "Gives"], lines, [len(lines) - 1])
