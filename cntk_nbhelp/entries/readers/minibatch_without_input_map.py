from itertools import permutations
from typing import Any, Iterator, List, Optional

from cntk_nbhelp.facts.feed import MINIBATCH_STEPS, feed_argument, feed_of
from cntk_nbhelp.facts.inputs import declaration_order
from cntk_nbhelp.ruleapi import ErrorContext, Finding, TextEdit, code, edits, live

from ._minibatches import Fetch, declared_streams, fetch_behind, fetch_of, fits, is_stream, live_streams, stream_code

MAX_STREAMS = 5


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a minibatch that is keyed by streams, but is fed or indexed as if it were keyed by inputs."""
    fetch, feed = fetch_of(ctx), feed_of(ctx)
    if fetch is None or not fetch.minibatch or not all(map(is_stream, fetch.minibatch)):
        return None
    key = ctx.exception.args[0] if isinstance(ctx.exception, KeyError) else None
    wanted = feed.wanted if feed else [key]
    if not wanted or live.as_variable(wanted[0]) is None or fetch.source.is_cntk("UserMinibatchSource"):
        return None
    maps = _existing_maps(fetch, wanted, ctx) or (_new_maps(fetch, wanted, ctx) if feed else [])
    fixes = [ctx.fix("pass", _pass_map(text, fetch, wanted, ctx), map=code(f"input_map={text}", 100)) for text in maps]
    streams = sorted(code(stream.m_name) for stream in fetch.minibatch)
    return ctx.finding(at=fetch.call, fixes=fixes, minibatch=fetch.label, streams=streams, inputs=wanted)


def _pass_map(mapping: str, fetch: Fetch, wanted: List[Any], ctx: ErrorContext) -> Iterator[TextEdit]:
    """Yield the edits that pass the map here, and in each fetch for the same trainer.

    Another reader gets a map of its own streams.
    """
    yield edits.set_argument(fetch.call, "input_map", mapping)
    trainer = ctx.argument("self")
    for step in ctx.calls(*MINIBATCH_STEPS):
        fed = feed_argument(step)
        other = fed and fetch_behind(fed, fetch.minibatch)
        if not other or other.input_map or other.call == fetch.call:
            continue
        is_beside = other.call.scope == fetch.call.scope
        if is_beside and other.source.text == fetch.source.text:
            yield edits.set_argument(other.call, "input_map", mapping)
        elif is_beside or (trainer and ctx.value(step.receiver) is trainer.value):
            own_maps = _new_maps(other, wanted, ctx)
            if own_maps:
                yield edits.set_argument(other.call, "input_map", own_maps[0])


def _existing_maps(fetch: Fetch, wanted: List[Any], ctx: ErrorContext) -> List[str]:
    """Return the names of the user's dicts that map all these inputs to the minibatch's streams."""
    names = {stream.m_name for stream in fetch.minibatch}
    maps = [
        value
        for _, value in ctx.variables
        if type(value) is dict
        and all(is_stream(stream) and stream.m_name in names for stream in value.values())
        and all(any(live.same(key, variable) for key in value) for variable in wanted)
    ]
    return list(dict.fromkeys(filter(None, (ctx.name_at(fetch.call, value) for value in maps))))


def _new_maps(fetch: Fetch, wanted: List[Any], ctx: ErrorContext) -> List[str]:
    """Return a map for each way in which the sizes fit.

    The first pairs an input with the stream of its `name=`, and otherwise both in the order of their declarations.
    """
    inputs = sorted(wanted, key=declaration_order)
    keys = [ctx.name_at(fetch.call, variable) for variable in inputs]
    streams = live_streams(fetch.source.value) or {stream.m_name: stream for stream in fetch.minibatch}
    if not all(keys) or len(streams) > MAX_STREAMS:
        return []
    declared = [stream.name for stream in declared_streams(fetch.source, ctx) if stream.name in streams]
    ways = permutations(dict.fromkeys([*declared, *streams]), len(inputs))
    fitting = [way for way in ways if all(fits(streams[name], each) for name, each in zip(way, inputs))]
    fitting.sort(key=lambda way: sum(name != each.name for name, each in zip(way, inputs)))
    pairs = ([f"{key}: {stream_code(fetch.source.operand, name)}" for key, name in zip(keys, way)] for way in fitting)
    return ["{" + ", ".join(items) + "}" for items in pairs]
