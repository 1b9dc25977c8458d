from typing import Any, List, Optional

from cntk_nbhelp.facts.fed_data import sample_count
from cntk_nbhelp.facts.feed import Feed, FeedItem, feed_of
from cntk_nbhelp.facts.inputs import is_input
from cntk_nbhelp.facts.mixups import own_choice, ranked, swap_with_fitting
from cntk_nbhelp.ruleapi import ErrorContext, Finding, FixDraft, code, live

from ._describing import declared
from ._overwritten import keyed_by, with_renaming
from ._stray_keys import expression_for


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a key that is neither an input nor a name, such as the model or the result of `x = x / 255`."""
    feed = feed_of(ctx)
    keyed = [item for item in feed.unused if item.key is not None and type(item.key) is not str] if feed else []
    item = next((item for item in keyed if not is_input(item.key)), None)
    if feed is None or item is None or not feed.missing:
        return None
    sources = [each for each in feed.wanted if live.is_cntk(item.key, "Function") and live.depends_on(item.key, each)]
    swap = swap_with_fitting(item.key_code, lambda other: any(live.same(other, each) for each in feed.missing))
    return ctx.finding(
        "swapped" if swap else "",
        at=item.key_code,
        fixes=ranked(swap, *map(own_choice, _fixes(ctx, feed, item, sources))),
        evidence=[ctx.say("unfed", declared=declared(ctx, variable)) for variable in feed.missing],
        given=item.key_code or ctx.label(item.key, "a key"),
        description=live.describe(item.key),
        sources=sources or None,
    )


def _fixes(ctx: ErrorContext, feed: Feed, item: FeedItem, sources: List[Any]) -> List[Optional[FixDraft]]:
    """Return the fixes that key the data by the one missing input that it fits.

    `sources` are the inputs that the wrong key is computed from.
    """
    key, suitable = item.key_code, [variable for variable in feed.missing if sample_count(item.data, variable)]
    name = expression_for(ctx, suitable[0], key) if key and len(suitable) == 1 else None
    if not (key and name):
        return []
    rekey = ctx.fix("rekey", keyed_by(key, name), input=code(name), given=key)
    # Later cells know a finished model by this name, but an intermediate value is of no use to them.
    model = feed.target.model if live.is_cntk(feed.target, "Trainer") else feed.target
    is_intermediate = suitable[0] in sources and not live.same(item.key, model)
    return with_renaming(ctx, rekey, [(key, suitable[0])], "_node") if is_intermediate else [rekey]
