from typing import Any, List, Optional, Set

from cntk_nbhelp.facts.criterion import CRITERIA
from cntk_nbhelp.ruleapi import UNKNOWN, ErrorContext, Expr, Finding, bindings_in, edits, live, ref, roles

from ._axes import is_plain
from ._placeholders import open_loops, unbound_functions
from ._steps import ENDS, STEP_FUNCTIONS

_FORWARD = "cntk.layers.ForwardDeclaration"
_DELAYS = ("cntk.sequence.past_value", "cntk.sequence.future_value", "cntk.sequence.delay")
_REDUCTIONS = ("cntk.reduce_sum", "cntk.reduce_mean", "cntk.reduce_max", "cntk.reduce_min", "cntk.argmax")
_READOUTS = (roles.DENSE, "cntk.times", "cntk.softmax", *CRITERIA)


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the placeholder of a hand-written recurrence that nothing binds to the new state."""
    functions = unbound_functions(ctx)
    loops = [loop for function in functions for loop in open_loops(function)]
    if not loops:
        return _open_step(ctx) if functions else None
    calls = list(filter(_is_left_open, ctx.calls("cntk.placeholder", _FORWARD)))
    call, name = (calls[0], calls[0].assigned_to) if calls else (None, None)
    is_forward = call is not None and call.is_call_of(_FORWARD)
    fixes = []
    if name and len(calls) == 1:
        for state in _possible_states(name):
            old, new = name.text, state.text
            line = f"{old}.resolve_to({new})" if is_forward else f"{new}.replace_placeholders({{{old}: {new}.output}})"
            fixes.append(ctx.fix("bind", edits.insert_after(state, line), placeholder=name, state=state))
    method = "resolve_to" if is_forward else "replace_placeholders"
    return ctx.finding(at=call, fixes=fixes, placeholder=name or ctx.label(loops[0], "A placeholder"), method=method)


def _open_step(ctx: ErrorContext) -> Optional[Finding]:
    """Report `LSTM(n)(dh, dc, x)` with placeholders for the states, which are to be bound to its delayed outputs."""
    for call in filter(None, (each.call for each in ctx.calls(*STEP_FUNCTIONS))):
        states, step = call.positional[:-1], call.assigned_to
        if not states or not all(state.origin.is_call_of("cntk.placeholder") for state in states) or _closings(call):
            continue
        fixes = []
        if step and step.is_name:
            delay = ref("cntk.sequence.past_value")
            pairs = (f"{state.text}: {delay}({step.text}.outputs[{at}]).output" for at, state in enumerate(states))
            line = f"{step.text}.replace_placeholders({{{', '.join(pairs)}}})"
            fixes = [ctx.fix("bind_states", edits.insert_after(call, line), states=states)]
        return ctx.finding("step", at=states[0], fixes=fixes, states=states, step=call.function)
    return None


def _closings(place: Expr) -> List[Expr]:
    """Return the calls in the same scope that bind a placeholder."""
    return [call for call in place.scope.calls() if call.is_method_call("resolve_to", "replace_placeholders")]


def _is_left_open(call: Expr) -> bool:
    """Return whether a placeholder is delayed, and is never bound in its scope."""
    name = call.assigned_to
    if name is None or not name.is_name:
        return False
    is_delayed = any(delay.names(name.text) for delay in call.scope.calls(*_DELAYS))
    return is_delayed and not any(closing.names(name.text) for closing in _closings(call))


def _possible_states(placeholder: Expr) -> List[Expr]:
    """Return the names that could be the new state, the latest first.

    What applies weights only to values that have been through weights already is taken for the output layer, and
    so is a reduction, which has lost the shape of the state.
    """
    dependent = {placeholder.text}
    weighted: Set[str] = set()
    outputs: Set[str] = set()
    states: List[Expr] = []
    for name, value, _ in bindings_in(placeholder.scope):
        read = {each.text for each in value.names(*dependent)} if value else set()
        if value is None or not read or not name.is_name or value.is_call_of(*ENDS):
            continue
        has_weights = any(_applies_weights(part) and part.names(*read) for part in value.parts)
        if read <= outputs or value.is_call_of(*_REDUCTIONS) or (has_weights and read <= weighted):
            outputs.add(name.text)
        if has_weights or read & weighted:
            weighted.add(name.text)
        dependent.add(name.text)
        # What is spliced from the state is larger than the state.
        if not value.is_call_of(*_DELAYS, "cntk.splice") and _could_stand_for(name.value, placeholder.value):
            states.insert(0, name)
    return [name for name in states if name.text not in outputs] or states


def _applies_weights(part: Expr) -> bool:
    return part.operator == "@" or (part.is_call and part.function.origin.target in _READOUTS)


def _could_stand_for(state: Any, placeholder: Any) -> bool:
    shape = live.shape_of(placeholder)
    fits = shape in (None, (live.UNKNOWN_RANK,), live.shape_of(state))
    return state is UNKNOWN or (live.as_variable(state) is not None and not is_plain(state) and fits)
