from typing import Any, Optional

from cntk_nbhelp.facts.readers import SOURCES
from cntk_nbhelp.ruleapi import Argument, ErrorContext, Expr, Finding, TextEdit, code, edits, live

from ._minibatches import declared_streams, is_stream, live_streams, stream_code


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an input map that is reversed, or whose values are not streams of the reader."""
    mapping = ctx.argument("input_map", "model_inputs_to_streams")
    source = next((argument for argument in ctx.arguments if live.is_cntk(argument.value, *SOURCES)), None)
    if mapping is None or source is None or type(mapping.value) is not dict or not mapping.value:
        return None
    made = mapping.code and mapping.code.origin
    pairs = made.pairs if made and len(made.pairs) == len(mapping.value) else []
    label = code(mapping.code.text if mapping.code and mapping.code.is_name else mapping.name)
    if all(is_stream(key) and live.as_variable(value) is not None for key, value in mapping.value.items()):
        fix = ctx.fix("reverse", *(edits.swap(key, value) for key, value in pairs))
        return ctx.finding("reversed", at=made, fixes=[fix], map=label)

    names = live_streams(source.value)
    wrong = [(key, value) for key, value in mapping.value.items() if not is_stream(value) or value.m_name not in names]
    if not wrong or not names:
        return None
    mended = (_own_stream(written, value, source, ctx) for (_, written), value in zip(pairs, mapping.value.values()))
    changes = list(filter(None, mended))
    key, value = wrong[0]
    return ctx.finding(
        at=made,
        fixes=[ctx.fix("take", changes)] if len(changes) == len(wrong) else [],
        map=label,
        key=ctx.label(key),
        given=_described(value, ctx),
        reader=ctx.label(source.value, "this reader"),
        names=list(map(code, names)),
    )


def _described(value: Any, ctx: ErrorContext) -> str:
    if is_stream(value):
        return ctx.say("foreign", name=code(value.m_name))
    return ctx.say("definition") if live.is_cntk(value, "Record") else live.describe_setting(value)


def _own_stream(written: Expr, value: Any, source: Argument, ctx: ErrorContext) -> Optional[TextEdit]:
    """Return the edit that replaces a name or a StreamDef by the reader's stream, if the reader exists by then."""
    field = dict.get(value, "stream_alias") if live.is_cntk(value, "Record") else value
    if type(field) is not str:
        return None
    by_field = (stream.name for stream in declared_streams(source.code, ctx) if stream.field.text == field)
    name = value if type(value) is str and value in live_streams(source.value) else next(by_field, None)
    holder, assigned = ctx.name_at(written, source.value), ctx.assignment_of(source.value)
    is_too_early = assigned and written.precedes(assigned) and not written.enclosing_function
    return edits.replace(written, stream_code(holder, name)) if name and holder and not is_too_early else None
