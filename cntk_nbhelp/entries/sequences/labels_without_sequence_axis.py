from typing import Optional

from cntk_nbhelp.facts.inputs import declaration
from cntk_nbhelp.ruleapi import ErrorContext, Finding

from ._axes import how_declared, is_plain, without_stray_label
from ._declaring import made_sequence
from ._label_layout import label_layout
from ._loss import loss_sides


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report labels that have data for every step, and are declared without a sequence axis."""
    loss = loss_sides(ctx)
    if loss is None or loss.output_axis is None or not is_plain(loss.labels):
        return None
    labels, layout = loss.labels_input, label_layout(ctx, loss.labels_input)
    if layout is None or not layout.is_per_step:
        return None
    finding = ctx.finding(
        at=declaration(ctx, labels),
        fixes=[ctx.fix("declare", made_sequence(ctx, labels, loss.output), labels=labels)],
        evidence=[how_declared(ctx, labels), layout.evidence],
        comparisons=loss.comparisons(ctx),
        labels=labels,
        output=loss.output_label,
    )
    return without_stray_label(finding)
