from typing import Optional

from cntk_nbhelp.facts.reader_edits import frame_mode_off, set_option
from cntk_nbhelp.facts.readers import MLF, failing_source_call, readers_of
from cntk_nbhelp.ruleapi import ErrorContext, Finding


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report `frame_mode` with `phoneBoundaries`. The notebook's loss decides which of them to turn off first."""
    made = failing_source_call(ctx)
    if made is None:
        return None
    labels = [reader.call for reader in readers_of(made, ctx) if reader.kind == MLF]
    fixes = [ctx.fix("for_ctc", frame_mode_off(made))]
    if not any(ctx.calls("cntk.forward_backward")):
        for_frames = ctx.fix("for_frames", [set_option(call, "phoneBoundaries", "False") for call in labels])
        fixes.insert(0 if any(ctx.calls("cntk.cross_entropy_with_softmax")) else 1, for_frames)
    excerpts = [call.excerpt("with `phoneBoundaries`") for call in labels]
    return ctx.finding(at=made.keyword("frame_mode") or made["frame_mode"], fixes=fixes, excerpts=excerpts)
