from typing import List, Optional

from cntk_nbhelp.ruleapi import UNKNOWN, ErrorContext, Expr, Finding, FixDraft, bindings_in, code, edits, live

from ._hidden import FailedCallback, failed_callback

MAX_VALUES = 5


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the exception that the user's own code raised when CNTK called it."""
    hidden = failed_callback(ctx)
    if hidden is None:
        return None
    if hidden.is_a(KeyboardInterrupt):
        return ctx.finding("interrupted", fixes=[ctx.fix("run_again")])
    place = hidden.ctx.failing
    if place is None:
        frames = hidden.ctx.frames
        places = [ctx.say("raised_in", function=code(frames[-1].function), line=frames[-1].line)] if frames else []
        return ctx.finding(evidence=[hidden.sentence, *places])
    frame = hidden.ctx.user_frames[0]
    owner = frame.locals.get("self")
    callback = code(frame.function if owner is None else f"{live.type_name(owner)}.{frame.function}")
    return ctx.finding(
        "in_users_code",
        at=place,
        fixes=[_declare_global(hidden, place, ctx) or ctx.fix("correct", place=place, callback=callback)],
        evidence=[*_values_in(place, ctx)[:MAX_VALUES], _what_forward_gets(hidden, ctx)],
        callback=callback,
        exception=hidden.summary,
        type=live.type_name(hidden.ctx.exception),
        purpose=ctx.say(hidden.caller if hidden.caller in ctx.entry.phrases else "other_caller"),
        place=place,
    )


def _declare_global(hidden: FailedCallback, place: Expr, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix for a callback that keeps a count or a best value in globals, and lacks `global` for them."""
    function = place.enclosing_function
    if function is None or function.enclosing_function or not function.has_block or not hidden.is_a(UnboundLocalError):
        return None
    parameters = {parameter.spelling.lstrip("*") for parameter in function.parameters}
    assigned = dict.fromkeys(binding.key for binding in bindings_in(function) if binding.target.is_name)
    names = [name for name in assigned if name not in parameters and name in ctx.namespace]
    if not any(repr(name) in hidden.ctx.message for name in names):
        return None
    line = f"global {', '.join(names)}"
    return ctx.fix("declare_global", edits.prepend_to_body(function, line), line=code(line))


def _values_in(place: Expr, ctx: ErrorContext) -> List[str]:
    """Return a sentence for each piece of data that the failing code reads."""
    parts = [*(part for part in place.parts if part.is_attribute), *place.names()]
    values = {part.text: part.value for part in parts if part.text != "self"}
    return [
        ctx.say("value", name=code(text), what=live.describe(value))
        for text, value in values.items()
        if value is not UNKNOWN and not callable(value) and live.type_name(value) != "module"
    ]


def _what_forward_gets(hidden: FailedCallback, ctx: ErrorContext) -> str:
    if hidden.caller != "_forward":
        return ""
    given = hidden.variables.get("args")
    if type(given) is tuple:
        return ctx.say("gets_tuple", count=len(given))
    if type(given) is list:
        return ctx.say("gets_list")
    return ctx.say("gets_array" if live.is_any_array(given) else "gets_value")
