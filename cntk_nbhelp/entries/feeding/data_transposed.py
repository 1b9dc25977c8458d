from typing import Optional

from cntk_nbhelp.facts.fed_data import TRANSPOSE
from cntk_nbhelp.facts.inputs import declared_shape
from cntk_nbhelp.facts.mixups import own_choice, ranked, swap_between
from cntk_nbhelp.facts.sources import row_counter
from cntk_nbhelp.facts.written_shapes import count_in_data, size_in_data
from cntk_nbhelp.ruleapi import ErrorContext, Finding, code, edits

from ._conversions import conversion_fixes, find_misfit
from ._describing import data_label, shape_finding


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report data that has a sample in each column, or an input that is declared with the number of rows."""
    misfit = find_misfit(ctx, TRANSPOSE)
    if misfit is None:
        return None
    item, (rows, columns) = misfit.item, misfit.shape
    written = declared_shape(ctx, item.variable) if rows > columns else None
    size = written and written.origin
    array = next((part for part in size.parts if row_counter(part) == size), None) if size else None
    if not (size and array):
        first, last = count_in_data(item.data_code, rows), size_in_data(item.data_code, columns)
        fixes = ranked(
            swap_between(first, last) if first and last else None, *map(own_choice, conversion_fixes(ctx, item))
        )
        return shape_finding(ctx, item, "", fixes, needed=(columns, rows), columns=columns)
    width = f"{array.operand}.shape[1]"
    fixes = [ctx.fix("declare", edits.replace(size, width), input=item.variable, width=code(width))]
    fixes += conversion_fixes(ctx, item, "or_convert")
    slots = {"input": item.variable, "data": data_label(ctx, item), "size": size, "rows": rows, "columns": columns}
    return ctx.finding("row_count", at=size, fixes=fixes, shape=misfit.shape, **slots)
