from typing import Any, Optional

from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, code, counted, edits, live

MAX_LISTED = 20
_NOUNS = {"parameters": "parameter", "arguments": "input", "outputs": "output", "constants": "constant"}
_MODEL_MEMBERS = (*_NOUNS, "eval", "save", "clone", "find_by_name")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a tuple of nodes that is used as a dict or an array, or is indexed past its end."""
    failed = ctx.failing
    if not (failed and failed.owner) or type(failed.owner.value) not in (tuple, list):
        return None
    written, index, nodes = failed.owner, failed.index, failed.owner.value
    member = written.origin.spelling if written.origin.is_attribute else ""
    model: Any = ctx.value(written.origin.owner) if member in _NOUNS else None
    if not (live.is_cntk(nodes[0], "Variable") if nodes else live.is_cntk(model, "Function")):
        return None
    if failed.is_attribute and failed.spelling in _MODEL_MEMBERS and live.is_cntk(model, "Function"):
        return _in_place_of_model(failed, written, model, ctx)
    items = [
        f"{at}: {code(node.name) if node.name else ctx.label(node)} {live.shape_text(node.shape)}"
        for at, node in enumerate(nodes[:MAX_LISTED])
    ]
    slots: Any = {"nodes": written, "held": counted(len(nodes), _NOUNS.get(member, "node")), "items": items or None}
    if "out of range" in ctx.message:
        why = ctx.say("no_labels") if member == "arguments" else None
        if member == "parameters" and live.is_cntk(model, "Function") and model.constants:
            why = ctx.say("frozen")
        is_alone = failed.holder is not None and [key for key, _ in failed.holder.pairs] == [failed]  # It keys a feed.
        only = ctx.fix("only", edits.replace(index, "0")) if index and is_alone and len(nodes) == 1 else None
        return ctx.finding("past_end", fixes=[only, ctx.fix("show", nodes=written)], index=index, why=why, **slots)
    places = [at for at, node in enumerate(nodes) if index and type(index.value) is str and node.name == index.value]
    if not index or len(places) != 1:
        return ctx.finding(**slots)
    fix = ctx.fix("by_position", edits.replace(index, str(places[0])), name=code(index.value), place=places[0])
    return ctx.finding(fixes=[fix], **slots)


def _in_place_of_model(failed: Expr, written: Expr, model: Any, ctx: ErrorContext) -> Finding:
    """Return the finding for a model's tuple of nodes that is used as the model.

    It blames the place that chose the tuple, which is the caller if a function was handed it.
    """
    trail, made = written.trail, written.origin
    chosen = next((step for step in trail if not (step.binding and step.binding.target.is_parameter)), made)
    name = made.owner.text if chosen == made and made.owner else ctx.name_at(chosen, model)
    fix = ctx.fix("model", edits.replace(chosen, name), name=code(name), given=chosen) if name else None
    fixes = [fix._replace(chain=trail)] if fix else []
    return ctx.finding("for_model", at=chosen, fixes=fixes, given=chosen, held=_NOUNS[made.spelling], read=failed)
