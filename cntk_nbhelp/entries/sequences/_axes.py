"""Read the dynamic axes of graph nodes, and put them into words and pictures."""

from typing import Any, List, Optional, Sequence, Tuple

from cntk_nbhelp.facts.inputs import declaration
from cntk_nbhelp.ruleapi import Argument, Comparison, ErrorContext, Finding, Side, clip, code, live

DEFAULT_AXIS = "defaultDynamicAxis"


def sequence_axis(node: Any) -> Optional[str]:
    """Return the name of the node's sequence axis. CNTK takes two axes with one name to be the same axis."""
    variable = live.as_variable(node)
    return variable.dynamic_axes[1].name if variable is not None and live.has_sequence_axis(variable) else None


def is_plain(node: Any) -> bool:
    """Return whether it has a batch axis and no sequence axis."""
    variable = live.as_variable(node)
    return variable is not None and [axis.name for axis in variable.dynamic_axes] == ["defaultBatchAxis"]


def axis_words(axis: Optional[str]) -> str:
    if axis is None:
        return "no sequence axis"
    return "the default sequence axis" if axis == DEFAULT_AXIS else f"the sequence axis '{clip(axis, 40)}'"


def compare_axes(*rows: Tuple[str, Optional[str], Sequence[int]]) -> List[Comparison]:
    """Return a picture that marks the sequence axes. Each row is a label, an axis and the shape of one step."""
    sides = [
        Side(label.strip("`"), ["batch", axis_words(axis).replace("the ", "", 1), live.shape_text(shape)], [1])
        for label, axis, shape in rows
    ]
    return [Comparison("Batch axis, sequence axis, and the shape of one step", sides)]


def graph_arguments(ctx: ErrorContext) -> List[Argument]:
    """Return the failing call's arguments that carry data, so neither parameters nor layers yet to be applied."""
    return [each for each in ctx.arguments if is_plain(each.value) or live.has_sequence_axis(each.value)]


def argument_label(ctx: ErrorContext, argument: Argument) -> str:
    return ctx.label(argument.value, code(argument.code.text) if argument.code else "the operand")


def inputs_under(node: Any) -> List[Any]:
    """Return the input variables that a node depends on, or the node itself if no operation made it."""
    variable = live.as_variable(node)
    if variable is None:
        return []
    if not variable.is_output:
        return [variable]
    operands = (operand for operation in live.operations(node) for operand in operation.inputs)
    return list({operand.uid: operand for operand in operands if operand.is_input}.values())


def how_declared(ctx: ErrorContext, variable: Any) -> str:
    """Return a sentence of evidence that says where an input is declared, and with which axes."""
    call, label = declaration(ctx, variable), ctx.label(variable)
    if call is None:
        return f"{label} has {live.axes_text(variable)}."
    name = code(call.assigned_to.text) if call.assigned_to else label
    alias = "" if name in label else f" as {name}"
    return (
        f"{label} is declared{alias} in {call.where} by {code(call.function.text)}, and has {live.axes_text(variable)}."
    )


def without_stray_label(finding: Finding) -> Finding:
    """Return the finding, without its label if it has no place: the label is not about the call that failed."""
    return finding if finding.fault else finding._replace(fault_label="")
