from typing import Any, Optional

from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, TextEdit, code, containers, edits, live

from ._access import SAVE_CHECKPOINT

MAX_ITEMS = 1000
MAX_DESCRIBED = 3


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an `external_state` that is no dict, or holds values that CNTK cannot store."""
    state = ctx.argument("external_state")
    if not (state and state.code and ctx.failed_in(SAVE_CHECKPOINT)):
        return None
    if not live.is_a(state.value, dict):
        key = state.code.spelling if state.code.is_name else "value"
        fix = ctx.fix("in_dict", edits.replace(state.code, f"{{{key!r}: {state.code.text}}}"))
        return ctx.finding("no_dict", at=state.code, fixes=[fix], state=state.code, what=live.describe(state.value))
    refused = {key: value for key, value in dict.items(state.value) if type(key) is str and not _is_storable(value)}
    if not refused:
        return None
    written = {key.value: item for key, item in containers.written_pairs(state.code) if type(key.value) is str}
    changes = [_converted(written[key], value) if key in written else None for key, value in refused.items()]
    values = [
        ctx.say("value", name=code(key), what=live.describe(refused[key])) for key in list(refused)[:MAX_DESCRIBED]
    ]
    return ctx.finding(
        at=written.get(next(iter(refused))),
        fixes=[ctx.fix("convert", *changes)] if all(changes) else [],
        keys=list(map(code, refused)),
        values=" ".join(values),
    )


def _is_storable(value: Any, depth: int = 5) -> bool:
    if type(value) in (list, dict):
        items = list(value.values() if type(value) is dict else value)[:MAX_ITEMS]
        return not depth or all(_is_storable(item, depth - 1) for item in items)
    if live.is_array(value):
        return value.dtype.name in ("float16", "float32", "float64", "int8", "int16")
    return value is None or live.is_a(value, int, float, str)


def _converted(place: Expr, value: Any) -> Optional[TextEdit]:
    """Return the edit that turns a value into one that CNTK can store, if there is a plain way."""
    if live.is_numpy_scalar(value):
        return edits.wrap(place, {"f": "float", "b": "bool"}.get(value.dtype.kind, "int"))
    if live.is_array(value):
        return edits.suffix(place, ".tolist()")
    if type(value) in (tuple, set) and _is_storable(list(value)):
        return edits.wrap(place, "list")
    if type(value) in (list, tuple) and all(
        live.is_numpy_scalar(item) or type(item) is float for item in value[:MAX_ITEMS]
    ):
        return edits.replace(place, f"[float(item) for item in {place.operand}]")
    return None
