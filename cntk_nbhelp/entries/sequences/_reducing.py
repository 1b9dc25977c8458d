"""Make a model that predicts at every step give one value for each sequence."""

from typing import Any, Optional

from cntk_nbhelp.ruleapi import ErrorContext, Expr, FixDraft, TextEdit, code, edits, live, ref, roles, uses

from ._steps import stacked_layers

_HEAD_LAYERS = (
    roles.DENSE,
    "cntk.layers.Dropout",
    "cntk.layers.Activation",
    "cntk.layers.Label",
    "cntk.softmax",
    "cntk.sigmoid",
)
_AIMS = {
    "last": "Keep only the last step",
    "first": "Keep the backward pass's final state",
    "reduce_sum": "Add up the steps",
}


def reducer_for(output: Any) -> str:
    """Return the function of `cntk.sequence` that gives one value which has seen every step."""
    kinds = {operation.op_name for operation in live.operations(output)}
    if "PastValue" in kinds or "OptimizedRNNStack" in kinds or not kinds:
        return "last"
    return "first" if "FutureValue" in kinds else "reduce_sum"


def reduced(ctx: ErrorContext, output: Any, written: Optional[Expr]) -> FixDraft:
    """Return the fix that reduces a model's output, which is `written` so in its loss."""
    body = written.origin if written else None
    while body and body.positional and body.function.origin.target in _HEAD_LAYERS:
        ctx.check_deadline()
        body = body.positional[0].origin
    has_head = written is not None and body != written.origin
    pooled = pooled_over_steps(body) if body and has_head else None
    special = pooled or (body and _read_at_both_ends(body))
    if special:
        return special
    reducer = reducer_for(output)
    function = ref(f"cntk.sequence.{reducer}")
    title = f"{_AIMS[reducer]} with `sequence.{reducer}`, for one label per sequence"
    change = _reduction(written, function)
    return FixDraft(title, [change]) if change else FixDraft(title, snippet=f"h = {function}(h)")


def pooled_over_steps(body: Expr) -> Optional[FixDraft]:
    """Return the fix for `reduce_sum(h, axis=0)`, which reduces the values of each step where the steps were meant."""
    steps = body["x"] if body.is_call_of("cntk.reduce_sum", "cntk.reduce_mean", "cntk.reduce_max") else None
    if steps is None:
        return None
    total = ref("cntk.sequence.reduce_max" if body.is_call_of("cntk.reduce_max") else "cntk.sequence.reduce_sum")
    text = f"{total}({steps.text})"
    if body.is_call_of("cntk.reduce_mean"):
        if not steps.is_name:  # Any other expression would be built twice.
            return None
        text = f"({text} / {total}({ref('cntk.sequence.broadcast_as')}(1, {steps.text})))"
    title = f"Reduce over the steps with `{total}`, for one label per sequence: {code(body.name)} works within a step"
    return FixDraft(title, [edits.replace(body, text)])


def _read_at_both_ends(body: Expr) -> Optional[FixDraft]:
    """Return the fix for `splice(forward, backward)`, whose backward half ends at the first step."""
    halves = body.positional if body.is_call_of("cntk.splice") and uses.runs_once(body) else []
    ends = [_final_step(half.origin.function.origin) for half in halves]
    if sorted(ends) != ["cntk.sequence.first", "cntk.sequence.last"]:
        return None
    title = "Keep the forward `sequence.last` and the backward `sequence.first`, for one label per sequence"
    return FixDraft(title, [edits.wrap(half, ref(end)) for half, end in zip(halves, ends)])


def _final_step(layer: Expr) -> str:
    """Return the function that takes a `Recurrence`'s final state, or "" for any other layer."""
    if not layer.is_call_of("cntk.layers.Recurrence"):
        return ""
    backwards = layer["go_backwards"]
    return "cntk.sequence.first" if backwards and backwards.value is True else "cntk.sequence.last"


def _reduction(output: Optional[Expr], reducer: str) -> Optional[TextEdit]:
    """Return the edit that reduces before the final layers where they can be found, as that is cheaper than after."""
    if output is None:
        return None
    # Whatever the function with the loss builds in its other calls goes into that loss too.
    beside_loss = (each for each in output.trail if each.scope == output.scope and not each.enclosing_loop)
    once = list(filter(uses.runs_once, output.trail)) or [each for each in beside_loss if output.enclosing_function]
    if not once or (once[-1].is_name and once[-1] == output):
        return None
    made = once[-1]
    if not made.is_call:
        return edits.wrap(made, reducer)
    items = stacked_layers(made.function.origin)
    head = len(items)
    while head > 1 and items[head - 1].origin.target in _HEAD_LAYERS:
        head -= 1
    if head < len(items):
        return edits.insert_item_before(items[head], reducer)
    is_dense = made.function.origin.is_call_of(roles.DENSE) and made.positional
    return edits.wrap(made.positional[0] if is_dense else made, reducer)
