"""A convolution or pooling that could not be applied, whether written as a layer or as an operation."""

from typing import Any, NamedTuple, Optional, Sequence

from cntk_nbhelp.facts.layer_table import FailedLayer, Row, failed_layer, layer_tables, rows_to
from cntk_nbhelp.facts.operands import value_label
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Table, code, live


class Window(NamedTuple):
    kind: str  # This is `Convolution`, `MaxPooling` or the like.
    call: Optional[Expr]
    is_layer: bool
    size: live.Shape  # It is empty for global pooling.
    given: live.Shape
    adds_channel: bool  # It has `reduction_rank=0`.
    operand: Any  # This is the node that it, or its stack of layers, was applied to.
    operand_code: Optional[Expr]
    takes_operand: bool  # Nothing in the stack has changed that node's shape yet.
    source: str  # This is what to call its input.
    earlier: Sequence[Row]
    tables: Sequence[Table]

    @property
    def label(self) -> str:
        return code(self.call.text if self.call else self.kind)

    @property
    def is_pooling(self) -> bool:
        return "Pooling" in self.kind

    @property
    def network_input(self) -> Any:
        return next(iter(self.operand.arguments), None) if live.is_cntk(self.operand, "Function") else self.operand


def failed_window(ctx: ErrorContext) -> Optional[Window]:
    """Return the convolution or pooling that failed, or None if something else did."""
    failed = failed_layer(ctx)
    return _of_layer(failed, ctx) if failed else _of_operation(ctx)


def format_sizes(sizes: live.Shape) -> str:
    return f"{sizes[0]}-wide" if len(sizes) == 1 else " x ".join(map(str, sizes))


def _of_layer(failed: FailedLayer, ctx: ErrorContext) -> Optional[Window]:
    operation, shapes = failed.misfit.operation, failed.misfit.shapes
    if operation.op_name not in ("Convolution", "Pooling"):
        return None
    size = live.settings(operation)["poolingWindowShape"] if operation.op_name == "Pooling" else shapes[0][2:]
    return Window(
        kind=failed.layer.kind,
        call=failed.layer.call,
        is_layer=True,
        size=() if live.UNKNOWN_RANK in size else size,
        given=failed.given,
        adds_channel=len(shapes[-1]) > len(failed.given),
        operand=failed.operand,
        operand_code=failed.operand_code,
        takes_operand=failed.takes_operand,
        source=value_label(ctx, failed.operand, failed.operand_code) if failed.takes_operand else "its input",
        earlier=failed.rows[:-1],
        tables=[failed.table],
    )


def _of_operation(ctx: ErrorContext) -> Optional[Window]:
    operand, weights, window = map(ctx.argument, ("operand", "convolution_map", "pooling_window_shape"))
    given = live.shape_of(operand.value) if operand else None
    size = (live.shape_of(weights.value) or ())[2:] if weights else window and window.value
    if not operand or not given or type(size) not in (tuple, list) or not size:
        return None
    return Window(
        kind="Convolution" if weights else "Pooling",
        call=ctx.failing,
        is_layer=False,
        size=tuple(size),
        given=given,
        adds_channel=False,
        operand=operand.value,
        operand_code=operand.code,
        takes_operand=True,
        source=value_label(ctx, operand.value, operand.code),
        earlier=rows_to(ctx, operand.value, operand.code),
        tables=layer_tables(ctx, operand.value, operand.code),
    )
