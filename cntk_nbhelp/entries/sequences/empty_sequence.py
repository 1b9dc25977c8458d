from typing import Optional

from cntk_nbhelp.facts.feed import feed_of
from cntk_nbhelp.ruleapi import ErrorContext, Finding, live

from ._batches import data_label, lengths_of, what_is_fed


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the first sequence of the minibatch that has no steps."""
    feed = feed_of(ctx)
    if not feed:
        return None
    for item in feed.used:
        lengths = lengths_of(item.data) if live.has_sequence_axis(item.variable) else []
        if 0 in lengths:
            return ctx.finding(
                at=item.data_code,
                fixes=[ctx.fix("drop")],
                evidence=[what_is_fed(ctx, item, lengths)],
                data=data_label(ctx, item),
                first=lengths.index(0),
                count=lengths.count(0),
            )
    return None
