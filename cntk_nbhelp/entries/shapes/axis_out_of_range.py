from typing import List, Optional

from cntk_nbhelp.facts.operands import Operand, operands_of
from cntk_nbhelp.ruleapi import Argument, ErrorContext, Expr, Finding, FixDraft, code, counted, edits, live, ref

_AXES = ("axis", "axes", "axis1", "axis2", "perm")
_OVER_STEPS = ("last", "first", "reduce_sum", "reduce_max")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an axis number or an index that counts the batch or the steps, as it would in NumPy."""
    operands, failed = operands_of(ctx), ctx.failing
    if not operands or failed is None:
        return None
    operand = operands[0]
    function = _function_over_steps(failed, operand, ctx) if live.has_sequence_axis(operand.value) else ""
    if function:
        fixes = _work_over_steps(function, failed, operand, ctx)
        return ctx.finding("steps", fixes=fixes, operand=operand.label, shape=operand.shape)
    return _too_many_indices(failed, operand, ctx) if failed.is_subscript else _axis_too_high(operand, ctx)


def _axis_too_high(operand: Operand, ctx: ErrorContext) -> Optional[Finding]:
    passed, rank = [each for each in ctx.arguments if each.name in _AXES and _numbers(each)], len(operand.shape)
    highest = max((number for each in passed for number in _numbers(each)), default=-1)
    if highest < rank:
        return None
    changes = [edits.replace(each.code, _without_batch(each)) for each in passed if each.code]
    counts_batch = all(0 not in _numbers(each) or (each.name == "perm" and each.value[0] == 0) for each in passed)
    shifted = ctx.fix("shift", changes, axes=", ".join(code(change.text) for change in changes))
    fixes = [shifted] if highest == rank and counts_batch and len(changes) == len(passed) else []
    axes = counted(rank, "axis", "axes")
    return ctx.finding(
        at=passed[-1].code, fixes=fixes, operand=operand.label, axis=highest, has=operand.fact, axes=axes
    )


def _numbers(argument: Argument) -> List[int]:
    items = live.as_list(argument.value)
    return [item for item in items if type(item) is int]


def _without_batch(argument: Argument) -> str:
    """Return the code for an axis argument as it is when the batch axis is not counted."""
    lowered = [number - 1 if number > 0 else number for number in _numbers(argument)]
    if type(argument.value) is int:
        return str(lowered[0])
    return str(type(argument.value)(lowered[1:] if argument.name == "perm" else lowered))


def _function_over_steps(failed: Expr, operand: Operand, ctx: ErrorContext) -> str:
    """Return the function of `cntk.sequence` that is meant, if the code takes axis 1 for time as Keras does."""
    if failed.index is None:
        axis = ctx.argument("axis")
        is_over_time = axis is not None and type(axis.value) is int and axis.value == 1
        return failed.name if is_over_time and failed.target.startswith("cntk.reduce_") else ""
    indices = failed.index.items
    if len(indices) <= max(len(operand.shape), 1) or not _takes_all(indices[0]) or _takes_all(indices[1]):
        return ""
    step = indices[1].value
    is_one_step = type(step) is int and all(map(_takes_all, indices[2:]))
    return {-1: "last", 0: "first"}.get(step, "slice") if is_one_step else "slice"


def _work_over_steps(function: str, failed: Expr, operand: Operand, ctx: ErrorContext) -> List[FixDraft]:
    written, axis = operand.code.text if operand.code else "x", failed["axis"]
    call = f"{ref('cntk.sequence.' + function)}({written})" if function in _OVER_STEPS else ""
    if function == "reduce_mean":
        total = ref("cntk.sequence.reduce_sum")
        call = f"({total}({written}) / {total}({ref('cntk.ones_like')}({written})))"
    fixes = [ctx.fix("over_steps", edits.replace(failed, call), call=code(call, 160))] if call else []
    return [*fixes, ctx.fix("within_steps", edits.replace(axis, "0"))] if axis else fixes


def _too_many_indices(subscript: Expr, operand: Operand, ctx: ErrorContext) -> Optional[Finding]:
    owner, index, rank = subscript.owner, subscript.index, len(operand.shape)
    count = len(index.items) if index and index.is_tuple else 1
    if owner is None or count <= rank:
        return None
    alike = [
        part.index.items for part in subscript.root.parts if part.index and part.owner and part.owner.text == owner.text
    ]
    changes = [edits.remove_item(items[0]) for items in alike if len(items) == rank + 1 and _takes_all(items[0])]
    fixes, axes = [ctx.fix("drop_index", changes)] if changes else [], counted(rank, "axis", "axes")
    return ctx.finding("indices", at=index, fixes=fixes, operand=owner, count=count, has=operand.fact, axes=axes)


def _takes_all(index: Expr) -> bool:
    """Return whether an index is a bare `:`."""
    return bool(index.bounds) and not any(index.bounds)
