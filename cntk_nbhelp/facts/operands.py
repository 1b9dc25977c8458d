"""The tensors that a failing operation was given, with the user's words for them."""

from typing import Any, List, NamedTuple, Optional

from cntk_nbhelp.context.error import ErrorContext
from cntk_nbhelp.live.descriptions import UNKNOWN_RANK, Shape, shape_of, shape_text
from cntk_nbhelp.live.objects import as_variable, is_array
from cntk_nbhelp.prose import code as code_span
from cntk_nbhelp.semantic.expr import Expr

from .tensors import is_learned


class Operand(NamedTuple):
    value: Any  # This is a graph node or an array.
    code: Optional[Expr]
    label: str
    shape: Shape

    @property
    def fact(self) -> str:
        """Return a clause that states its shape."""
        return f"{self.label} has shape {shape_text(self.shape)}"

    @property
    def is_data(self) -> bool:
        """Return whether it varies by sample, unlike a weight or a constant."""
        variable = as_variable(self.value)
        return variable is not None and bool(variable.dynamic_axes)

    @property
    def is_learned(self) -> bool:
        """Return whether it is computed from parameters."""
        return as_variable(self.value) is not None and is_learned(self.value)


def operands_of(ctx: ErrorContext) -> List[Operand]:
    """Return the failing call's tensors whose shape is known, in the order in which they are written."""
    found = []
    for argument in ctx.arguments:
        is_tensor = as_variable(argument.value) is not None or is_array(argument.value)
        shape = shape_of(argument.value) if is_tensor else None
        if shape is not None and UNKNOWN_RANK not in shape:
            found.append(Operand(argument.value, argument.code, value_label(ctx, argument.value, argument.code), shape))
    return sorted(found, key=lambda operand: operand.code.position if operand.code else (-1, 0))


def value_label(ctx: ErrorContext, value: Any, code: Optional[Expr]) -> str:
    """Return the name that the notebook has for a value, or else the expression that gave it."""
    if code and code.is_name and not code.enclosing("def", "lambda"):
        return code_span(code.text)
    return ctx.label(value, code_span(code.text, 40) if code else "the operand")


def declaration_facts(ctx: ErrorContext, *nodes: Any) -> List[str]:
    """Return a sentence on where each named node is made."""
    places = ((node, ctx.origin_of(node)) for node in nodes if ctx.name_of(node))
    return [_where_made(ctx.label(node), at) for node, at in places if at]


def _where_made(label: str, origin: Expr) -> str:
    first = code_span(origin.assigned_to.text) if origin.assigned_to else label
    alias = "" if first == label else f", as {first},"
    return f"{label} is made{alias} in {origin.where}: {code_span(origin.text, 80)}."
