from typing import Any, Optional

from cntk_nbhelp.ruleapi import ErrorContext, Finding, code, live


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report `model.W` or `find_by_name` where several layers or their parameters have the name."""
    running = ctx.locals_of("__getattr__", "find_by_name")
    model, wanted = running.get("self", running.get("node")), running.get("name", running.get("node_name"))
    if not live.is_cntk(model, "Function") or type(wanted) is not str:
        return None
    layers = [
        step
        for step in live.in_order(model)
        if step.name == wanted or any(leaf.name == wanted for leaf in step.inputs if not leaf.is_output)
    ]
    model_name = ctx.name_of(model) or "model"
    take_all = ctx.fix("take_all", model=model_name, name=repr(wanted))
    if all(step.name == wanted for step in layers):
        fixes = [take_all, ctx.fix("name_each")]
    else:
        layer = next((step.name for step in layers if step.name not in ("", wanted)), "hidden")
        fixes = [ctx.fix("through_layer", model=model_name, layer=repr(layer), name=wanted), take_all]
    described = [_described(step, wanted) for step in layers]
    label = ctx.label(model, "the model")
    return ctx.finding(fixes=fixes, model=label, name=code(wanted), count=len(layers), layers=described or None)


def _described(layer: Any, shared_name: str) -> str:
    name = layer.op_name if layer.name in ("", shared_name) else layer.name
    return f"{code(name)} of shape {live.shape_text(layer.outputs[0].shape)}"
