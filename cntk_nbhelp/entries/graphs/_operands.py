"""Find what the failing expression acts on, and the plain Python values that stand there for a graph node."""

from typing import Any, Iterator, List, Optional, Tuple

from cntk_nbhelp.ruleapi import ErrorContext, Expr

MODEL_ATTRIBUTES = ("eval", "save", "clone", "arguments", "output", "parameters")
# CNTK's operations, losses and layers have these names for the parameters that take one graph node.
_NODE_PARAMETERS = (
    *("x", "left", "right", "other", "operand", "seq", "model", "args[0]"),
    *("output", "target", "output_vector", "target_vector"),
)


def direct_parts(whole: Expr) -> List[Expr]:
    """Return what an expression or statement acts on and is given, with the items of lists written out in it."""
    parts = (part for part in whole.parts if part.holder == whole)
    return [item for part in parts for item in part.items or [part]]


def inputs_of_failure(ctx: ErrorContext) -> Iterator[Tuple[Expr, Any]]:
    """Yield each direct part of what failed with its value, which CNTK's frame may know where the code does not."""
    passed = {argument.code: argument.value for argument in ctx.arguments}
    for written, value in list(passed.items()):
        if written and type(value) in (list, tuple) and len(written.items) == len(value):
            passed.update(zip(written.items, value))
    failed = ctx.failing
    if not failed:
        return
    for part in direct_parts(failed):
        is_assigned = failed.operator == "=" and not failed.operands[-1].contains(part)
        if not is_assigned:
            yield part, passed.get(part, part.value)


def used_as_nodes(ctx: ErrorContext) -> Iterator[Tuple[Expr, Any]]:
    """Yield the code and value of what stands where one graph node belongs.

    That is an operand, or the owner of an attribute that models have.
    """
    failed = ctx.failing
    if failed and failed.owner and failed.spelling in MODEL_ATTRIBUTES:
        yield failed.owner, failed.owner.value
    for argument in ctx.arguments:
        if argument.code and argument.name in _NODE_PARAMETERS:
            yield argument.code, argument.value


def uses_cntk(written: Expr) -> bool:
    """Return whether a name in a piece of code stands for a module, function or object of CNTK's."""
    names = (*written.names(), *(part for part in written.parts if part.is_attribute))
    return any(name.is_cntk() or (name.is_resolved and name.target.split(".")[0] == "cntk") for name in names)


def assigned_part_of_node(ctx: ErrorContext) -> Optional[Expr]:
    """Return the `node.name` or `node[index]` that the failing statement assigns to."""
    statement = ctx.failing.statement if ctx.failing else None
    targets = (part.operands[0] for part in statement.parts if part.operator.endswith("=")) if statement else ()
    return next((each for each in targets if each.owner and each.owner.is_cntk("Variable", "Function")), None)
