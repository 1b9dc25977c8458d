from typing import Any, List, Optional

from cntk_nbhelp.facts.fed_data import is_image, is_pandas
from cntk_nbhelp.facts.feed import FeedItem, inputs_fed
from cntk_nbhelp.ruleapi import UNKNOWN, ErrorContext, Finding, FixDraft, edits, live

from ._conversions import conversion_fixes
from ._describing import data_finding

_ITERATORS = ("generator", "map", "zip", "filter", "range", "dict_values")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report data of a type that CNTK does not convert, such as a table, an image or a generator."""
    for item in inputs_fed(ctx):
        kind = _kind_of(ctx, item.data, item.variable)
        if kind:
            return data_finding(ctx, item, fixes=_fixes(ctx, item), kind=kind, why=ctx.say(_reason(item.data)))
    return None


def _fixes(ctx: ErrorContext, item: FeedItem) -> List[FixDraft]:
    if live.type_name(item.data) in _ITERATORS and item.data_code:
        return [ctx.fix("collect", edits.wrap(item.data_code, "list"), data=item.data_code)]
    if type(item.data) is dict and item.key is None and ctx.failing:
        return [ctx.fix("eval", edits.replace(ctx.failing.function, f"{ctx.failing.function.operand}.eval"))]
    return conversion_fixes(ctx, item, "to_csr" if live.is_sparse_matrix(item.data) else "to_array")


def _kind_of(ctx: ErrorContext, data: Any, variable: Any) -> Optional[str]:
    """Return what the data is, or None if CNTK takes it."""
    if data is UNKNOWN or live.is_any_array(data) or live.is_cntk(data, "Value", "NDArrayView", "MinibatchData"):
        return None
    if type(data) in (list, tuple) and live.has_sequence_axis(variable):
        return None
    if type(data) is list:
        inner = _kind_of(ctx, data[0], variable) if data and type(data[0]) is not list else None
        return inner and ctx.say("numbers" if live.is_number(data[0]) else "list", inner=inner)
    if live.is_sparse_matrix(data):
        return None if data.format == "csr" else ctx.say("sparse", format=data.format.upper())
    if live.is_cntk(data, "StreamInformation", "Variable", "Function"):
        return ctx.say("stream" if live.is_cntk(data, "StreamInformation") else "node")
    if is_pandas(data) or is_image(data):
        return ctx.say("table" if is_pandas(data) else "image", type=live.type_name(data))
    return ctx.say("iterator", type=live.type_name(data)) if live.type_name(data) in _ITERATORS else live.describe(data)


def _reason(data: Any) -> str:
    """Return the key of the phrase that says why CNTK does not take this data."""
    reasons = {
        "why_none": data is None,
        "why_stream": live.is_cntk(data, "StreamInformation"),
        "why_dict": type(data) is dict,
        "why_tuple": type(data) is tuple,
        "why_node": live.is_cntk(data, "Variable", "Function"),
        "why_sparse": live.is_sparse_matrix(data),
        "why_table": is_pandas(data),
    }
    return next((phrase for phrase, applies in reasons.items() if applies), "why_other")
