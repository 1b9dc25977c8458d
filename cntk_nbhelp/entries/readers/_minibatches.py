"""Trace a reader's minibatch back to the call that fetched it, and read the live streams of its source."""

from typing import Any, Dict, List, NamedTuple, Optional, Tuple

from cntk_nbhelp.facts.feed import feed_of
from cntk_nbhelp.facts.readers import SOURCES, Stream, readers_of, source_call
from cntk_nbhelp.ruleapi import ErrorContext, Expr, code, live, loops


class Lookup(NamedTuple):
    """Code that asks a source for one of its streams."""

    code: Expr
    source: Expr
    name: str


class MappedInput(NamedTuple):
    """An input and the stream that an input map gives it, with the code for both and for the source."""

    variable: Any
    stream: Any
    key: Expr
    value: Expr
    source: Expr


class Fetch(NamedTuple):
    """A minibatch, and the call that fetched it from its source."""

    minibatch: Dict[Any, Any]
    use: Expr  # This is the expression for it in the code that failed.
    call: Expr  # This is `source.next_minibatch(...)`.
    source: Expr

    @property
    def label(self) -> str:
        return code(self.use.text) if self.use.is_name else "the minibatch"

    @property
    def input_map(self) -> Optional[Expr]:
        return self.call["input_map"]


def fetch_of(ctx: ErrorContext) -> Optional[Fetch]:
    """Return the minibatch that the failing code looks into, or feeds whole."""
    use, minibatch = minibatch_in_failure(ctx)
    return fetch_behind(use, minibatch) if use else None


def minibatch_in_failure(ctx: ErrorContext) -> Tuple[Optional[Expr], Any]:
    """Return what would be the minibatch, with its value, wherever it came from."""
    passed = ctx.argument("arguments", "at")
    use = (ctx.failing and ctx.failing.owner) or (passed.code if passed else None)
    return use, passed.value if passed else ctx.value(use)


def fetch_behind(use: Expr, minibatch: Any) -> Optional[Fetch]:
    """Return the fetch that gave `use` its value `minibatch`, or None if that is not from `next_minibatch`."""
    call = (loops.yielded_to(use.origin) or use).origin
    if type(minibatch) is not dict or not call.is_method_call("next_minibatch") or not call.receiver:
        return None
    return Fetch(minibatch, use, call, call.receiver)


def stream_lookup(part: Expr) -> Optional[Lookup]:
    """Return the look-up of a stream that an expression is, or None.

    The forms are `source.streams.name`, `source.streams['name']`, `source['name']` and `source.stream_info('name')`.
    """
    if part.owner:
        holder = part.owner.origin if part.owner.is_name else part.owner
        source = part.owner if part.is_subscript else None
        if holder.is_attribute and holder.spelling == "streams" and not part.call:
            source = holder.owner
        name = part.index.value if source and part.index else part.spelling
    elif part.is_method_call("stream_info") and part.arguments:
        source, name = part.receiver, part.arguments[0].value
    else:
        return None
    return Lookup(part, source, name) if source and type(name) is str else None


def misfits(ctx: ErrorContext) -> List[MappedInput]:
    """Return the pairs in the failing call's input map whose input and stream differ in size."""
    feed = feed_of(ctx)
    if not (feed and feed.input_map):
        return []
    found = []
    for key, written in feed.input_map.pairs:
        lookup = stream_lookup(written.origin) or stream_lookup(written)
        variable = live.as_variable(key.value)
        stream = lookup and live_streams(lookup.source.value).get(lookup.name)
        if lookup and variable is not None and stream is not None and not fits(stream, variable):
            found.append(MappedInput(variable, stream, key, written, lookup.source))
    return found


def declared_streams(source: Optional[Expr], ctx: ErrorContext) -> List[Stream]:
    """Return the StreamDefs of the source that an expression holds, in the order in which they are written."""
    return [stream for reader in readers_of(source_call(source, ctx), ctx) for stream in reader.streams]


def live_streams(source: Any) -> Dict[str, Any]:
    """Return the streams by name. A source of the user's own is not asked, since that would run their code."""
    if not live.is_cntk(source, *SOURCES):
        return {}
    is_own = live.is_cntk(source, "UserMinibatchSource")
    streams = dict.values(live.attributes(source).get("streams", {})) if is_own else source.stream_infos()
    return {stream.m_name: stream for stream in sorted(streams, key=lambda stream: stream.m_name)}


def is_stream(value: Any) -> bool:
    return live.is_cntk(value, "StreamInformation")


def stream_size(stream: Any) -> int:
    return int(stream.m_sample_layout.total_size())


def fits(stream: Any, variable: Any) -> bool:
    return stream_size(stream) == live.element_count(variable.shape)


def stream_code(source: str, name: str) -> str:
    return f"{source}.streams.{name}" if name.isidentifier() else f"{source}.streams[{name!r}]"
