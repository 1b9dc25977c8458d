from typing import Any, List, Optional

from cntk_nbhelp.facts.criterion import CRITERIA, compared_code
from cntk_nbhelp.facts.feed import feed_of
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, edits, live, roles, uses

from ._placeholders import open_loops, unbound_functions


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a layer that is trained or evaluated, in place of what applying it returned."""
    functions = unbound_functions(ctx)
    use = _use_of(ctx, functions[0]) if functions and not open_loops(functions[0]) else None
    if use is None:
        return None
    model = functions[0]
    # Inside a helper function, the mistake is in what was passed to it.
    references = [step for step in use.trail if step.is_reference]
    use = next((step for step in references if _applications(step)), references[-1] if references else use)
    result = next((value for _, value in ctx.instances("Function") if _is_application(ctx, value, model)), None)
    made = ctx.assignment_of(result) if result is not None else next(iter(_applications(use)), None)
    if made is None:
        return _built_on_placeholder(ctx, model, use)
    places = [use, *(call.receiver for call in use.root.calls("cntk.Function.eval") if use.precedes(call))]
    if len(functions) > 1:
        places += [output for call in ctx.calls(*CRITERIA) for output in compared_code(call)[:1]]
    applied = (result is not None and ctx.name_at(use, result)) or _applied_again(ctx, use, made)
    changes = [
        edits.replace(each, applied) for each in places if each and (each == use or live.same(each.value, model))
    ]
    fixes = [ctx.fix("use_result", changes, applied=applied, layer=use)] if applied else []
    return ctx.finding(at=use, fixes=fixes, layer=use, made=made, result=result)


def _applications(use: Expr) -> List[Expr]:
    others = uses.other_uses(use) if use.is_reference else []
    return sorted(filter(None, (other.call for other in others)), key=lambda call: call.position)


def _built_on_placeholder(ctx: ErrorContext, model: Any, use: Expr) -> Optional[Finding]:
    """Report a graph on a `placeholder()` of the user's own, evaluated with data for the input that it is meant for."""
    feed, placeholders = feed_of(ctx), model.placeholders
    keys = [item.key for item in feed.unused if live.is_cntk(item.key, "Variable")] if feed else []
    key = ctx.name_at(use, keys[0]) if len(keys) == len(placeholders) == 1 else None
    made = ctx.origin_of(placeholders[0])
    if key is None or made is None or not made.is_call_of("cntk.placeholder"):
        return None
    fix = ctx.fix("apply", edits.suffix(use, f"({key})"), layer=use, input=key)
    return ctx.finding("placeholder", at=use, fixes=[fix], layer=use, input=key, placeholder=placeholders[0])


def _use_of(ctx: ErrorContext, model: Any) -> Optional[Expr]:
    """Return where the layer is evaluated or handed to the Trainer."""
    called = ctx.argument("self")
    if called and live.same(called.value, model):
        return called.code
    call = ctx.origin_of(called.value) if called and live.is_cntk(called.value, "Trainer") else ctx.failing
    is_earlier_trainer = call and call.is_call_of(roles.TRAINER) and call != ctx.failing
    if call and called and is_earlier_trainer and live.same(called.value.model, model):
        return call["model"]
    return next((each for each in call.arguments if live.same(each.value, model)), None) if call else None


def _is_application(ctx: ErrorContext, value: Any, model: Any) -> bool:
    made = None if value.placeholders else ctx.assignment_of(value)
    return bool(made and made.is_call and live.same(made.function.value, model))


def _applied_again(ctx: ErrorContext, use: Expr, made: Expr) -> str:
    """Return code that repeats the application. That is harmless, as the results share the layer's parameters."""
    name = made.assigned_to
    if name and made.enclosing_function and made.scope.contains(use) and made.precedes(use):
        return name.text
    are_at_hand = all(each in made.positional and ctx.name_at(use, each.value) == each.text for each in made.arguments)
    return f"{use.operand}({', '.join(each.text for each in made.arguments)})" if are_at_hand else ""
