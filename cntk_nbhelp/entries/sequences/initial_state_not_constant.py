from typing import List, Optional

from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, TextEdit, edits, live, ref

from ._axes import is_plain


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an `initial_state` that is a NumPy array, or is computed from an input."""
    initial, layer = ctx.argument("initial_state"), ctx.failing
    defaults = (call["initial_state"] for call in ctx.calls("cntk.default_options"))
    state = initial and (initial.code or next(filter(None, defaults), None))
    if initial is None or layer is None or state is None:
        return None
    values = initial.value if type(initial.value) is tuple else (initial.value,)
    if not state.is_a(tuple):
        values = values[:1]  # `Recurrence` has repeated a single value for each state.
        if live.is_array(values[0]):
            fix = ctx.fix("wrap", edits.wrap(state, ref("cntk.constant")), state=state)
            return ctx.finding("array", at=state, fixes=[fix], state=state, layer=layer.name)
    if not any(map(is_plain, values)):
        return None
    is_complete = len(values) == len(ctx.locals_of("Recurrence").get("prev_state_args", ()))
    changes = _passed_as_arguments(layer, state) if is_complete else []
    fixes = [ctx.fix("pass", changes, state=state)] if changes else []
    return ctx.finding(at=state, fixes=fixes, state=state, layer=layer.name)


def _passed_as_arguments(layer: Expr, state: Expr) -> List[TextEdit]:
    """Return the edits that turn `Recurrence(step, initial_state=h)(x)` into `RecurrenceFrom(step)(h, x)`."""
    applied = layer.call
    if not (applied and applied.positional and layer.is_call_of("cntk.layers.Recurrence") and layer.contains(state)):
        return []
    states = state.text
    if state.is_a(tuple):
        states = ", ".join(item.text for item in state.items) or f"*{state.text}"
    return [
        *edits.remove_argument(layer, "initial_state"),
        edits.insert_item_before(applied.positional[0], states),
        edits.replace(layer.function, ref("cntk.layers.RecurrenceFrom")),
    ]
