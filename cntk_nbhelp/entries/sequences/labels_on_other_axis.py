from typing import List, Optional

from cntk_nbhelp.facts.criterion import CRITERIA, compared_code
from cntk_nbhelp.facts.inputs import declaration, own_declaration
from cntk_nbhelp.ruleapi import ErrorContext, Finding, TextEdit, edits, live, ref

from ._axes import axis_words, how_declared, inputs_under, sequence_axis, without_stray_label
from ._declaring import made_sequence
from ._loss import LossSides, loss_sides


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a loss whose labels are declared on another sequence axis than the features."""
    loss = loss_sides(ctx)
    axis = loss and sequence_axis(loss.labels)
    if loss is None or axis is None or loss.output_axis in (None, axis) or sequence_axis(loss.labels_input) != axis:
        return None
    labels = loss.labels_input
    features = next((each for each in inputs_under(loss.output) if sequence_axis(each) == loss.output_axis), None)
    if features is None:  # The output is on an axis that a slice or a gather made.
        return None
    in_losses = [] if own_declaration(ctx, labels) else _reconciled(ctx, loss)
    changes = in_losses or made_sequence(ctx, labels, loss.output)
    finding = ctx.finding(
        at=declaration(ctx, labels),
        fixes=[ctx.fix("same_axis", changes, labels=labels, features=features), ctx.fix("decoder")],
        evidence=[how_declared(ctx, features), how_declared(ctx, labels)],
        comparisons=loss.comparisons(ctx),
        output=loss.output_label,
        features=features,
        labels=labels,
        output_axis=axis_words(loss.output_axis),
        labels_axis=axis_words(axis),
    )
    return without_stray_label(finding)


def _reconciled(ctx: ErrorContext, loss: LossSides) -> List[TextEdit]:
    """Return the edits that move the labels to the output's axis in each loss and metric, and not where declared."""
    call = ctx.failing_call(*CRITERIA)
    failed = compared_code(call) if call else []
    labels = next((side for side in failed if live.same(side.value, loss.labels)), None)
    if labels is None or loss.output_code is None:
        return []
    pairs = (
        pair
        for pair in map(compared_code, ctx.calls(*CRITERIA))
        if {side.text for side in pair} == {side.text for side in failed}
    )
    places = (side for pair in pairs for side in pair if side.text == labels.text)
    return [edits.wrap(place, ref("cntk.reconcile_dynamic_axes"), loss.output_code.text) for place in places]
