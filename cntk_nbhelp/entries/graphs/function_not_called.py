from types import FunctionType
from typing import Any, List, Optional, Set

from cntk_nbhelp.ruleapi import (
    UNKNOWN,
    ErrorContext,
    Expr,
    Finding,
    bindings_at_hand,
    code,
    edits,
    handovers,
    live,
    roles,
)

from ._operands import used_as_nodes, uses_cntk


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the user's function that builds a model, where the model itself belongs."""
    for written, value in used_as_nodes(ctx):
        use = written.origin
        function = use.binding.target if use.binding and live.is_a(value, FunctionType) else None
        if not (function and function.is_function and uses_cntk(function)):
            continue
        if use == written:
            return ctx.finding(at=use, function=use, held=ctx.say("itself", function=use))
        calls = [f"{use.text}({argument})" for argument in _arguments_for(function, ctx)]
        fixes = [ctx.fix("call", edits.replace(use, call), call=code(call)) for call in calls]
        return ctx.finding(at=use, fixes=fixes, function=use, held=ctx.say("held_by", name=written, function=use))
    return _applied_in_place_of_model(ctx)


def _applied_in_place_of_model(ctx: ErrorContext) -> Optional[Finding]:
    """Return the finding for `model = build` and then `model(x)`, where `build` makes layers and applies none."""
    for call in reversed(ctx.running):
        function = call.definition if call.is_call else None
        use, first = call.function.origin, next(iter(call.positional), None)
        is_given_node = first is not None and (first.is_cntk("Variable", "Function") or first.calls(*roles.INPUTS))
        if function and is_given_node and use != call.function and function.results and _makes_layers(function):
            calls = [f"{use.text}({text})" for text in _settings_for(function, use, ctx)]
            fixes = [ctx.fix("call", edits.replace(use, text), call=code(text)) for text in calls]
            return ctx.finding(
                at=use, fixes=fixes, function=use, held=ctx.say("held_by", name=call.function, function=use)
            )
    return None


def _makes_layers(function: Expr) -> bool:
    """Return whether each result of a function is a layer, a stack of layers or an inner function."""
    made = [each.origin for each in function.results]
    inner = (each.binding.target if each.binding else each for each in made)
    return all(
        each.is_call_of(*roles.LAYERS, *roles.COMBINATORS) or each.is_function or each.operator == ">>"
        for each in inner
    )


def _settings_for(function: Expr, use: Expr, ctx: ErrorContext) -> List[str]:
    """Return the argument lists with which the function could be called at `use`.

    One is an object that has the members which the function reads, or else the caller's unread parameters.
    """
    required = [each for each in function.parameters if each.default is None and each.spelling.isidentifier()]
    if not required:
        return [""]
    reads = (name.holder for name in function.names(required[0].spelling) if name.holder and name.holder.owner == name)
    members = {
        handovers.label_of(each) for each in reads if each and (each.is_attribute or type(ctx.value(each.index)) is str)
    }
    candidates = (value for _, value in ctx.variables if members and _has_all(value, members))
    settings = list(dict.fromkeys(filter(None, (ctx.name_at(use, value) for value in candidates))))
    unread = [each.key for each in bindings_at_hand(use) if each.target.is_parameter and not use.scope.names(each.key)]
    if len(required) == 1 and settings:
        return settings
    return [", ".join(reversed(unread))] if len(unread) == len(required) else []


def _has_all(value: Any, members: Set[str]) -> bool:
    read = live.read_item if type(value) is dict else live.read_attribute
    return all(read(value, name) is not UNKNOWN for name in members)


def _arguments_for(function: Expr, ctx: ErrorContext) -> List[str]:
    """Return the arguments that the function could be given: nothing, or an input that the failing call lacks."""
    required = [each for each in function.parameters if each.default is None]
    if len(required) != 1:
        return [] if required else [""]
    inputs = [(name, each) for name, each in ctx.instances("Variable") if each.is_input and name == ctx.name_of(each)]
    return [name for name, each in inputs if not any(each is argument.value for argument in ctx.arguments)]
