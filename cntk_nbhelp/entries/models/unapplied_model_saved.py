from typing import Any, List, Optional

from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, code, edits, live

from ._access import RESTORE, SAVE, access_of


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a layer that is saved or restored while it still has a placeholder for its input."""
    access = access_of(ctx, SAVE, RESTORE)
    if access is None or access.receiver is None or not access.owner.placeholders:
        return None
    layer = access.receiver
    if access.target == RESTORE:
        need = ctx.say("to_restore")
    elif access.is_onnx:
        need = ctx.say("to_export")
    else:
        need = ctx.say("to_save")
    fixes = [
        ctx.fix("use", edits.replace(layer, each), model=code(each)) for each in _applied(access.owner, layer, ctx)[:2]
    ]
    return ctx.finding(at=layer, fixes=fixes, layer=layer, need=need)


def _applied(layer: Any, place: Expr, ctx: ErrorContext) -> List[str]:
    """Return the name of the nearest result of applying the layer, or else the ways to apply it."""
    own = set(layer.parameters)
    results = [
        model
        for _, model in ctx.instances("Function")
        if own and not model.placeholders and set(model.parameters) == own and len(model.arguments) == 1
    ]
    results.sort(key=lambda model: len(list(live.operations(model))))
    nearest = next(filter(None, (ctx.name_at(place, model) for model in results)), None)
    if nearest:
        return [nearest]
    inputs = [ctx.name_at(place, variable) for _, variable in ctx.instances("Variable") if variable.is_input]
    return [f"{place.operand}({name})" for name in inputs if name and len(layer.placeholders) == 1]
