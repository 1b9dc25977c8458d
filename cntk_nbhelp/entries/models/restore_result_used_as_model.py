from typing import Optional

from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, edits

from ._access import RESTORE, RESTORE_CHECKPOINT, SAVE


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the result of `restore`, `save` or `restore_from_checkpoint` that is used as if it were the model."""
    failed = ctx.failing
    used = failed and (failed.function if failed.is_call else failed.owner)
    if used is None or not used.origin.is_call_of(RESTORE, SAVE, RESTORE_CHECKPOINT):
        return None
    call = used.origin
    owner, name = call.receiver, call.assigned_to
    if owner is None or not (call.is_resolved or _is_made_by_cntk(owner)):
        return None
    fixes = []
    if name:
        statement = call.text if name.text == owner.text else f"{call.text}; {name.text} = {owner.text}"
        fixes = [ctx.fix("go_on", edits.replace(call.statement, statement), owner=owner)]
    result = ctx.say("state" if call.is_call_of(RESTORE_CHECKPOINT) else "nothing")
    return ctx.finding(at=call, fixes=fixes, used=used, method=call.name, owner=owner, result=result)


def _is_made_by_cntk(owner: Expr) -> bool:
    """Return whether the source shows that an object comes from CNTK.

    The object itself may be gone, as it is after `model = model.restore(path)`.
    """
    return any(step.is_call and step.is_resolved and step.target.startswith("cntk.") for step in owner.upstream)
