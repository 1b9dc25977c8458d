"""Convert an array once, ahead of its uses, so that cells which have not run yet get the converted one too."""

import textwrap
from typing import Any, Callable, List, NamedTuple, Optional, Sequence

from cntk_nbhelp.facts.feed import FeedItem, pending_feeds
from cntk_nbhelp.facts.rebuild import is_global_before
from cntk_nbhelp.facts.sources import are_set_together, row_counter, sample_behind, sources_of
from cntk_nbhelp.ruleapi import ErrorContext, Expr, FixDraft, asked_once, code, edits, handovers, listed, live


class Conversion(NamedTuple):
    """A change that makes fed data fit its input."""

    action: str  # This is a fix's title, with `{}` for the data.
    applied_to: Callable[[Expr], str]
    is_repeatable: bool  # This is true if it leaves converted data as it is.
    for_one_sample: Optional[Callable[[Expr], str]] = None
    keeps_rows: bool = True  # This is false if code that picks rows would go wrong on the converted data.


class AtSource(NamedTuple):
    """A fix that converts data where it is made, and not where it is fed."""

    fix: FixDraft
    rebound: Sequence[str] = ()  # These are the globals that it converts.
    result: Optional[Expr] = None  # This is the result of a function that it converts.

    def reaches(self, item: FeedItem) -> bool:
        """Return whether the fix also converts this item's data."""
        is_rebound = any(name.text in self.rebound for name in sources_of(item.data_code))
        return is_rebound or self.result in _steps_to(item)


def converted_once(item: FeedItem, conversion: Conversion, ctx: ErrorContext) -> Optional[AtSource]:
    """Return the fix that rebinds the global array that the data are rows of, and the other parts of its data set."""
    if ctx.failing is None or item.data_code is None or not conversion.keeps_rows:
        return None
    top, steps = ctx.failing.top_statement, handovers.route(item.data_code)
    whole = next((step for step in steps if is_global_before(step, top)), None)
    array = ctx.value(whole)
    if whole is None or not _is_laid_out_like(array, item.data) or _is_fed_as_it_is(ctx, array, [item]):
        return None
    alike = (ctx.expression(name) for name, other in ctx.variables if _is_laid_out_like(other, array))
    parts = [each for each in alike if is_global_before(each, top) and _are_parts_of_one_set(each, whole)]
    names = list(dict.fromkeys(each.text for each in (whole, *parts)))
    later_uses = [
        use
        for root in ctx.cells_with(*names)
        for use in root.names(*names)
        if is_global_before(use, top) and (use.enclosing("def", "lambda") or not use.precedes(top))
    ]
    if top.cell.file or not _only_count_or_feed(ctx, [*later_uses, *_uses_on_the_way(steps, whole)], steps):
        return None
    lines = "\n".join(f"{name} = {conversion.applied_to(ctx.expression(name))}" for name in names)
    if not conversion.is_repeatable:  # The cell may be run again.
        lines = f"if {whole.text}.shape[1:] == {array.shape[1:]}:\n" + textwrap.indent(lines, "    ")
    title = conversion.action.format(listed(map(code, names))) + " once, for all later uses"
    return AtSource(FixDraft(title, [edits.insert_before(top, lines)]), names)


def converted_in_helper(
    item: FeedItem, conversion: Conversion, ctx: ErrorContext, alike: Sequence[FeedItem] = ()
) -> Optional[AtSource]:
    """Return the fix that converts what the user's function returns or yields, for data that it makes anew.

    `alike` holds the data of the failing call that needs the same conversion, and so may come from the function too.
    """
    steps = handovers.route(item.data_code) if item.data_code else []
    convert = conversion.applied_to
    result = _result_among(steps, ctx)
    sample = sample_behind(steps[-1]) if steps and not result else None
    if sample and conversion.for_one_sample:
        steps, convert = steps + sample.trail, conversion.for_one_sample
        result = _result_among(sample.trail, ctx)
    function = result and result.enclosing_function
    if not (result and function) or (live.is_array(item.data) and _is_fed_as_it_is(ctx, item.data, [item, *alike])):
        return None
    if not conversion.keeps_rows and any(map(handovers.row_index, steps[: steps.index(result)])):
        return None
    later = (each for feed in pending_feeds(ctx) for each in feed.used if result in _steps_to(each))
    if any(each.variable.shape != item.variable.shape for each in later):
        return None
    other_calls = [call for call in function.callers if call != result.caller]
    fed_now = [*steps, *(step for each in alike for step in _steps_to(each))]
    if not _only_count_or_feed(ctx, [*other_calls, *_uses_on_the_way(steps, result)], fed_now):
        return None
    beside = result.holder.items if result.holder and result.owner else []
    parts = [
        each
        for each in beside
        if each.owner and result.owner and each.owner.text == result.owner.text and handovers.row_index(each)
    ] or [result]
    title = conversion.action.format(listed(code(each.text) for each in parts))
    title += f" in {code(function.name)}, for all its calls"
    return AtSource(FixDraft(title, [edits.replace(each, convert(each)) for each in parts]), result=result)


def _result_among(steps: List[Expr], ctx: ErrorContext) -> Optional[Expr]:
    """Return the first step that a function has handed back, which the `X` of `return z.eval(X)` is not."""
    returned = (step for step in steps if step.caller and step.is_returned)
    return next((step for step in returned if not any(call.contains(step) for call in ctx.running)), None)


def _is_laid_out_like(array: Any, rows: Any) -> bool:
    are_arrays = live.is_array(array) and live.is_array(rows)
    return are_arrays and array.shape[1:] == rows.shape[1:] and array.dtype.kind == rows.dtype.kind


def _are_parts_of_one_set(one: Expr, other: Expr) -> bool:
    """Return whether two arrays of one layout are set together, cut from the same whole, or made the same way."""
    first, second = one.origin, other.origin
    if are_set_together(one, other):
        return True
    if first.enclosing_loop or first.is_name:  # A minibatch is no part of its own.
        return False
    if first.is_subscript and second.is_subscript:
        return first.children[0].text == second.children[0].text
    recipes = [(made.kind, made.operator, [call.name for call in made.calls()]) for made in (first, second)]
    # A vector with larger numbers than the labels have may be an index.
    may_be_index = one.value.ndim == 1 and one.value.dtype.kind in "iu" and (one.value > other.value.max()).any()
    return recipes[0] == recipes[1] and not may_be_index


def _is_fed_as_it_is(ctx: ErrorContext, array: Any, items: List[FeedItem]) -> bool:
    """Return whether another input takes it unconverted, as that of a dense model beside a convolutional one does."""
    inputs = (other for _, model in ctx.instances("Function") for other in model.arguments)
    shapes = [other.shape for other in inputs if not any(live.same(other, each.variable) for each in items)]
    return array.dtype.kind not in "OSU" and array.shape[1:] in shapes


def _uses_on_the_way(steps: List[Expr], source: Expr) -> List[Expr]:
    """Return where the names between the source and the feed, such as that of a minibatch, are read."""
    names = [step for step in steps[: steps.index(source)] if step.is_name]
    targets = [name.binding.target for name in names if name.binding]
    return [use for name in names for use in name.scope.names(name.text) if use not in targets]


def _only_count_or_feed(ctx: ErrorContext, places: List[Expr], steps: List[Expr]) -> bool:
    """Return whether each of these places only counts rows, or is on the way to a feed."""
    return all(place in steps or place in _steps_to_pending_feeds(ctx) or row_counter(place) for place in places)


@asked_once
def _steps_to_pending_feeds(ctx: ErrorContext) -> List[Expr]:
    return [step for feed in pending_feeds(ctx) for item in feed.used for step in _steps_to(item)]


def _steps_to(item: FeedItem) -> List[Expr]:
    """Return the route of a batch, and of the samples that it is collected from."""
    steps = handovers.route(item.data_code) if item.data_code else []
    sample = sample_behind(steps[-1]) if steps else None
    return steps + sample.trail if sample else steps
