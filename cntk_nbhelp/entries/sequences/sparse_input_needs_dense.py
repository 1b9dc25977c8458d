import re
from typing import Any, List, Optional, Tuple

from cntk_nbhelp.catalog.signatures import with_last_name
from cntk_nbhelp.facts.criterion import CRITERIA
from cntk_nbhelp.facts.inputs import declaration
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, edits, live, ref

from ._axes import without_stray_label
from ._steps import stacked_layers

MAX_DENSE_VALUES = 2000  # Beyond this, an identity matrix takes too much memory.

_TAKE_SPARSE = frozenset(
    {"Times", "TransposeTimes", "Embedding", "Dense", "LSTM", "GRU", "RNNStep", "Convolution", "Combine", "NoOp"}
    | {"CrossEntropyWithSoftmax", "ClassificationError", "ReconcileDynamicAxis", "Reshape", "UnpackSequenceOp"}
)
_REDUCTIONS = ("argmax", "argmin", "reduce_max", "reduce_mean", "reduce_min", "reduce_sum", "softmax")
_SYMBOLS = {"ElementTimes": "*", "Plus": "+", "Minus": "-"}


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the first operation of the graph that cannot take the sparse input that it is given."""
    misuses = _misuses(ctx)
    if not misuses:
        return None
    kind, variable = misuses[0]
    call, dense = _call_of(ctx, kind, variable), ctx.fix("declare_dense", input=variable)
    if call and call.is_call_of(*CRITERIA):
        fixes = [_dense_operand_fix(ctx, call, variable), dense]
        return ctx.finding("labels", at=call, fixes=fixes, operation=call.name, input=variable)
    is_only_kind = all(other == kind for other, _ in misuses)
    embed = ctx.fix("embed", input=variable, name=ctx.label(variable).strip("`"))
    finding = ctx.finding(
        at=call,
        fixes=[_dense_operand_fix(ctx, call, variable) if call and is_only_kind else None, embed, dense],
        operation=call.name if call else _SYMBOLS.get(kind, kind),
        input=variable,
        declaration=declaration(ctx, variable),
    )
    return without_stray_label(finding)


def _misuses(ctx: ErrorContext) -> List[Tuple[str, Any]]:
    """Return kinds of operation in the graph that was being computed, each with a sparse input that it cannot take."""
    owners = (frame.locals.get(name) for frame in ctx.cntk_frames for name in ("self", "trainer"))
    target = next((owner for owner in owners if live.is_cntk(owner, "Function", "Trainer")), None)
    targets = [target] if target is not None else ctx.trainers
    roots = [each if live.is_cntk(each, "Function") else each.loss_function for each in targets]
    return [
        (operation.op_name, operand)
        for root in roots
        for operation in live.operations(root)
        if operation.op_name not in _TAKE_SPARSE
        if "MaskColumnsValue" in ctx.message or not operation.op_name.startswith("Sequence::")
        for operand in operation.inputs
        if operand.is_input and operand.is_sparse
    ]


def _call_of(ctx: ErrorContext, kind: str, variable: Any) -> Optional[Expr]:
    """Return the user's call that made an operation: one that is given the input, or else the first of its kind."""
    reductions = _REDUCTIONS if kind.startswith(("Sequence::", "ReduceElements")) else ()
    names = (kind, re.sub(r"\B(?=[A-Z])", "_", kind).lower(), *reductions)  # `PastValue` is made by `past_value`.
    calls = list(ctx.calls(*(target for name in names for target in with_last_name(name))))
    first = calls[-1] if len(calls) == 1 or (calls and not reductions) else None
    return next((call for call in calls if _operands_holding(call, variable)), first)


def _operands_holding(call: Expr, variable: Any) -> List[Expr]:
    return [each for each in (call.call or call).arguments if live.same(each.value, variable)]


def _dense_operand_fix(ctx: ErrorContext, call: Expr, variable: Any) -> Optional[FixDraft]:
    """Return the fix that moves a layer after the embedding, or else that makes the call's operand dense."""
    items = stacked_layers(call.holder and call.holder.holder)
    if len(items) > 1 and items[0] == call and items[1].is_call_of("cntk.layers.Embedding"):
        return ctx.fix("move", edits.swap(call, items[1]), layer=call.name)
    operands = _operands_holding(call, variable)
    if not operands or len(variable.shape) != 1 or variable.shape[0] > MAX_DENSE_VALUES:
        return None
    eye = f"{ref('numpy.eye')}({variable.shape[0]}, dtype={ref('numpy.float32')})"
    return ctx.fix("multiply", [edits.wrap(each, ref("cntk.times"), eye) for each in operands], input=variable)
