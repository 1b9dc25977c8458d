from typing import Optional

from cntk_nbhelp.facts.at_source import Conversion, converted_in_helper, converted_once
from cntk_nbhelp.facts.feed import FeedItem, feed_of, pending_feeds
from cntk_nbhelp.ruleapi import ErrorContext, Finding, edits, live

from ._axes import how_declared
from ._batches import data_label

_RESHAPING = Conversion(
    "Reshape {} to (sequences, steps, 1)",
    lambda data: f"{data.operand}.reshape(-1, {data.operand}.shape[1], 1)",
    is_repeatable=True,
)


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an array of shape (sequences, steps) that is fed to a sequence input of one value."""
    feed = feed_of(ctx)
    items = list(filter(_is_table_of_steps, feed.used)) if feed else []
    if not items:
        return None
    item, steps = items[0], items[0].data.shape[1]
    later = [each for other in pending_feeds(ctx) for each in other.used if _is_table_of_steps(each)]
    changes = [edits.suffix(each.data_code, "[:, :, None]") for each in (*items, *later) if each.data_code]
    at_source = converted_once(item, _RESHAPING, ctx) or converted_in_helper(item, _RESHAPING, ctx)
    return ctx.finding(
        at=item.data_code,
        fixes=[
            at_source.fix if at_source and len(items) == 1 else None,
            ctx.fix("add_axis", changes),
            ctx.fix("declare", input=item.variable, steps=steps),
        ],
        evidence=[how_declared(ctx, item.variable)],
        data=data_label(ctx, item),
        input=item.variable,
        shape=item.data.shape,
        steps=steps,
    )


def _is_table_of_steps(item: FeedItem) -> bool:
    is_table = live.is_array(item.data) and item.data.ndim == 2 and item.data.shape[1] > 1
    return is_table and live.has_sequence_axis(item.variable) and item.variable.shape == (1,)
