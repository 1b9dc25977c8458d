from typing import Optional

from cntk_nbhelp.facts.reader_edits import frame_mode_off
from cntk_nbhelp.facts.readers import failing_source_call
from cntk_nbhelp.ruleapi import ErrorContext, Finding


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the `frame_mode` of the failing source."""
    made = failing_source_call(ctx)
    if made is None or made["frame_mode"] is None:
        return None
    return ctx.finding(
        at=made.keyword("frame_mode") or made["frame_mode"], fixes=[ctx.fix("off", frame_mode_off(made))]
    )
