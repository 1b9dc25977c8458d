from typing import Any, Optional

from cntk_nbhelp.facts.mixups import with_exchange
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, code, edits, live, uses

from ._learners import likeliest_model, parameters_argument


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a learner whose first argument is not a flat list or tuple of parameters."""
    argument, rate = parameters_argument(ctx), ctx.argument("lr")
    if not (argument and argument.code) or _is_parameter_list(argument.value):
        return None
    value, given = argument.value, argument.code
    fix: Optional[FixDraft]
    if rate and rate.code and _is_parameter_list(rate.value) and rate.value:
        fix = ctx.fix("swap", edits.swap(given, rate.code))
    else:
        place = given.origin if given.origin.items and _is_nested(value) else uses.own_step(given)
        text = _parameters_of(value, place, ctx)
        fix = ctx.fix("pass", edits.replace(place, text), text=code(text)) if text else None
    memory = ctx.say("memory") if "bad_alloc" in ctx.message else None
    fixes = with_exchange([fix], given, lambda other: _is_parameter_list(other) and bool(other))
    return ctx.finding(at=given, fixes=fixes, given=given, description=_described(value, ctx), memory=memory)


def _is_parameter_list(value: Any) -> bool:
    return type(value) in (list, tuple) and all(live.is_cntk(item, "Parameter") for item in value)


def _is_nested(value: Any) -> bool:
    return type(value) in (list, tuple) and any(type(item) in (list, tuple) for item in value)


def _described(value: Any, ctx: ErrorContext) -> str:
    if _is_nested(value):
        return ctx.say("nested")
    if type(value) not in (list, tuple):
        return ctx.say("model") if live.is_cntk(value, "Function") else live.describe(value)
    place, wrong = next((place, item) for place, item in enumerate(value) if not live.is_cntk(item, "Parameter"))
    return ctx.say(
        "mixed", type=live.type_name(value), item=ctx.label(wrong, f"item {place}"), description=live.describe(wrong)
    )


def _parameters_of(value: Any, given: Expr, ctx: ErrorContext) -> str:
    """Return the expression for the list of parameters that was meant, or "" if that cannot be told."""
    if live.is_cntk(value, "Function"):
        return f"{given.operand}.parameters"
    if live.is_cntk(value, "Parameter"):
        return f"[{given.text}]"
    if live.type_name(value) in ("set", "generator", "filter", "map", "chain", "dict_values"):
        return f"list({given.operand})"
    if type(value) is dict and _is_parameter_list(list(value.values())):
        return f"list({given.operand}.values())"
    parts = list(map(_as_tuple, value, given.items)) if type(value) in (list, tuple) else []
    if parts and all(parts):
        return " + ".join(parts)
    model = None if live.is_number(value) else likeliest_model(given, ctx)
    return f"{model.name}.parameters" if model else ""


def _as_tuple(item: Any, part: Expr) -> str:
    if live.is_cntk(item, "Function"):
        return f"{part.operand}.parameters"
    if live.is_cntk(item, "Parameter"):
        return f"({part.text},)"
    if not _is_parameter_list(item):
        return ""
    return part.operand if type(item) is tuple else f"tuple({part.text})"
