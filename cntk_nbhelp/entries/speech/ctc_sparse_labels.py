from typing import Any, Optional

from cntk_nbhelp.facts.inputs import declaration
from cntk_nbhelp.facts.reader_edits import set_option
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, TextEdit, code, edits, loops

from ._ctc import operands_of

_NEED_DENSE = {"edit_distance_error": "EditDistanceError", "labels_to_graph": "LabelsToGraph"}


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a sparse input that reaches an operation which needs dense labels."""
    sparse = {
        name: each for name, op_name in _NEED_DENSE.items() for each in operands_of(ctx, op_name) if each.is_sparse
    }
    if not sparse:
        return None
    variable = next(iter(sparse.values()))
    labels, made = ctx.label(variable, "The label input"), declaration(ctx, variable)
    fix = ctx.fix("dense", _made_dense(made, variable) if made else None, labels=labels)
    flag = made and (made.keyword("is_sparse") or made)
    return ctx.finding(at=flag, fixes=[fix], labels=labels, refusing=list(map(code, sparse)))


def _made_dense(call: Expr, labels: Any) -> TextEdit:
    """Return the edit that declares the labels dense. In a loop of declarations, only their own round changes."""
    flag, shape = call["is_sparse"], call["shape"]
    for each in loops.rounds_of(call.enclosing_loop):
        if flag and shape and ((each.stands_for(shape) or shape).value,) == labels.shape:
            return edits.replace((each.stands_for(flag) or flag).origin, "False")
    return set_option(call, "is_sparse", "False")
