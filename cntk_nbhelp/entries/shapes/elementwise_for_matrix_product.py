from typing import Iterator, Optional

from cntk_nbhelp.facts.operands import operands_of
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, TextEdit, edits, ref


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report `x * W` where the shapes fit `times(x, W)`."""
    operands, product = operands_of(ctx), ctx.failing
    if product is None or len(operands) != 2:
        return None
    if product.operator not in ("*", "*=") and not ctx.failed_in("cntk.element_times"):
        return None
    data, weights = sorted(operands, key=lambda operand: not operand.is_data)
    if weights.is_data or len(weights.shape) != 2 or data.shape[-1:] != weights.shape[:1]:
        return None
    if not data.code or not weights.code:
        return None
    fix = ctx.fix("times", _as_times(product, data.code, weights.code), _later_products(product))
    return ctx.finding(fixes=[fix], data=data.label, weights=weights.label, shapes=[data.fact, weights.fact])


def _as_times(product: Expr, data: Expr, weights: Expr) -> TextEdit:
    if product.is_call and product.argument(0) == data:
        return edits.replace(product.function, ref("cntk.times"))
    call = f"{ref('cntk.times')}({data.text}, {weights.text})"
    return edits.replace(product, f"{data.text} = {call}" if product.operator == "*=" else call)


def _later_products(failed: Expr) -> Iterator[TextEdit]:
    """Yield the edits for the later layers in the cell, which would fail in turn."""
    for product in failed.root.parts:
        is_product = product.operator == "*" or product.is_call_of("cntk.element_times")
        factors = (product.operands or product.positional) if is_product else []
        if len(factors) != 2 or product.precedes(failed) or failed.contains(product):
            continue
        data, weights = factors
        is_matrix = weights.is_cntk("Parameter") and len(weights.value.shape) == 2
        if not is_matrix or data.is_literal or data.is_cntk("Parameter", "Constant"):
            continue
        holds_another = product.contains(failed) or any(part.operator for part in data.parts)
        if product.operator and holds_another:
            yield edits.set_operator(product, "@")
        else:
            yield _as_times(product, data, weights)
