from typing import Optional

from cntk_nbhelp.ruleapi import ErrorContext, Finding, edits, roles

_KEPT_AS = "last_training_loss"


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a figure of the last training minibatch that is read after testing has erased it."""
    read, figure = ctx.failing, ctx.entry_frame.function if ctx.entry_frame else ""
    if read is None or not figure.startswith("previous_minibatch"):
        return None
    tests = list(ctx.calls(*roles.TESTING))
    block = next((part.body for part in read.root.parts if read.statement in part.body), [])
    before = [test for test in tests if test.precedes(read) and test.statement in block]
    fixes = []
    if before and read.is_attribute and figure == "previous_minibatch_loss_average" and _KEPT_AS not in ctx.namespace:
        kept = edits.insert_before(before[-1], f"{_KEPT_AS} = {read.text}")
        fixes.append(ctx.fix("read_first", kept, edits.replace(read, _KEPT_AS)))
    erasing = before or tests
    excerpts = [erasing[0].excerpt(ctx.say("erases"))] if erasing else []
    return ctx.finding(fixes=fixes, excerpts=excerpts, figure=figure)
