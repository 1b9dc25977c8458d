from typing import Any, Iterator

from cntk_nbhelp.ruleapi import CellContext, Finding, code, live, roles

from ._weights import MAX_VALUES_READ

TRIGGER_NAMES = roles.FEEDING


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report a CSR matrix with an index past its last column."""
    if not ctx.mentions("csr_matrix"):
        return
    for name, matrix in ctx.variables:
        is_csr = live.is_sparse_matrix(matrix) and live.type_name(matrix) == "csr_matrix"
        indices: Any = live.attributes(matrix).get("indices") if is_csr else None
        if live.is_array(indices) and indices.size:
            largest, width = int(indices[:MAX_VALUES_READ].max()), matrix.shape[1]
            if largest >= width:
                yield ctx.finding(
                    at=ctx.origin_of(matrix),
                    matrix=code(name),
                    index=f"{largest:,}",
                    width=width,
                    last=f"{width - 1:,}",
                )
