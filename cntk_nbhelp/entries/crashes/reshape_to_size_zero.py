from typing import List, Optional

from cntk_nbhelp.ruleapi import CrashContext, Expr, Finding, edits

_RESHAPE = "cntk.reshape"


def on_crash(ctx: CrashContext) -> Optional[Finding]:
    """Report a `reshape` whose shape holds a 0. Inside a layer, that crashes only when the layer is applied."""
    if not ctx.divided_by_zero:
        return None
    suspects = (call for call in (*ctx.calls_run(_RESHAPE), *ctx.calls(_RESHAPE)) if any(map(_is_zero, _sizes(call))))
    call = ctx.failing_call(_RESHAPE) or next(suspects, None)
    operand, shape = (call["x"], call["shape"]) if call else (None, None)
    if call is None or operand is None or shape is None:
        return _suspected(ctx)
    zeros = {axis: size for axis, size in enumerate(_sizes(call)) if _is_zero(size)}
    kept = [edits.replace(size, f"{operand.operand}.shape[{axis}]") for axis, size in zeros.items() if size.is_literal]
    is_beside = shape.origin.statement == shape.statement and not operand.is_call and call == ctx.failing
    fixes = [ctx.fix("keep", kept, operand=operand), ctx.fix("batch_axis")] if kept and is_beside else []
    computed = next((size for size in zeros.values() if not size.is_literal), None)
    return ctx.finding("seen", at=shape.origin, fixes=fixes, shape=shape.origin, computed=computed)


def _suspected(ctx: CrashContext) -> Optional[Finding]:
    """Return the finding for a crash in `reshape`, or in rebuilding a graph whose `reshape` infers a size.

    A layer's size of 0 is not the cause here, as it does no harm while a graph is being built.
    """
    if ctx.failed_in(_RESHAPE):
        return ctx.finding()
    if ctx.was_computing or not ctx.failed_in("cntk.Function.clone", "cntk.Function.replace_placeholders"):
        return None
    call = next((call for call in ctx.calls(_RESHAPE) if _infers_a_size(call)), None)
    return ctx.finding("suspected", at=call) if call else None


def _infers_a_size(call: Expr) -> bool:
    parts = (call["shape"] or call).origin.parts
    return any(part.spelling == "InferredDimension" or (part.operator == "-" and part.value == -1) for part in parts)


def _sizes(call: Expr) -> List[Expr]:
    shape = call["shape"]
    return shape.origin.items if shape else []


def _is_zero(size: Expr) -> bool:
    return type(size.value) is int and size.value == 0
