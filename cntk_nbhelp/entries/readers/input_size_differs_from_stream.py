from typing import Any, Optional

from cntk_nbhelp.facts.fed_data import is_stream_for
from cntk_nbhelp.facts.inputs import declared_shape
from cntk_nbhelp.facts.mixups import other_object, own_choice, ranked
from cntk_nbhelp.ruleapi import ErrorContext, Finding, code, counted, edits, live

from ._minibatches import MappedInput, declared_streams, misfits, stream_size


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an input whose size is not that of the stream which the input map gives it."""
    pair = next(iter(misfits(ctx)), None)
    if pair is None:
        return None
    shape, written = pair.variable.shape, declared_shape(ctx, pair.variable)
    size, wanted, stream = stream_size(pair.stream), live.element_count(shape), code(pair.stream.m_name)
    windows = (each.context.code for each in declared_streams(pair.source, ctx) if each.name == pair.stream.m_name)
    if size == 1:
        hint, fix = ctx.say("class_number"), ctx.fix("one_hot", wanted=wanted)
    else:
        hint = ctx.say("window", context=next(windows, None)) if size % wanted == 0 else ""
        changes = edits.set_size(written, [size]) if written and len(shape) == 1 else []
        fix = ctx.fix("resize", changes, input=pair.key, size=size)
    return ctx.finding(
        at=written,
        fixes=ranked(other_object(pair.value, lambda other: _is_spare_for(pair, other, ctx)), own_choice(fix)),
        excerpts=[pair.value.excerpt(counted(size, "value"))],
        comparisons=[live.compare_shapes("One sample", (code(pair.key.text), shape), (f"stream {stream}", (size,)))],
        input=pair.key,
        shape=shape,
        wanted=wanted,
        stream=stream,
        size=size,
        hint=hint or None,
    )


def _is_spare_for(pair: MappedInput, stream: Any, ctx: ErrorContext) -> bool:
    """Return whether a stream has the input's size, and the input map gives it to no input."""
    mapped = (ctx.value(value) for _, value in pair.value.holder.pairs) if pair.value.holder else ()
    names = [each.m_name for each in mapped if live.is_cntk(each, "StreamInformation")]
    return is_stream_for(stream, pair.variable) and stream.m_name not in names
