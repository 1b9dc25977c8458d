"""Read the two sides of a loss that failed for their dynamic axes."""

from typing import Any, List, NamedTuple, Optional

from cntk_nbhelp.facts.criterion import failed_loss, output_within
from cntk_nbhelp.facts.layer_table import application_of
from cntk_nbhelp.facts.tensors import is_learned
from cntk_nbhelp.ruleapi import Comparison, ErrorContext, Expr, code, live

from ._axes import compare_axes, graph_arguments, inputs_under, is_plain, sequence_axis


class LossSides(NamedTuple):
    output: Any  # Where a whole criterion was applied to its inputs, the features stand in for the model's output.
    output_label: str
    output_code: Optional[Expr]
    output_axis: Optional[str]
    labels: Any
    labels_input: Any  # This is the input that the labels are, or are computed from.

    def comparisons(self, ctx: ErrorContext) -> List[Comparison]:
        shape = self.labels.shape if self.output.is_input else self.output.shape
        labels = ctx.label(self.labels, "labels"), sequence_axis(self.labels), self.labels.shape
        return compare_axes((self.output_label, self.output_axis, shape), labels)


def loss_sides(ctx: ErrorContext) -> Optional[LossSides]:
    """Return the sides of the loss that failed, or of the one inside a criterion that was being applied."""
    arguments, loss = graph_arguments(ctx), failed_loss(ctx)
    if loss and len(arguments) > 1:
        return _sides(ctx, loss.output, loss.output_code, loss.target)
    if len(arguments) == 2 and ctx.is_applying:
        features, labels = (argument.value for argument in arguments)
        written = output_within(ctx.arguments[0].value, ctx)
        sides = _sides(ctx, features, written, labels) if written else None
        is_reduced = live.has_sequence_axis(labels) and "[#]" in ctx.message
        axis = None if is_reduced else sequence_axis(features)
        return sides._replace(output_label=code(written.text), output_axis=axis) if sides and written else None
    # A criterion may be built on a model's output, with a placeholder for the labels.
    criterion, pairs = application_of(ctx)
    written = output_within(criterion, ctx) if len(pairs) == 1 else None
    if written and (is_plain(written.value) or live.has_sequence_axis(written.value)):
        return _sides(ctx, written.value, written, pairs[0][1])
    return None


def _sides(ctx: ErrorContext, output: Any, written: Optional[Expr], labels: Any) -> Optional[LossSides]:
    """Return the sides of a loss, or None unless the labels come from one input and through no weights."""
    sources = inputs_under(labels)
    if len(sources) != 1 or is_learned(labels):
        return None
    name = ctx.label(output, code(written.text) if written else "the operand")
    return LossSides(
        live.as_variable(output), name, written, sequence_axis(output), live.as_variable(labels), sources[0]
    )
