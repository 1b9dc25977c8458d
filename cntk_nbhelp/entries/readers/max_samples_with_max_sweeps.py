from itertools import permutations
from typing import Optional

from cntk_nbhelp.ruleapi import ErrorContext, Finding, edits, roles


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a source with both `max_samples` and `max_sweeps`, and offer to keep either."""
    call = ctx.failing_call(roles.MINIBATCH_SOURCE)
    if not (call and call["max_samples"] and call["max_sweeps"]):
        return None
    choices = permutations(["max_samples", "max_sweeps"])
    fixes = [
        ctx.fix("keep", edits.remove_argument(call, other), name=kept, limit=call[kept]) for kept, other in choices
    ]
    return ctx.finding(fixes=fixes)
