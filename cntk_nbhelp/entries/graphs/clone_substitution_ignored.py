from typing import Any, Optional

from cntk_nbhelp.facts.feed import Feed, feed_of
from cntk_nbhelp.facts.tensors import live_value
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, code, containers, edits, live, uses


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a `clone` whose substitution has a key that the model does not have."""
    feed = feed_of(ctx)
    if not (feed and feed.missing):
        return None
    for call in (run for each in ctx.calls("cntk.Function.clone") for run in uses.runs_of(each)):
        owner, substitutions = call.receiver, call["substitutions"]
        model: Any = _node_at(ctx, owner) if owner else None
        if not (owner and substitutions and live.is_cntk(model, "Function")):
            continue
        for key, new in containers.written_pairs(substitutions):
            old = _node_at(ctx, key)
            if _is_reversed(model, old, _node_at(ctx, new)) and _lacks_copied_input(ctx, feed, model):
                swap = ctx.fix("swap", edits.swap(key, new), old=key, new=new)
                return ctx.finding("reversed", at=key, fixes=[swap], old=key, new=new, model=owner, call=call)
            is_foreign = live.is_cntk(old, "Variable") and old.is_input and old not in model.arguments
            if is_foreign and any(live.same(new.value, item.key) for item in feed.unused):
                alike = [
                    f"{owner.operand}.arguments[{at}]"
                    for at, own in enumerate(model.arguments)
                    if own.shape == old.shape
                ]
                fixes = [ctx.fix("replace", edits.replace(key, own), own=code(own)) for own in alike]
                return ctx.finding(at=key, fixes=fixes, old=key, new=new, model=owner, call=call)
    return None


def _node_at(ctx: ErrorContext, use: Expr) -> Any:
    """Return the node that an expression stood for when it ran.

    A member such as `self.model` still holds that node, unless it is set again.
    """
    if use.is_name or not use.is_reference or not use.enclosing_function:
        return live_value(use, ctx)
    is_set_again = any(other.is_assigned and not other.precedes(use.statement) for other in uses.other_uses(use))
    return None if is_set_again else use.value


def _is_reversed(model: Any, key: Any, value: Any) -> bool:
    """Return whether the model has the value and not the key."""
    is_foreign = live.as_variable(key) is not None and not (live.same(key, model) or live.depends_on(model, key))
    return is_foreign and live.depends_on(model, value)


def _lacks_copied_input(ctx: ErrorContext, feed: Feed, model: Any) -> bool:
    """Return whether an input without data is like one of the model's, and is none that the user has a name for."""
    own = [(each.name, each.shape) for each in model.arguments]
    unnamed = (each for each in feed.missing if each not in model.arguments and not ctx.name_of(each))
    return any((each.name, each.shape) in own for each in unnamed)
