from typing import Optional

from cntk_nbhelp.facts.mixups import swap_with_fitting
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, edits, live, roles

from ._making import layer_being_made

_WITHOUT_SETTINGS = (
    "cntk.layers.BatchNormalization",
    "cntk.layers.LayerNormalization",
    "cntk.layers.Stabilizer",
    "cntk.layers.GlobalAveragePooling",
    "cntk.layers.GlobalMaxPooling",
)


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report `Dense(x, 10)`, and a layer's function that stands in a stack without its parentheses."""
    call = ctx.failing
    if call is None:
        return None
    settings = [each for each in ctx.arguments[:2] if each.name != "activation"] if layer_being_made(ctx) else []
    tensor = next((each.code for each in settings if live.as_variable(each.value) is not None), None)
    if tensor:
        return _given_its_input(call, tensor, ctx)
    if _starts_with_tensor(call):  # Python refused the arguments before CNTK saw them.
        return _given_its_input(call, call.positional[0], ctx)
    # A list that has a name may have been built up anywhere in its function.
    is_named = any(each.is_reference and each.is_a(list) for each in call.arguments)
    parts = list((call.scope if is_named else call).parts)
    stacks = [part for part in parts if part.is_list or part.operator == ">>"]
    items = [item for stack in stacks for item in stack.items or stack.operands]
    items += [item for part in parts if part.is_method_call("append") for item in part.positional]
    bare = [item for item in items if item.refers_to(*roles.LAYERS)]
    if not bare:
        return None
    changes = [edits.suffix(item, "()") for item in bare if item.refers_to(*_WITHOUT_SETTINGS)]
    fixes = [ctx.fix("call", changes, layer=bare[0].spelling)]
    return ctx.finding("bare", at=bare[0], fixes=fixes, layer=bare[0].spelling, function=bare[0])


def _given_its_input(call: Expr, tensor: Expr, ctx: ErrorContext) -> Finding:
    """Return the finding for a layer that is given its input among its settings, as in `Dense(x, 10)`."""
    later = {
        each: each.positional[0] for each in call.root.calls() if call.precedes(each) and _starts_with_tensor(each)
    }
    changes = []
    if len(call.arguments) > 1 or call.is_call_of(*_WITHOUT_SETTINGS):
        for each, argument in {call: tensor, **later}.items():
            changes += [edits.remove_item(argument), edits.suffix(each, f"({argument.text})")]
    fix = ctx.fix("apply", changes, function=call.function, tensor=tensor)
    # A helper may have been passed its input and its size the wrong way round.
    swap = swap_with_fitting(tensor, live.is_number)
    return ctx.finding(at=tensor, fixes=swap.fixes if swap else [fix], layer=call.name, tensor=tensor)


def _starts_with_tensor(call: Expr) -> bool:
    """Return whether a layer's first argument is a graph node, or will be one once the line before is mended."""
    first = call.argument(0) if call.is_call_of(*roles.LAYERS) else None
    return first is not None and (live.as_variable(first.value) is not None or first.origin.is_call_of(*roles.LAYERS))
