from itertools import combinations
from typing import List, Optional

from cntk_nbhelp.facts.fed_data import batch_size, data_shape, step_shape
from cntk_nbhelp.facts.feed import FeedItem, inputs_fed
from cntk_nbhelp.facts.inputs import declared_shape
from cntk_nbhelp.facts.mixups import BESIDE, POSSIBLE, own_choice, ranked, swap_between
from cntk_nbhelp.ruleapi import ErrorContext, Finding, FixDraft, edits

from ._conversions import has_worked
from ._describing import data_label, declared


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report two inputs, each of which was given data that fits only the other."""
    unfit = [item for item in inputs_fed(ctx) if not batch_size(item.data, item.variable)]
    for first, second in combinations(unfit, 2):
        if batch_size(first.data, second.variable) and batch_size(second.data, first.variable):
            inputs = [first.variable, second.variable]
            return ctx.finding(
                at=first.data_code or first.key_code,
                fixes=_fixes(ctx, first, second),
                evidence=[declared(ctx, variable) for variable in inputs],
                inputs=inputs,
                first=_given_words(ctx, first, second),
                second=_given_words(ctx, second, first),
                order=_order_note(ctx, first),
            )
    return None


def _fixes(ctx: ErrorContext, first: FeedItem, second: FeedItem) -> List[FixDraft]:
    """Return the swap in the feed, and those where the data, inputs or sizes were handed over side by side."""
    one, other = first.data_code or first.key_code, second.data_code or second.key_code
    in_feed = ctx.fix("swap", edits.swap(one, other) if one and other else [], inputs=[first.variable, second.variable])
    sizes = declared_shape(ctx, first.variable), declared_shape(ctx, second.variable)
    pairs = ((first.data_code, second.data_code), (first.key_code, second.key_code), sizes)
    earlier = filter(None, (swap_between(mine, theirs) for mine, theirs in pairs if mine and theirs))
    # A function that has worked before is right, so its caller is not.
    grounds = BESIDE if one and has_worked(ctx, one.enclosing_function) else POSSIBLE
    likely = (choice._replace(grounds=grounds) for choice in earlier)
    return ranked(own_choice(in_feed), *likely)


def _given_words(ctx: ErrorContext, item: FeedItem, other: FeedItem) -> str:
    """Return the words for what an input was given, and for the other input that this would fit."""
    data, shape = data_label(ctx, item), data_shape(item.data) or step_shape(item.data, other.variable)
    return ctx.say("given", input=item.variable, data=data, shape=shape, other=other.variable)


def _order_note(ctx: ErrorContext, item: FeedItem) -> Optional[str]:
    """Return a sentence on the order of the inputs, if the feed relies on that."""
    made = item.key_code
    if made and made.binding and made.binding.value:
        made = made.binding.value
    if made and any(part.is_attribute and part.spelling == "arguments" for part in made.parts):
        return ctx.say("from_arguments")
    return ctx.say("by_position") if item.key is None else None
