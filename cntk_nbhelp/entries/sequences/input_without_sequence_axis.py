from typing import Any, List, Optional

from cntk_nbhelp.facts.inputs import declaration, named_inputs, own_declaration
from cntk_nbhelp.facts.mixups import POSSIBLE, own_choice, ranked, swap_with_fitting
from cntk_nbhelp.ruleapi import ErrorContext, Finding, FixDraft, TextEdit, edits, live, uses

from ._axes import DEFAULT_AXIS, compare_axes, how_declared, inputs_under, is_plain, without_stray_label
from ._batches import holds_steps_for
from ._declaring import all_made_sequences, has_steps_in_shape, on_axis
from ._label_layout import label_layout
from ._steps import is_held_for_sequence, operand_needing_steps, operation_label, reduces_a_sequence


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an operation on sequences whose inputs are all declared without a sequence axis."""
    operand = operand_needing_steps(ctx)
    inputs = inputs_under(operand.value) if operand else []
    if not inputs or any(map(live.has_sequence_axis, inputs)):
        return None
    first, evidence = inputs[0], [how_declared(ctx, variable) for variable in inputs]
    step = first.shape[1:] if has_steps_in_shape(ctx, first) else first.shape
    if step != first.shape:
        evidence.append(ctx.say("length_stays_out", length=first.shape[0]))
    swap = swap_with_fitting(operand.code, live.has_sequence_axis) if operand else None
    finding = ctx.finding(
        "several" if len(inputs) > 1 else "",
        at=declaration(ctx, first),
        fixes=ranked(own_choice(_fix(ctx, inputs)), swap and swap._replace(grounds=POSSIBLE)),
        evidence=evidence,
        comparisons=compare_axes((ctx.label(first), None, first.shape), ("needed", DEFAULT_AXIS, step)),
        operation=operation_label(ctx),
        inputs=inputs,
    )
    return without_stray_label(finding)


def _fix(ctx: ErrorContext, inputs: List[Any]) -> FixDraft:
    """Return the fix for these inputs, and for the labels that have data for every step and so would fail next."""
    first, others = inputs[0], [other for other in named_inputs(ctx) if is_plain(other) and other not in inputs]
    inputs = [*inputs, *(other for other in others if _labels_each_step(ctx, other))]
    if _has_only_flat_data(ctx, first):
        changes = _one_value_a_step(ctx, first) if len(inputs) == 1 else []
        return ctx.fix("reshape", changes, input=first, name=ctx.name_of(first) or "x")
    return ctx.fix("declare", all_made_sequences(ctx, inputs), inputs=inputs)


def _labels_each_step(ctx: ErrorContext, variable: Any) -> bool:
    if is_held_for_sequence(ctx, variable):
        return False
    layout = label_layout(ctx, variable)
    if layout:
        return layout.is_per_step
    # With two inputs and nothing that reduces the sequence, the loss can only be one at each step.
    is_used = any(variable in step.inputs for _, model in ctx.instances("Function") for step in live.operations(model))
    return len(named_inputs(ctx)) == 2 and not is_used and not reduces_a_sequence(ctx)


def _is_table_for(data: Any, variable: Any) -> bool:
    return live.is_array(data) and data.shape[1:] == variable.shape


def _has_only_flat_data(ctx: ErrorContext, variable: Any) -> bool:
    """Return whether its data is one row for each sample, which a sequence input would take as a single step."""
    alike = [other for other in named_inputs(ctx) if other.shape == variable.shape]
    if len(variable.shape) != 1 or variable.shape == (1,) or len(alike) > 1:
        return False
    is_flat = any(_is_table_for(value, variable) for name, value in ctx.variables if "[" not in name)
    return is_flat and not any(holds_steps_for(value, variable) for _, value in ctx.variables)


def _one_value_a_step(ctx: ErrorContext, variable: Any) -> List[TextEdit]:
    """Return the edits that take each row of the input's flat data as a sequence of single values."""
    call = own_declaration(ctx, variable)
    if call is None or ctx.failing is None:
        return []
    top = ctx.failing.top_statement
    tables = [name for name, value in ctx.namespace.items() if _is_table_for(value, variable)]
    lines = [
        f"{name} = {name}.reshape(len({name}), -1, 1)"
        for name in tables
        if uses.is_set_before(ctx.expression(name), top)
    ]
    if not lines:
        return []
    return [*on_axis(call, ""), edits.set_argument(call, "shape", "1"), edits.insert_before(top, "\n".join(lines))]
