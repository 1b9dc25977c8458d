"""A loss or metric, with the output and the target that it compares: from the source, the live graph, or both."""

from typing import Any, List, NamedTuple, Optional, Sequence

from cntk_nbhelp import edits, live
from cntk_nbhelp.context.base import Context
from cntk_nbhelp.context.cell import CellContext
from cntk_nbhelp.context.error import ErrorContext
from cntk_nbhelp.live.losses import has_loss, losses_in
from cntk_nbhelp.semantic import roles
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.program import asked_once
from cntk_nbhelp.syntax.changes import TextEdit

from .tensors import Tensor, is_learned, live_value, operand_of, sides_of, tensor_of

SOFTMAX_LOSS = "cntk.cross_entropy_with_softmax"
BINARY_LOSS = "cntk.binary_cross_entropy"
SQUARED_LOSS = "cntk.squared_error"
ERROR_RATE = "cntk.classification_error"
CRITERIA = (*roles.CRITERIA, "cntk.weighted_binary_cross_entropy")
REDUCTIONS = ("cntk.reduce_mean", "cntk.reduce_sum")
CRITERION_USERS = (roles.TRAINER, *roles.TRAINING)  # A criterion that was built elsewhere shows in these.


class Criterion(NamedTuple):
    call: Expr  # For a loss that is written out, this is the reduction around it.
    output_code: Expr
    target_code: Expr
    output: Tensor
    target: Tensor


def criterion_of(call: Expr, ctx: Context, nodes: Sequence[Any] = (None, None)) -> Optional[Criterion]:
    """Return what a call of a loss, a metric or a reduction compares. `nodes` are its operands in a live graph."""
    if call.is_call_of(*REDUCTIONS):
        return _criterion_in_reduction(call, ctx)
    sides = compared_code(call)
    if len(sides) != 2 or len(nodes) != 2:
        return None
    output, target = (tensor_of(side, ctx, node=node) for side, node in zip(sides, nodes))
    return Criterion(call, sides[0], sides[1], output, target)


def compared_code(call: Expr) -> List[Expr]:
    """Return the output and the target that a call of a loss or metric is given, as far as they are written."""
    spread = call.starred("*")
    if spread and not call.positional:
        return spread[0].origin.items
    output = call.argument(0, "output_vector", "output")
    target = call.argument(1, "target_vector", "target")
    return list(filter(None, (output, target))) if output else []


# At an error


class FailedLoss(NamedTuple):
    """The live operands of the loss whose call failed, with the model's output first."""

    output: Any
    target: Any
    output_code: Optional[Expr]
    target_code: Optional[Expr]


def failed_loss(ctx: ErrorContext) -> Optional[FailedLoss]:
    """Return the operands of the loss or metric that failed, in whichever order the user passed them."""
    given = ctx.arguments[:2] if ctx.failed_in(*CRITERIA) else []
    if len(given) != 2 or any(live.as_variable(each.value) is None for each in given):
        return None
    output, target = given
    if is_learned(target.value) and not is_learned(output.value):
        output, target = target, output
    return FailedLoss(output.value, target.value, output.code, target.code)


def output_within(criterion: Any, ctx: Context) -> Optional[Expr]:
    """Return the code for the model's output inside a live criterion, as one under `@Function` is."""
    call = next(ctx.calls(*CRITERIA), None) if has_loss(criterion) else None
    return next(iter(compared_code(call)), None) if call else None


# After a cell


def criteria(ctx: CellContext, *targets: str) -> List[Criterion]:
    """Return the losses or metrics of these kinds that the cell built, or was the first to train."""
    if not ctx.run_mentions(*targets) and not ctx.new_criteria:
        return []
    return [criterion for target in targets for criterion in _criteria_made_by(ctx, target)]


@asked_once
def written_out(ctx: CellContext) -> List[Criterion]:
    """Return the losses that the cell built from CNTK's plain operations."""
    return list(filter(None, (criterion_of(call, ctx) for call in ctx.calls_run(*REDUCTIONS) if call.was_reached)))


@asked_once
def _criteria_made_by(ctx: CellContext, target: str) -> List[Criterion]:
    """Return one function's criteria as the source shows them, or as a live graph does where that leaves gaps."""
    calls = [call for call in ctx.calls_run(target) if call.was_reached or _was_taken(call, ctx)]
    written = list(filter(None, (criterion_of(call, ctx) for call in calls)))
    if any(each.output.activation and each.output.shape and each.target.shape for each in written):
        return written
    blocks = {block.uid: block for each in ctx.new_criteria for block in losses_in(each) if block.target == target}
    call = _only_call(target, ctx) if len(blocks) == 1 else None
    seen = call and criterion_of(call, ctx, blocks.popitem()[1].operands)
    return [seen] if seen and all(_may_be_same(each, seen) for each in written) else written


def _only_call(target: str, ctx: CellContext) -> Optional[Expr]:
    """Return the one call that can have made a live block. One in an earlier cell may have had its card already."""
    calls = ctx.calls_run(target) or (() if ctx.reported_ids else ctx.calls(target))
    possible = [call for call in calls if not call.was_skipped]
    return possible[0] if len(set(possible)) == 1 else None


def _may_be_same(written: Criterion, seen: Criterion) -> bool:
    """Return whether a criterion that was read from the source may be the one that a live graph shows."""
    pairs = ((written.output, seen.output), (written.target, seen.target))
    return all(one.shape in (None, other.shape) and (other.is_input or not one.is_input) for one, other in pairs)


def _was_taken(call: Expr, ctx: CellContext) -> bool:
    """Return whether the name that a branch assigns holds this very criterion."""
    node = None if call.enclosing_function else ctx.value(call.assigned_to)
    operation = live.producer(node) if live.as_variable(node) is not None else None
    if operation is None or operation.op_name.lower() != call.name.replace("_", ""):
        return False
    passed = [live.as_variable(live_value(side, ctx)) for side in compared_code(call)]
    return all(variable is not None and variable in live.operands(operation) for variable in passed)


def _criterion_in_reduction(reduction: Expr, ctx: Context) -> Optional[Criterion]:
    """Return a loss such as `reduce_mean(square(z - y))` or `reduce_sum(y * log(z))`, where `y` is an input."""
    summed = reduction["x"]
    pair = _compared_in(summed.origin) if summed else []
    if len(pair) != 2:
        return None
    for output, target in (pair, pair[::-1]):
        labels = tensor_of(target, ctx)
        if labels.is_input:
            return Criterion(reduction, output, target, tensor_of(output, ctx), labels)
    return None


def _compared_in(term: Expr) -> List[Expr]:
    """Return the two sides that a term such as `square(z - y)` or `y * log(z)` compares, or none."""
    if _unsigned(term) != term:
        return _compared_in(_unsigned(term).origin)
    factors = list(map(_unsigned, sides_of(term, "*")))
    for factor, other in zip(factors, factors[::-1]):
        logged = factor.origin["x"] if factor.origin.is_call_of("cntk.log", "cntk.log_softmax") else None
        if logged:
            return [logged, other]
    squared = operand_of(term) if term.is_call_of("cntk.square", "cntk.pow") else None
    if len(factors) == 2 and factors[0].origin.text == factors[1].origin.text:
        squared = factors[0]
    return sides_of(squared.origin, "-") if squared else []


def _unsigned(term: Expr) -> Expr:
    return term.operands[0] if term.kind == "unary" else term


# Edits to the model's ending


def without_activation(tensor: Tensor) -> List[TextEdit]:
    """Return the edits that take the last activation out; none if it is not written where that can be done."""
    written = tensor.activator
    holder = written and written.holder
    if written is None or holder is None:  # It comes from `default_options`, if from anywhere that is known.
        return with_activation(tensor, "None")
    if tensor.layer and written == tensor.layer["activation"]:
        # Left out, the argument would fall back on `default_options`.
        is_plain = written in holder.keywords.values() and not any(written.program.calls("cntk.default_options"))
        return [edits.remove_item(written) if is_plain else edits.replace(written, "None")]
    if holder.is_list and (not written.is_call or written.is_call_of("cntk.layers.Activation")):
        return [edits.remove_item(written)]
    if holder.operator == ">>":
        return [edits.replace(holder, holder.operands[0].text)]
    scores = operand_of(written)
    return [edits.replace(written, scores.text if holder == written.statement else scores.operand)] if scores else []


def with_activation(tensor: Tensor, activation: str) -> List[TextEdit]:
    """Return the edit that gives the last `Dense` an activation; none if its call serves other layers too."""
    layer = tensor.layer
    size = layer and layer["shape"]
    if layer is None or size is None or (layer.caller and not size.is_literal):
        return []
    return [edits.set_argument(layer, "activation", activation)]
