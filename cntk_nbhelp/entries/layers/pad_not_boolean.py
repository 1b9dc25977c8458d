from typing import Optional

from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, edits, live, safe_if

from ._making import is_passed_directly, layer_being_made, passed_anywhere

_MEANINGS = {"same": "True", "valid": "False", "0": "False", "1": "True", "2": "True", "3": "True"}


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report Keras's `'same'` or PyTorch's number of pixels as `pad`, and mend it in every layer."""
    passed, layer = ctx.argument("pad"), layer_being_made(ctx)
    value = ctx.locals_of(layer).get("pad")  # This may come from `default_options`.
    if passed is None or type(value) not in (str, int):
        return None
    wrong = list(filter(_as_boolean, passed_anywhere(passed, ctx)))
    changes = [edits.replace(each, _as_boolean(each)) for each in wrong]
    safety = safe_if(all(type(each.value) is str and is_passed_directly(each) for each in wrong))
    fixes = [ctx.fix("boolean", changes, safety=safety, meant=changes[0].text)] if changes else []
    return ctx.finding(at=passed.code, fixes=fixes, layer=layer, given=live.describe_setting(value))


def _as_boolean(written: Expr) -> str:
    """Return `True` or `False`, as code, for a literal that another library takes as padding, or else nothing."""
    return _MEANINGS.get(str(written.value).lower(), "") if written.is_literal else ""
