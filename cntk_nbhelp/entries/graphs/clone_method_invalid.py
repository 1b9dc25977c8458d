import difflib
from typing import Optional

from cntk_nbhelp.facts.inputs import declaration
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, TextEdit, code, edits, live, uses

_METHODS = ("freeze", "clone", "share")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a `clone` whose method is misspelled or missing."""
    call = ctx.failing_call("cntk.Function.clone")
    if call is None:
        return None
    given = call["method"]
    if given and type(given.value) is str:
        word = given.value.lower()
        near = ["freeze"] if word.startswith("fr") else difflib.get_close_matches(word, _METHODS)
        fixes = [ctx.fix(method, edits.replace(given.origin, repr(method))) for method in near or _METHODS]
        return ctx.finding("unknown", fixes=fixes, given=code(repr(given.value)))
    is_twin = _makes_twin(ctx, call)
    methods = ("share", "clone", "freeze") if is_twin else ("clone", "share", "freeze")
    fixes = [ctx.fix(method, _pass_method(call, method)) for method in methods]
    return ctx.finding(fixes=fixes, evidence=[ctx.say("twin", model=call.receiver)] if is_twin else [])


def _makes_twin(ctx: ErrorContext, call: Expr) -> bool:
    """Return whether the clone seems meant to share its weights with the original.

    It does if it replaces the user's own inputs by others of their kind, and the original is used afterwards.
    """
    misplaced, model = ctx.argument("method"), call.receiver
    substitutions = misplaced.value if misplaced else ctx.value(call["substitutions"])
    if not (model and model.is_reference and type(substitutions) is dict and substitutions):
        return False
    for old, new in (map(live.as_variable, pair) for pair in substitutions.items()):
        if old is None or new is None or new.is_placeholder or old == new or not declaration(ctx, old):
            return False
        if (old.shape, len(old.dynamic_axes)) != (new.shape, len(new.dynamic_axes)):
            return False
    return any(not use.is_assigned and not use.precedes(call.statement) for use in uses.other_uses(model))


def _pass_method(call: Expr, method: str) -> TextEdit:
    if call.positional:
        return edits.insert_item_before(call.positional[0], repr(method))
    return edits.set_argument(call, "method", repr(method)) if call.arguments else edits.append_item(call, repr(method))
