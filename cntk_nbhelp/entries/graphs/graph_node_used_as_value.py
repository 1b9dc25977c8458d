from typing import Any, Optional

from cntk_nbhelp.facts.node_values import SYMBOLIC, evaluate_with_data, node_behind, value_of
from cntk_nbhelp.ruleapi import ErrorContext, Finding, FixDraft, edits, live

from ._operands import direct_parts

_VALUE_ATTRIBUTES = ("value", "asarray", "numpy", "item", "tolist", "data", "eval")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a node that Python converts, formats, measures or loops over."""
    failed = ctx.failing
    if failed is None:
        return None
    if "has no attribute" in ctx.message and not (failed.is_attribute and failed.spelling in _VALUE_ATTRIBUTES):
        return None
    is_iterated = "Slice" in ctx.message
    if is_iterated and ctx.cntk_frames and (failed.is_subscript or ctx.cntk_frames[0].function != "__getitem__"):
        return None
    looped = [part.iterable for part in failed.parts if part.iterable and is_iterated]
    for written in [*looped, *(failed.arguments if failed.is_call else direct_parts(failed))]:
        behind = node_behind(written)
        if behind is None:
            continue
        node = behind.value
        slots: Any = {"node": written, "description": live.describe(node), "symbolic": SYMBOLIC}
        if failed.is_call_of("builtins.len"):
            fix = ctx.fix("first_axis", edits.replace(failed, f"{written.operand}.shape[0]"))
            return ctx.finding("length", fixes=[fix], **slots)
        if is_iterated:
            return ctx.finding("loop", **slots)
        value = value_of(written, node, ctx)
        whole = (failed.call or failed) if failed.is_attribute else written
        fix = (
            FixDraft(value.title, [edits.replace(whole, value.text)])
            if value
            else evaluate_with_data(written, node, ctx)
        )
        return ctx.finding(at=written, fixes=[fix], **slots)
    return None
