import re
from typing import Optional

from cntk_nbhelp.files.opening import line_at
from cntk_nbhelp.ruleapi import ErrorContext, Finding, code

_COMPLAINT = re.compile(r"(?m)^(?:WARNING|ERROR): (.{1,200}?) at offset ([0-9]{1,18}) in the input file \((.*?)\)(.*)")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report CNTK's own last warning, which is the best clue when no other rule could tell the cause."""
    complaints = [found for found in _COMPLAINT.findall(ctx.failure.error.native_output) if "suffix" not in found[3]]
    if not complaints:
        return None
    start, offset, path, end = complaints[-1]
    line = line_at(path, max(int(offset) - 1, 0))
    excerpt = line.excerpt("the reader stopped here") if line else None
    return ctx.finding(excerpts=[excerpt], offset=f"{int(offset):,}", complaint=code(start + end, 200))
