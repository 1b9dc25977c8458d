from typing import Optional

from cntk_nbhelp.ruleapi import CrashContext, Expr, Finding


def on_crash(ctx: CrashContext) -> Optional[Finding]:
    """Report the column indices of a CSR matrix that SciPy never checked, unless they are seen to be in range."""
    if not ctx.read_wrong_memory or not ctx.was_computing:
        return None
    # Under `from scipy.sparse import *`, the call has no target.
    starred = (call for call in ctx.calls_spelled("csr_matrix") if not call.is_resolved)
    calls = ctx.calls_run("scipy.sparse.csr_matrix") or list(starred)
    for call in calls:
        parts, shape = call.argument(0), call.argument(1, "shape")
        if not parts or not shape or not parts.origin.is_tuple or len(parts.origin.items) != 3:
            continue  # SciPy checks the indices of every other form.
        indices, sizes = parts.origin.items[1], shape.origin.items
        width = sizes[-1].value if sizes else None
        if type(width) is not int:
            return ctx.finding(at=indices, columns=ctx.say("shape", shape=shape), indices=indices)
        largest, columns = _largest(indices), ctx.say("columns", width=width)
        if largest is None:
            return ctx.finding(at=indices, columns=columns, indices=indices)
        if largest >= width:
            return ctx.finding("seen", at=indices, columns=columns, indices=indices, largest=f"{largest:,}")
    return _set_by_hand(ctx) if calls else None


def _set_by_hand(ctx: CrashContext) -> Optional[Finding]:
    """Return the finding for an assignment to a matrix's `.indices`, which SciPy does not check."""
    targets = (each.operands[0] for cell in ctx.cells_with("indices") for each in cell.parts if each.is_assignment)
    changed = (part for target in targets for part in target.parts if part.is_attribute and part.spelling == "indices")
    indices = next((each for each in changed if each.owner and not _is_users_object(each.owner)), None)
    return ctx.finding("changed", at=indices, indices=indices) if indices else None


def _is_users_object(code: Expr) -> bool:
    """Return whether it is an instance of one of the user's classes, and so no matrix."""
    method, maker = code.enclosing_function, code.origin.function.binding
    is_self = method and code.enclosing_class and code.binding and code.binding.target in method.parameters[:1]
    return bool(is_self or (maker and maker.target.is_class))


def _largest(indices: Expr) -> Optional[int]:
    """Return the largest of the indices, or None unless they are a known list of integers."""
    origin = indices.origin
    listed = origin.argument(0) if origin.is_call_of("numpy.array", "numpy.asarray") else origin
    items = listed.value if listed else None
    return max(items) if type(items) is list and items and all(type(item) is int for item in items) else None
