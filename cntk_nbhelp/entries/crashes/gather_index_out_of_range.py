import re
from typing import List, Optional

from cntk_nbhelp.facts.tensors import shape_in_call
from cntk_nbhelp.ruleapi import CrashContext, Expr, Finding, FixDraft, edits, roles

_BOUNDS = re.compile(r"Indices map out of bounds\. (\d+) >= (\d+)")


def on_crash(ctx: CrashContext) -> Optional[Finding]:
    """Report the index that CNTK named as it died, or suspect a `gather` when it read wrong memory."""
    bounds_error = _BOUNDS.search(ctx.native_output)
    calls = ctx.calls_run("cntk.gather") if bounds_error or (ctx.read_wrong_memory and ctx.was_computing) else []
    if not calls:
        return None
    index, rows = map(int, bounds_error.groups()) if bounds_error else (None, None)
    call = next((call for call in calls if _table_rows(call, ctx) == rows), calls[0])
    table, indices = call["reference"], call["indices"]
    if table is None or indices is None:
        return None
    rows = rows or _table_rows(call, ctx)
    valid = ctx.say("rows", rows=rows, last=f"{rows - 1:,}") if rows else ctx.say("from_zero")
    if not bounds_error:
        return ctx.finding("suspected", at=call, table=table, valid=valid, indices=indices)
    fixes = _one_past_fixes(table, indices, ctx) if index == rows else []
    hint = ctx.say("from_one") if index == rows else None
    return ctx.finding(at=call, fixes=fixes, table=table, valid=valid, indices=indices, index=index, hint=hint)


def _table_rows(gather: Expr, ctx: CrashContext) -> Optional[int]:
    table = gather["reference"]
    shape = shape_in_call(table.origin, ctx) if table and table.origin.is_call_of(*roles.DECLARATIONS) else None
    return shape[0] if shape else None


def _one_past_fixes(table: Expr, indices: Expr, ctx: CrashContext) -> List[FixDraft]:
    """Return the fixes for an index that is one past the table's last row."""
    shape = table.origin["shape"] if table.origin.is_call_of(*roles.DECLARATIONS) else None
    shift = ctx.fix("shift", edits.replace(indices, f"{indices.operand} - 1"))
    if shape is None or not shape.items:
        return [shift]
    rows = shape.items[0]
    return [ctx.fix("grow", edits.replace(rows, f"{rows.operand} + 1"), table=table), shift]
