from typing import Optional

from cntk_nbhelp.ruleapi import ErrorContext, Finding, edits, live

MAX_TOKENS = 100


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a `tokensToIgnore` that is one token, or that holds something other than plain integers."""
    passed = ctx.argument("tokensToIgnore")
    if passed is None or passed.code is None:
        return None
    value, given = passed.value, passed.code
    if type(value) in (list, tuple) or (live.is_array(value) and value.ndim == 1):
        wrong = [token for token in value[:MAX_TOKENS] if type(token) is not int or token < 0]
        verb, text = "holds", f"[int(token) for token in {given.text}]"
    else:
        wrong = [value]
        verb, text = "is", f"[{given.text}]" if type(value) is int else f"[int({given.text})]"
    if not wrong:
        return None
    is_mendable = all(live.is_number(token) and token >= 0 for token in wrong)
    fixes = [ctx.fix("convert", edits.replace(given, text))] if is_mendable else []
    return ctx.finding(at=given, fixes=fixes, given=given, verb=verb, description=live.describe(wrong[0]))
