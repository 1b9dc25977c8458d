from typing import Any, Iterator, NamedTuple, Optional

from cntk_nbhelp.facts.mixups import with_exchange
from cntk_nbhelp.ruleapi import UNKNOWN, ErrorContext, Expr, Finding, FixDraft, TextEdit, code, edits, live, roles

_PARAMETERS = ("lr", "momentum", "variance_momentum", "schedule")


class _Conversion(NamedTuple):
    why: str = ""  # This is the key of a phrase.
    text: str = ""  # This is the expression to pass.


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a learning rate or momentum of a type that CNTK makes no schedule of."""
    argument = next((each for each in ctx.arguments if each.name in _PARAMETERS and not _is_accepted(each.value)), None)
    if argument is None or ctx.failing is None:
        return None
    value, given = argument.value, argument.code
    written = given or ctx.expression(argument.name)  # It has no code if it was passed by `*`.
    made = written.origin if given else written
    why, text = _remedy(value, written)
    fix = ctx.fix("pass", edits.replace(given, text), _others(given, ctx), text=code(text)) if given and text else None
    if made.is_bare_tuple and len(made.items) == 1:
        why, fix = "comma", ctx.fix("no_comma", edits.replace(made, made.items[0].text))
    elif given and argument.name == "momentum" and value is None:
        why, fix = "none", ctx.fix("pass", edits.set_value(given, "0.0"), text=code("0.0"))
    elif argument.name == "momentum" and type(value) is tuple and ctx.argument("variance_momentum"):
        why, fix = "betas", _split_betas(written, ctx.failing, ctx)
    return ctx.finding(
        at=given,
        fixes=with_exchange([fix], given, _is_float) if not why else [fix],
        given=written,
        description=live.describe_setting(value),
        why=ctx.say(why) if why else None,
        origin=None if made == written else made,
    )


def _others(failed: Expr, ctx: ErrorContext) -> Iterator[TextEdit]:
    """Yield the remedies for the other rates and momenta, which would fail in their turn."""
    calls = ctx.calls(*roles.RATE_SCHEDULES, *roles.MOMENTUM_SCHEDULES, *roles.LEARNERS)
    for other in filter(None, (call[name] for call in calls for name in _PARAMETERS)):
        if other == failed or other.enclosing_function not in (None, failed.enclosing_function):
            continue
        if other.value is UNKNOWN and other.origin.is_call_of("numpy.linspace", "numpy.logspace", "numpy.geomspace"):
            yield edits.suffix(other, ".tolist()")
        elif not _is_accepted(other.value) and _remedy(other.value, other).text:
            yield edits.replace(other, _remedy(other.value, other).text)


def _split_betas(given: Expr, call: Expr, ctx: ErrorContext) -> Optional[FixDraft]:
    if len(given.items) != 2:
        return None
    first, second = given.items
    changes = [edits.replace(given, first.text), edits.set_argument(call, "variance_momentum", second.text)]
    return ctx.fix("split", changes, second=second)


def _is_accepted(value: Any) -> bool:
    if type(value) is list:
        return all(_is_float(item) or _is_step(item) for item in value)
    is_schedule = live.is_cntk(value) and not live.is_cntk(value, "Variable", "Function")
    return value is UNKNOWN or _is_float(value) or is_schedule


def _is_float(value: Any) -> bool:
    return live.is_number(value) and live.is_a(value, int, float)


def _is_step(item: Any) -> bool:
    return type(item) is tuple and len(item) == 2 and type(item[0]) is int and _is_float(item[1])


def _is_pair_of_numbers(item: Any) -> bool:
    return type(item) in (list, tuple) and len(item) == 2 and all(map(live.is_number, item))


def _remedy(value: Any, given: Expr) -> _Conversion:
    if live.is_number(value) or (type(value) is str and live.is_numeral(value)):
        return _Conversion("text" if type(value) is str else "numpy", f"float({given.text})")
    if live.is_array(value) and value.ndim < 2:
        return _Conversion("array", f"{given.operand}.tolist()")
    if live.type_name(value) in ("generator", "map"):
        return _Conversion("generator", f"list({given.text})")
    items = value if type(value) in (list, tuple) else []
    if items and all(map(_is_float, items)):
        listing = ", ".join(item.text for item in given.items)
        return _Conversion("tuple", f"[{listing}]" if listing else f"list({given.operand})")
    if items and all(map(live.is_number, items)):
        return _Conversion("numpy", f"[float(value) for value in {given.operand}]")
    if items and all(map(_is_pair_of_numbers, items)):
        order = "count, value" if all(first % 1 == 0 and first > 0 for first, _ in items) else "value, count"
        return _Conversion("steps", f"[(int(count), float(value)) for {order} in {given.operand}]")
    return _Conversion("function" if callable(value) else "")
