from typing import Optional

from cntk_nbhelp.facts.ctc import blank_fix, ctc_of
from cntk_nbhelp.ruleapi import CrashContext, Finding

MAX_CLASSES = 1 << 20  # A larger id is out of range, whatever the model.


def on_crash(ctx: CrashContext) -> Optional[Finding]:
    """Report a `blankTokenId` past the last class, or suspect one that cannot be worked out."""
    if not ctx.was_computing:
        return None
    for call in ctx.calls_run("cntk.forward_backward"):
        ctc = ctc_of(call, ctx)
        if ctc is None and ctx.read_wrong_memory:
            return ctx.finding("suspected", at=call["blankTokenId"])
        if ctc and ctc.blank >= (ctc.classes or MAX_CLASSES):
            last = ctc.classes - 1 if ctc.classes else None
            classes = ctx.say("ids", count=ctc.classes, last=last) if ctc.classes else ctx.say("fewer")
            fixes = [blank_fix(ctc, last, ctx)]
            return ctx.finding(
                "seen", at=ctc.blank_code, fixes=fixes, blank=f"{ctc.blank:,}", output=ctc.output, classes=classes
            )
    return None
