"""Build the fixes that give data to the inputs that a feed leaves out."""

from itertools import islice, product
from typing import Any, List, Optional, Sequence, Tuple

from cntk_nbhelp.facts.fed_data import batch_size
from cntk_nbhelp.facts.feed import Feed, dicts_keyed_by, pending_feeds
from cntk_nbhelp.facts.inputs import declaration_order
from cntk_nbhelp.facts.sources import parameter_behind
from cntk_nbhelp.ruleapi import ErrorContext, Expr, FixDraft, TextEdit, code, edits, listed, live, uses

from ._partners import partners

MAX_CHOICES = 3
MAX_COMBINATIONS = 200


def additions(ctx: ErrorContext, feed: Feed) -> List[FixDraft]:
    """Return a fix for each likely choice of data. It also completes the later feeds that lack the same inputs."""
    place, missing = feed.dict_literal or feed.input_map or _assigned_item(feed), _missing(feed)
    names = [ctx.name_at(place, variable) or "" for variable in missing] if place else []
    if place is None or not all(names):
        return []
    choices = _data_choices(ctx, feed, place)
    if not choices:
        return _pass_through(ctx, feed, place, names[0]) if len(names) == 1 and feed.dict_literal else []
    elsewhere: List[TextEdit] = []
    for other in pending_feeds(ctx):
        other_place = other.dict_literal or other.input_map
        if other_place and other_place != place and _missing(other) == missing:
            other_choices = _data_choices(ctx, other, other_place)
            if other_choices:
                elsewhere.append(_add_items(other_place, names, other_choices[0]))
    fixes = []
    for data in choices:
        pairs = listed(f"{code(text)} to {code(name)}" for name, text in zip(names, data))
        fixes.append(ctx.fix("add", _add_items(place, names, data), elsewhere, pairs=pairs))
    return fixes


def _missing(feed: Feed) -> List[Any]:
    return sorted(feed.missing, key=declaration_order)


def _assigned_item(feed: Feed) -> Optional[Expr]:
    """Return the last `feed[x]` of a dict that is filled by `feed[x] = rows`."""
    item = feed.used[-1].key_code.holder if feed.used and feed.used[-1].key_code else None
    return item if item and item.is_subscript else None


def _add_items(place: Expr, names: Sequence[str], data: Sequence[str]) -> TextEdit:
    """Return the edit that adds these inputs and their data to a dict, or after an assignment `feed[x] = rows`."""
    if place.owner:
        lines = (f"{place.owner.text}[{name}] = {text}" for name, text in zip(names, data))
        return edits.insert_after(place, "\n".join(lines))
    return edits.append_item(place, ", ".join(f"{name}: {text}" for name, text in zip(names, data)))


def _data_choices(ctx: ErrorContext, feed: Feed, place: Expr) -> List[Tuple[str, ...]]:
    """Return the likeliest ways to feed the missing inputs. Each has code for every input, none used twice."""
    is_read = feed.input_map or any(live.is_cntk(item.data, "MinibatchData") for item in feed.used)
    find = _unused_streams if is_read else _unused_arrays
    combinations = product(*(find(ctx, feed, variable, place) for variable in _missing(feed)))
    distinct = (data for data in islice(combinations, MAX_COMBINATIONS) if len(set(data)) == len(data))
    return list(islice(distinct, MAX_CHOICES))


def _unused_arrays(ctx: ErrorContext, feed: Feed, variable: Any, place: Expr) -> List[str]:
    """Return the arrays that go with what is fed, or else a call such as `noise(32)` that another feed uses."""
    fed = [item.data_code for item in feed.used if item.data_code]
    texts = [data.text for data in fed]
    found = [] if place.enclosing_function else _fed_beside(ctx, texts, variable)
    if fed:
        found += partners(ctx, fed[0], variable, place)
    found += _unread_locals(ctx, feed, variable, place)
    elsewhere = (item for other in pending_feeds(ctx) for item in other.used if live.same(item.variable, variable))
    written = filter(None, (item.data_code for item in elsewhere))
    calls = (each for each in written if each.is_call or (each.is_local and uses.is_set_before(each, place)))
    made = [call.text for call in calls if call.enclosing_function == place.enclosing_function]
    return [text for text in dict.fromkeys(found) if text not in texts] or made[:1]


def _unread_locals(ctx: ErrorContext, feed: Feed, variable: Any, place: Expr) -> List[str]:
    """Return the function's variables that nothing reads, and that hold a batch for the input."""
    parameters = (parameter_behind(item.data_code) for item in feed.used if item.data_code)
    function = next((each.holder for each in parameters if each), place.enclosing_function)  # It may be a lambda.
    counts = {batch_size(item.data, item.variable) for item in feed.used} - {0}
    if not function:
        return []
    local_values = ctx.live_locals(function) or {}
    fitting = (name for name, data in local_values.items() if batch_size(data, variable) in counts)
    return [name for name in fitting if all(use.is_assigned for use in function.names(name))]


def _fed_beside(ctx: ErrorContext, fed: List[str], variable: Any) -> List[str]:
    """Return what another feed gives this input, beside the very same data."""
    for other, data in dicts_keyed_by(ctx, variable):
        written = [value for _, value in other.pairs]
        is_current = all(use.binding == ctx.expression(use.text).binding for each in written for use in each.names())
        if is_current and not other.enclosing_function and any(each.text in fed for each in written):
            return [data.text]
    return []


def _unused_streams(ctx: ErrorContext, feed: Feed, variable: Any, place: Expr) -> List[str]:
    """Return the reader's other streams that have the input's size, written like one that is fed."""
    written = [data.origin for _, data in place.pairs]
    if feed.input_map:
        return _other_streams(ctx, written, variable, place)
    # The feed is written as `minibatch[reader.streams.features]`.
    minibatch = next((data.owner for data in written if data.owner and data.index), None)
    streams = _other_streams(ctx, [data.index.origin for data in written if data.index], variable, place)
    return [f"{minibatch.text}[{stream}]" for stream in streams] if minibatch else []


def _other_streams(ctx: ErrorContext, mapped: List[Expr], variable: Any, place: Expr) -> List[str]:
    """Return code for each stream of the input's size that is not in `mapped`, with its namesake first."""
    example = next((stream for stream in mapped if stream.owner), None)
    owner = example and example.owner
    if not (example and owner) or example.enclosing_function not in (None, place.enclosing_function):
        return []
    streams = owner.value if live.is_a(owner.value, dict) else live.read_attribute(owner.value, "streams")
    taken = [stream.spelling or ctx.value(stream.index) for stream in mapped]
    fitting = sorted(
        (name != variable.name, stream.m_id, name)
        for name, stream in (dict.items(streams) if live.is_a(streams, dict) else ())
        if name not in taken and live.is_cntk(stream, "StreamInformation")
        if live.element_count(stream.m_sample_layout.dimensions()) == live.element_count(variable.shape)
    )
    return [
        f"{owner.text}.{name}" if example.is_attribute and name.isidentifier() else f"{owner.text}[{name!r}]"
        for *_, name in fitting
    ]


def _pass_through(ctx: ErrorContext, feed: Feed, place: Expr, name: str) -> List[FixDraft]:
    """Return the fix that gives the function which feeds one more parameter, and its calls one more argument."""
    parameter = parameter_behind(feed.used[0].data_code) if feed.used and feed.used[0].data_code else None
    function = parameter and parameter.holder
    if not (parameter and function and name.isidentifier()) or function.enclosing_class or function.is_lambda:
        return []
    added = f"{name}_data"
    changes = [edits.replace(parameter, f"{parameter.text}, {added}"), edits.append_item(place, f"{name}: {added}")]
    for call in function.callers:
        passed = call.argument(function.parameters.index(parameter))
        found = partners(ctx, passed, feed.missing[0], call) if passed else []
        if passed is None or not found:
            return []
        changes.append(edits.replace(passed, f"{passed.text}, {found[0]}"))
    return [ctx.fix("pass_through", changes, input=code(name), function=code(function.name))]
