"""Build the fixes that convert data, either where it is fed or once at its source."""

from functools import partial
from typing import Any, Iterator, List, Optional

from cntk_nbhelp.facts.at_source import Conversion, converted_in_helper, converted_once
from cntk_nbhelp.facts.fed_data import AS_IT_IS, CHANNELS_FIRST, ONE_HOT, RESHAPE, TRANSPOSE, is_pandas, without_ones
from cntk_nbhelp.facts.feed import Feed, FeedItem, feed_of, pending_feeds
from cntk_nbhelp.facts.misfits import Misfit, converted, converted_where_fed, misfits_in
from cntk_nbhelp.facts.sources import parameter_behind, sliced_from, sources_of
from cntk_nbhelp.ruleapi import UNKNOWN, Binding, ErrorContext, Expr, FixDraft, live

from ._describing import data_label


def find_misfit(ctx: ErrorContext, layout: str) -> Optional[Misfit]:
    """Return the data of the failing call that needs this change of layout."""
    feed = feed_of(ctx)
    return next((misfit for misfit in misfits_in(feed) if misfit.layout == layout), None) if feed else None


def conversion_fixes(ctx: ErrorContext, item: FeedItem, phrase: str = "convert", **slots: Any) -> List[FixDraft]:
    """Return the fixes that convert all data that needs it, here and in later calls that feed the same inputs."""
    feed = feed_of(ctx)
    feed = feed and feed._replace(items=[_at_the_caller(ctx, each) for each in feed.items])
    misfits = list(filter(converted_where_fed, misfits_in(feed))) if feed else []
    if feed is None or not misfits:
        return []
    later = list(_later_misfits(ctx, feed))
    by_place = {misfit.item.data_code: misfit for misfit in reversed([*misfits, *later])}
    where_fed = ctx.fix(phrase, *map(converted_where_fed, by_place.values()), data=data_label(ctx, item), **slots)
    earlier = _at_source(ctx, misfits, later)
    # Later cells may want class numbers as they are, to compare with predictions, and would go wrong silently.
    if any(misfit.layout == ONE_HOT for misfit in misfits):
        return [where_fed, *earlier]
    return [*earlier, where_fed]


def _at_the_caller(ctx: ErrorContext, item: FeedItem) -> FeedItem:
    """Return the item, traced to the caller's argument if it is fed in a function that has worked before.

    Such a function is right, so the conversion belongs in its caller.
    """
    function = item.data_code and item.data_code.enclosing_function
    if function is None or not has_worked(ctx, function):
        return item
    names = (name for name in sources_of(item.data_code) if name.enclosing_function == function)
    parameter = next(filter(None, map(parameter_behind, names)), None)
    if parameter is None:
        return item._replace(data=UNKNOWN, data_code=None)
    if parameter.holder != function:  # The feed is in a lambda, which the function only made.
        return item
    given = (ctx.live_locals(function) or {}).get(parameter.name, UNKNOWN)
    return item._replace(data=given, data_code=Binding(parameter, None).source)


def has_worked(ctx: ErrorContext, function: Optional[Expr]) -> bool:
    """Return whether a function was called without an error before the statement that failed."""
    top = ctx.running[0]
    functions = [function] if function else []
    for each in functions:
        ctx.check_deadline()
        functions += {call.enclosing_function or each for call in each.callers} - set(functions)
    calls = [call for each in functions for call in each.callers if not call.enclosing_function]
    return any(call.precedes(top) if call.cell is top.cell else call.cell.failed_line is None for call in calls)


def _later_misfits(ctx: ErrorContext, failed: Feed) -> Iterator[Misfit]:
    """Yield the data that needs converting in the calls still to come that feed the same inputs."""
    for pending in pending_feeds(ctx):
        if not has_worked(ctx, pending.argument and pending.argument.enclosing_function):
            readable = pending._replace(items=[_with_stand_in_data(ctx, item, failed) for item in pending.items])
            yield from (misfit for misfit in misfits_in(readable) if misfit.item.variable in failed.wanted)


def _with_stand_in_data(ctx: ErrorContext, item: FeedItem, failed: Feed) -> FeedItem:
    """Return the item, with a stand-in for data that is not computed yet.

    That is the value of the same expression in the failed call, or else the array that the data is sliced from.
    """
    if item.data is not UNKNOWN or item.data_code is None:
        return item
    alike = (fed.data for fed in failed.used if fed.data_code and fed.data_code.text == item.data_code.text)
    return item._replace(data=next(alike, ctx.value(sliced_from(item.data_code))))


def _at_source(ctx: ErrorContext, misfits: List[Misfit], later: List[Misfit]) -> List[FixDraft]:
    """Return the fix that converts each misfit ahead of the feeds, and later feeds of other arrays in place."""
    found = []
    for misfit in misfits:
        item, conversion = misfit.item, _conversion(misfit)
        alike = [each.item for each in misfits if _need_the_same(each, misfit)]
        source = conversion and converted_once(item, conversion, ctx)
        # Code that is still to be written may want the axes that flattening loses, to show an image for instance.
        is_flattened = misfit.layout == RESHAPE and len(without_ones(misfit.shape[1:])) > len(item.variable.shape)
        if conversion and (not source or (is_flattened and len(source.rebound) == 1)):
            source = converted_in_helper(item, conversion, ctx, alike) or source
        if not source:
            return []
        found.append(source)
    changes = list(dict.fromkeys(change for source in found for change in source.fix.changes))
    for misfit in later:
        if not any(source.reaches(misfit.item) for source in found):
            changes += converted_where_fed(misfit)
    return [FixDraft("; ".join(dict.fromkeys(source.fix.title for source in found)), changes)]


def _need_the_same(one: Misfit, other: Misfit) -> bool:
    needs = [(each.layout, each.shape, each.item.variable.shape, each.classes) for each in (one, other)]
    return needs[0] == needs[1]


def _conversion(misfit: Misfit) -> Optional[Conversion]:
    """Return how to convert the data at its source, or None if it should be converted only where it is fed.

    The data must be a batch of rows whose old form is of little use to other code.
    """
    variable, data, convert = misfit.item.variable, misfit.item.data, partial(converted, misfit)
    if variable.is_sparse:
        return None
    if misfit.layout == TRANSPOSE:
        return Conversion("Transpose {}", convert, False, keeps_rows=False)
    if is_pandas(data) and misfit.layout in (AS_IT_IS, RESHAPE):
        return Conversion("Convert {} to an array", convert, True, keeps_rows=False)
    if misfit.layout == ONE_HOT:
        return Conversion("One-hot encode {}", convert, False)
    if misfit.layout == AS_IT_IS:  # A vector of whole numbers may serve as an index.
        is_cast = live.is_array(data) and (data.dtype.kind in "OSU" or data.ndim > 1)
        return Conversion(f"Convert {{}} to {live.dtype_text(variable)} numbers", convert, True) if is_cast else None
    if live.element_count(misfit.shape[1:]) != live.element_count(variable.shape):
        return None
    if misfit.layout == CHANNELS_FIRST:
        first = data[0] if (live.is_array(data) or type(data) is list) and live.is_array(data[0]) else None
        one = Misfit(misfit.item._replace(data=first), misfit.shape[1:], CHANNELS_FIRST)
        return Conversion("Transpose {} to channels first", convert, False, partial(converted, one))
    return Conversion(f"Reshape {{}} to {(-1, *variable.shape)}", convert, True) if live.is_array(data) else None
