from typing import Any, Optional

from cntk_nbhelp.facts.feed import FeedItem, feed_of, pending_feeds
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, TextEdit, edits, handovers, live, ref, uses

from ._batches import data_label, format_lengths, lengths_of, sequences_in

_ITERATORS = ("generator", "map", "filter", "dict_values", "odict_values", "deque")
_ARRAY_MAKERS = ("numpy.array", "numpy.asarray")
_TAKE_LISTS = (
    "builtins.len",
    "builtins.list",
    "builtins.zip",
    "builtins.enumerate",
    "builtins.print",
    "cntk.Function.eval",
)


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report sequences in a container that CNTK does not take, such as an array of dtype object."""
    feed = feed_of(ctx)
    items = list(filter(_container_of, feed.used)) if feed else []
    if not items:
        return None
    item, lengths = items[0], lengths_of(items[0].data)
    later = [each for other in pending_feeds(ctx) for each in other.used if _container_of(each)]
    changes = [_as_list(ctx, each, each.data_code) for each in (*items, *later) if each.data_code]
    return ctx.finding(
        at=item.data_code,
        fixes=[ctx.fix("pass_list", changes, data=[data_label(ctx, each) for each in items])],
        data=data_label(ctx, item),
        container=_container_of(item),
        input=item.variable,
        count=len(lengths) or None,
        lengths=format_lengths(lengths),
    )


def _container_of(item: FeedItem) -> str:
    """Return what holds an input's sequences, if it is something other than a list that `list()` would mend."""
    data = item.data
    if type(data) is list or not live.has_sequence_axis(item.variable):
        return ""
    if live.package_of(type(data)) in ("builtins", "collections") and live.type_name(data) in _ITERATORS:
        return f"a {live.type_name(data)} object"
    if not sequences_in(data):
        return ""
    if type(data) is tuple:
        return "a tuple" if all(map(live.is_array, data)) else ""
    if live.is_array(data):
        return "a NumPy array of dtype object" if data.dtype.kind == "O" and data.ndim == 1 else ""
    return "a pandas Series"


def _as_list(ctx: ErrorContext, item: FeedItem, written: Expr) -> TextEdit:
    first: Any = next(iter(sequences_in(item.data)), None)
    dtype = live.dtype_text(item.variable)
    if live.is_array(first) and first.dtype.name == "float64" != dtype:
        return edits.replace(written, f"[steps.astype({ref('numpy.' + dtype)}) for steps in {written.operand}]")
    place = _earliest_place_for_list(written)
    inner = place.argument(0, "object", "a") if place.is_call_of(*_ARRAY_MAKERS) else None
    if inner and inner.is_a(list) and type(first) is not list:
        return edits.replace(place, inner.text)
    return edits.wrap(place, "list")


def _earliest_place_for_list(written: Expr) -> Expr:
    """Return where the container is made or handed out, if a list would serve all its uses, so later cells get one."""
    steps, place, is_cut = handovers.route(written), written, False
    for previous, step in zip([written, *steps], steps):
        if step.is_name and not all(use in steps or _suits_list(use) for use in uses.other_uses(step)):
            break
        is_whole = is_cut and previous.is_name and not step.is_name and live.is_array(previous.value)
        if is_whole or step.is_call_of(*_ARRAY_MAKERS) or (step.caller and step.is_returned):
            place = step
        if step.index and not step.index.bounds:
            break
        is_cut = is_cut or step.is_subscript
    return place


def _suits_list(use: Expr) -> bool:
    holder = use.holder or use
    if holder.index:
        return holder.index.is_literal or bool(holder.index.bounds)
    return holder.is_dict or holder.iterable == use or holder.is_call_of(*_TAKE_LISTS)
