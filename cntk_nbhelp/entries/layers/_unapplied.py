"""Find the layers in a failing call that were never applied to an input."""

from typing import Any, Iterator, List, Optional, Set, Tuple

from cntk_nbhelp.ruleapi import ErrorContext, Expr, containers, live, loops, roles

MAX_STEPS = 200

_STACKS = ("cntk.layers.Sequential", "cntk.layers.For", "cntk.layers.Recurrence", "cntk.layers.Fold")


def unapplied_functions(ctx: ErrorContext) -> Iterator[Tuple[Any, Optional[Expr]]]:
    """Yield the functions in the failing call that still wait for an input, with code for each."""
    candidates: List[Tuple[Any, Optional[Expr]]] = []
    for _, value, written in ctx.arguments:
        if live.is_cntk(value, "Trainer"):
            candidates += [(value.model, None), (value.loss_function, None)]
        elif type(value) in (list, tuple):
            candidates += [(item, None) for item in value[:10]]
        else:
            candidates.append((value, written))
    parts = ctx.failing.parts if ctx.failing else ()  # These may be `model.parameters` or `layer.W.value`.
    candidates += [(part.owner.value, part.owner) for part in parts if part.is_attribute and part.owner]
    weights = [value for value, _ in candidates if live.is_cntk(value, "Parameter")]
    candidates += [(each, None) for _, each in ctx.instances("Function") if weights and weights[0] in each.parameters]
    for value, written in candidates:
        if live.is_cntk(value, "Function") and not live.is_cntk(value, "UserFunction") and _waits_for_input(value, ctx):
            name = ctx.name_of(value)
            yield value, written or (_as_written(name, ctx) if name else None)


def _as_written(name: str, ctx: ErrorContext) -> Expr:
    """Return a use of a name in a running function, through which it can be traced, or else the global."""
    functions = filter(None, (each.enclosing_function for each in reversed(ctx.running)))
    places = (part for function in functions for part in function.parts if part.is_reference and part.text == name)
    return next((part for part in places if not part.is_assigned), None) or ctx.expression(name)


def _waits_for_input(function: Any, ctx: ErrorContext) -> bool:
    """Return whether a function has the placeholder of a layer, which is named, or that of a clone.

    The user made any other placeholder on purpose.
    """
    is_cloned = bool(function.placeholders) and any(map(_is_open_clone, ctx.calls("cntk.Function.clone")))
    return is_cloned or any(placeholder.name for placeholder in function.placeholders)


def _is_open_clone(call: Expr) -> bool:
    """Return whether a call cuts a model off from its input, as `clone(method, {node: placeholder()})` does."""
    return call.is_call_of("cntk.Function.clone") and bool(call.calls("cntk.placeholder"))


def is_layer(made: Expr) -> bool:
    """Return whether an expression makes a layer or a stack, without applying it."""
    if made.operator == ">>":
        return is_layer(made.operands[0].origin)
    looped = loops.looped_over(made) if made.is_name else None
    if looped:
        items = [looped.origin.element] if looped.origin.element else containers.written_items(looped)
        return bool(items) and all(item and not item.origin.is_name and is_layer(item.origin) for item in items)
    return made.is_call_of(*roles.LAYERS, *_STACKS) or _is_open_clone(made)


def layers_used_as_data(expression: Expr) -> Iterator[Expr]:
    """Yield each use of a layer where a value belongs, in what an expression is computed from."""
    pending = [expression]
    seen: Set[Tuple[Expr, ...]] = set()
    while pending and len(seen) < MAX_STEPS:
        use = pending.pop()
        made = use.origin
        if made.call_stack in seen:
            continue
        seen.add(made.call_stack)
        if is_layer(made):
            yield use
        elif not made.is_list:
            pending += made.arguments or made.operands or made.items or [value for _, value in made.pairs]
            if made.owner and made.spelling == "output":
                pending.append(made.owner)
