from typing import Optional

from cntk_nbhelp.ruleapi import ErrorContext, Finding

from ._names import is_explained_elsewhere


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a call with more positional arguments than there are parameters, or with one that is also named."""
    call = ctx.failing_call()
    signature = call.signature if call else None
    if call is None or signature is None or signature.is_open or not ctx.is_cntk_error or is_explained_elsewhere(ctx):
        return None
    taken = dict(zip(signature.names, call.positional))
    twice = next((name for name in taken if name in call.keywords), None)
    if twice is None and len(taken) == len(call.positional):
        return None
    fault = taken[twice] if twice else call.positional[len(taken)]
    shown = signature.shown(call.name)
    return ctx.finding(
        "twice" if twice else "",
        at=fault,
        evidence=[ctx.say("taken", value=value, name=name) for name, value in taken.items()],
        fixes=[ctx.fix("reorder", signature=shown)],
        function=call.name,
        signature=shown,
        name=twice,
        value=fault,
        most=len(signature.names),
        passed=len(call.positional),
    )
