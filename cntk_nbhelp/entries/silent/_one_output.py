"""Find and mend the error rate of a model with one output."""

from typing import List

from cntk_nbhelp.facts.criterion import (
    ERROR_RATE,
    Criterion,
    criteria,
)
from cntk_nbhelp.ruleapi import CellContext, TextEdit, edits, ref


def metrics_on_one_output(ctx: CellContext) -> List[Criterion]:
    return [each for each in criteria(ctx, ERROR_RATE) if each.output.shape == (1,) and not each.output.is_input]


def thresholded(metric: Criterion, threshold: float) -> TextEdit:
    """Return the edit that compares the label with whether the output is above a threshold."""
    predicted = f"{ref('cntk.greater')}({metric.output_code.text}, {threshold})"
    return edits.replace(metric.call, f"{ref('cntk.not_equal')}({predicted}, {metric.target_code.text})")


def metrics_mended(loss: Criterion, is_probability: bool, ctx: CellContext) -> List[TextEdit]:
    """Return the edits to the metrics that score the same output as a loss."""
    metrics = (each for each in metrics_on_one_output(ctx) if each.output_code.text == loss.output_code.text)
    return [thresholded(metric, 0.5 if is_probability else 0) for metric in metrics]
