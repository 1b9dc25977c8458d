from typing import Iterator, List, Optional

from cntk_nbhelp.facts.inputs import named_inputs
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, TextEdit, code, edits, live, ref, uses

from ._axes import inputs_under, is_plain
from ._declaring import all_made_sequences
from ._label_layout import label_layout
from ._steps import (
    RECURRENT_LAYERS,
    STEP_FUNCTIONS,
    STEP_OPERATIONS,
    bare_steps,
    miscalled_function,
    operand_needing_steps,
    reduces_a_sequence,
    stacked_layers,
    step_of,
)


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an `LSTM`, `GRU` or `RNNStep` that is applied to an input as if it were a layer."""
    function = miscalled_function(ctx)
    kinds = bare_steps(function) if function is not None else []
    if not kinds:
        return None
    steps = list(filter(_is_used_as_layer, ctx.calls(*STEP_FUNCTIONS)))
    name = steps[0] if steps else code(kinds[0])
    is_one_step = [operation.op_name in STEP_OPERATIONS for operation in live.operations(function)] == [True]
    if not steps and is_one_step and ctx.failing and len(ctx.failing.positional) == 1:
        steps = [ctx.failing.function]  # It came through a parameter or a table.
    states = ctx.say("two_states" if kinds[0] == "LSTM" else "one_state")
    fixes = (_misplaced_recurrence(ctx, steps[0]) or _wrappings(ctx, steps)) if steps else []
    return ctx.finding(at=next(iter(steps), None), fixes=fixes, step=name, kind=kinds[0], states=states)


def _misplaced_recurrence(ctx: ErrorContext, step: Expr) -> List[FixDraft]:
    """Return the fix for `Recurrence(LSTM(n)(x))` or `Recurrence(Sequential([LSTM(n), ...]))`."""
    applied, stack = step.call, step.holder and step.holder.holder
    layer = applied and applied.holder
    if applied and layer and step_of(layer) == applied:
        given = ", ".join(argument.text for argument in applied.arguments)
        return [
            ctx.fix(
                "move_bracket", edits.replace(applied, step.text), edits.suffix(layer, f"({given})"), layer=layer.name
            )
        ]
    return [ctx.fix("stack")] if stack and stacked_layers(stack) and step_of(stack.holder) == stack else []


def _wrappings(ctx: ErrorContext, steps: List[Expr]) -> List[FixDraft]:
    """Return the ways to run these steps, which come latest first. The labels decide which way is offered first."""
    operand = operand_needing_steps(ctx)
    features = inputs_under(operand.value) if operand else []
    declarations, pairs = all_made_sequences(ctx, features), list(_side_by_side(ctx, steps))
    backward = [second for _, second in pairs]
    every = ctx.fix("every_step", declarations, _wrapped(steps, [], backward))
    fixes = [every]
    if not reduces_a_sequence(ctx) and not steps[0].enclosing_loop and not _is_made_by_lambda(steps[0]):
        last = next((pair for pair in pairs if steps[0] in pair), steps[:1])
        final = ctx.fix("last_step", declarations, _wrapped(steps, last, backward))
        labels = [variable for variable in named_inputs(ctx) if is_plain(variable) and variable not in features]
        layout = label_layout(ctx, labels[0]) if labels else None
        if not labels or (layout and layout.is_per_step):
            fixes = [every, final]
        else:
            fixes = [
                final,
                ctx.fix("label_steps", every.changes, all_made_sequences(ctx, labels[:1]), labels=labels[0]),
            ]
    if pairs:
        fixes = [fix._replace(title=ctx.say("bidirectional", fix=fix.title)) for fix in fixes]
        fixes.append(ctx.fix("all_forward", declarations, _wrapped(steps, [], [])))
    return fixes


def _wrapped(steps: List[Expr], folded: List[Expr], backward: List[Expr]) -> Iterator[TextEdit]:
    for step in steps:
        layer = ref("cntk.layers.Fold" if step in folded else "cntk.layers.Recurrence")
        yield edits.wrap(step, layer, "go_backwards=True") if step in backward else edits.wrap(step, layer)


def _is_made_by_lambda(step: Expr) -> bool:
    return any(part.is_lambda and part.contains(step) for part in step.statement.parts)


def _side_by_side(ctx: ErrorContext, steps: List[Expr]) -> Iterator[List[Expr]]:
    """Yield each two of the steps that are given the same input and then joined, as in a bidirectional layer."""
    pairs = [
        item.origin.items
        for call in ctx.calls("cntk.layers.Sequential")
        for item in stacked_layers(call)
        if item.origin.is_tuple
    ]
    for splice in (run for call in ctx.calls("cntk.splice") for run in uses.runs_of(call)):
        halves = [half.origin for half in splice.positional]
        if len({tuple(each.text for each in half.arguments) for half in halves}) == 1:
            pairs.append([half.function for half in halves])
    for pair in pairs:
        made = [each.origin for each in pair]
        if len(made) == len(set(made)) == 2 and all(each in steps for each in made):
            yield made


def _is_used_as_layer(step: Expr) -> bool:
    name = step.assigned_to
    places = [step]
    if name:
        places = [use for use in uses.other_uses(name) if not use.precedes(step) or use.enclosing_function]
    return bool(places) and not any(map(_is_used_as_step, places))


def _is_used_as_step(use: Expr) -> bool:
    """Return whether it is given to a recurrence, or given its states. What goes out of sight may be, too."""
    call = use.holder
    if call is None or not call.is_call:
        return use.is_returned and call == use.statement
    if call.function == use:
        return len(call.arguments) > 1
    if call.definition is None:
        return call.is_call_of(*RECURRENT_LAYERS)
    inside = [name.call for name in call.definition.names() if name.trail[1:2] == [use]]
    return not inside or not all(applied and len(applied.arguments) == 1 for applied in inside)
