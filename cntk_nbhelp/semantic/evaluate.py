"""The evaluator works out what an expression holds, as far as that is possible without running the user's code."""

import ast
import builtins
from types import FunctionType
from typing import TYPE_CHECKING, Any, Callable, List, Optional, Sequence

from cntk_nbhelp.live.objects import type_name
from cntk_nbhelp.live.pure import MAX_ITEMS, arithmetic, compared, is_pure, result_of_call, summary
from cntk_nbhelp.live.values import UNKNOWN, is_number, is_plain_key, read_attribute, read_item
from cntk_nbhelp.syntax.cells import Module

from .bindings import Binding
from .classes import class_named, length_of
from .expr import Expr
from .loops import can_end_early
from .memo import Memo
from .texts import built_text

if TYPE_CHECKING:
    from .program import Program

MAX_DEPTH = 14

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "in", "not in")


def is_setting(value: Any) -> bool:
    """Return whether it is a value that changes only by being assigned."""
    return type(value) in (bool, int, float, str, type(None), FunctionType)


def truth_of(value: Any) -> Optional[bool]:
    """Return the value's truth, or None if it may have changed since it was tested, as a list may."""
    return bool(value) if is_setting(value) else None


def _is_to_come(binding: Binding) -> bool:
    """Return whether it stands in a cell that has not run, so that the live value is not the one that it will give."""
    return binding.target.cell.place is not None and not binding.target.is_import


class Evaluator:
    """Gives the values of expressions, from live objects where it can.

    A variable that is gone, or has been set again since, is worked out from its source.
    """

    def __init__(self, program: "Program") -> None:
        self._program = program
        self._worked_out: Memo[Any] = Memo(MAX_DEPTH)

    def value(self, expr: Expr) -> Any:
        read = getattr(self, "_read_" + expr.kind, None)
        try:
            value = read(expr) if read else UNKNOWN
        except (ArithmeticError, LookupError, RuntimeError, SyntaxError, TypeError, ValueError):
            value = UNKNOWN  # The expression may be the very one that failed.
        if value is UNKNOWN and expr.kind in ("literal", "binary", "call"):
            return self._once(expr, self._from_parts)
        if expr.kind in ("attribute", "subscript", "call") and (value is UNKNOWN or self._is_stale(expr, value)):
            return self._once(expr, self._from_source)
        return value

    def items_of(self, iterable: Expr) -> Optional[Sequence[Any]]:
        """Return what a loop runs over, if that can be worked out."""
        origin = iterable.origin
        wrapper = origin.name if origin.is_call and origin.positional and not origin.definition else ""
        if wrapper in ("range", "trange"):
            bounds = [bound.value for bound in origin.positional]
            is_known = len(bounds) <= 3 and all(type(bound) is int for bound in bounds) and bounds[2:] != [0]
            return range(*bounds) if is_known else None
        if wrapper == "tqdm":
            return self.items_of(origin.positional[0])
        if wrapper not in ("zip", "enumerate"):
            return iterable.value if type(iterable.value) in (list, tuple) else None
        iterables = origin.positional if wrapper == "zip" else origin.positional[:1]
        columns = [self.items_of(column) for column in iterables]
        known = [column for column in columns if column is not None and len(column) <= MAX_ITEMS]
        if len(known) < len(columns):
            return None
        if wrapper == "zip":
            return list(zip(*known))
        start = origin.argument(1, "start")
        first = start.value if start else 0
        return list(enumerate(known[0], first)) if type(first) is int else None

    # Variables

    def _read_name(self, name: Expr) -> Any:
        for node in name.node.ancestors():
            is_scope = node.kind in ("def", "lambda", "comprehension")
            variables = self._program.live_locals(name.at(node)) if is_scope else None
            if variables and name.spelling in variables:
                return variables[name.spelling]
        if name.spelling == "__name__":
            return name.cell.name if isinstance(name.cell, Module) else "__main__"
        is_to_come = name.cell.place is not None and name.binding is not None and _is_to_come(name.binding)
        value = UNKNOWN if name.is_local or is_to_come else self._program.global_value(name)
        if value is not UNKNOWN and not self._is_stale(name, value):
            return value
        if name.binding is None:
            return vars(builtins)[name.spelling] if self._program.resolver.is_builtin(name) else UNKNOWN
        return self._once(name, self._from_binding)

    def _is_stale(self, reference: Expr, value: Any) -> bool:
        """Return whether a variable that holds a plain value has been assigned again since this use of it."""
        is_plain = reference.is_reference and is_setting(value) and type(value) is not FunctionType
        return is_plain and self._program.scopes.was_set_since(reference)

    def _from_binding(self, name: Expr) -> Any:
        value = self._bound_value(name.binding) if name.binding else UNKNOWN
        return self._program.inferred_value(name) if value is UNKNOWN else value

    def _bound_value(self, binding: Binding) -> Any:
        if binding.source:
            return binding.source.value
        iterable = binding.iterable
        if iterable is None:
            value = self._program.value(binding.value)
        elif self._program.has_finished and not can_end_early(iterable):
            value = (self.items_of(iterable) or [UNKNOWN])[-1]
        else:
            return UNKNOWN
        for place in binding.unpacked:  # This is for the likes of `rows, width = X.shape`.
            value = value[place] if type(value) in (list, tuple) and place < len(value) else UNKNOWN
        return value

    def _from_parts(self, expr: Expr) -> Any:
        text = built_text(expr)
        return self._from_source(expr) if text is UNKNOWN and expr.is_call else text

    def _from_source(self, expr: Expr) -> Any:
        trail = expr.trail
        return trail[1].value if len(trail) > 1 and trail[1].was_reached else UNKNOWN

    def _once(self, expr: Expr, work_out: Callable[[Expr], Any]) -> Any:
        """Return what `work_out` gives for the expression, cached. A cycle or too deep a search gives UNKNOWN."""
        return self._worked_out.answer(expr, work_out, UNKNOWN)

    # Other expressions, by their kind in `syntax/tree.py`

    def _values(self, exprs: Sequence[Expr]) -> List[Any]:
        """Return the values of the expressions, or raise LookupError if one is unknown."""
        values = [expr.value for expr in exprs]
        if any(value is UNKNOWN for value in values):
            raise LookupError
        return values

    def _read_literal(self, expr: Expr) -> Any:
        return ast.literal_eval(f"({expr.text})")

    def _read_list(self, expr: Expr) -> Any:
        return self._values(expr.children)

    def _read_tuple(self, expr: Expr) -> Any:
        return tuple(self._values(expr.children))

    def _read_slice(self, expr: Expr) -> Any:
        return slice(*(self._values([bound])[0] if bound else None for bound in expr.bounds))

    def _read_dict(self, expr: Expr) -> Any:
        pairs: Any = [self._values(pair) for pair in expr.pairs]
        is_plain = len(pairs) == len(expr.children) and all(is_plain_key(key) for key, _ in pairs)
        return dict(pairs) if is_plain else UNKNOWN

    def _read_attribute(self, expr: Expr) -> Any:
        return read_attribute(expr.children[0].value, expr.spelling)

    def _read_subscript(self, expr: Expr) -> Any:
        return read_item(*self._values(expr.children))

    def _read_unary(self, expr: Expr) -> Any:
        operand = expr.operands[0].value
        if expr.operator == "not" and is_setting(operand):
            return not operand
        return -operand if expr.operator == "-" and is_number(operand) else UNKNOWN

    def _read_conditional(self, expr: Expr) -> Any:
        test, if_true, if_false = expr.children
        truth = truth_of(test.value)
        if truth is None:
            return UNKNOWN
        return self._program.value(if_true if truth else if_false)

    def _read_binary(self, expr: Expr) -> Any:
        symbol, (left, right) = expr.operator, expr.operands
        if symbol in ("and", "or"):
            truth = truth_of(left.value)
            if truth is None:
                return UNKNOWN
            is_short_circuited = truth if symbol == "or" else not truth
            return left.value if is_short_circuited else right.value
        if symbol in ("is", "is not") and right.text == "None":
            return (self._values([left])[0] is None) == (symbol == "is")
        if symbol not in _COMPARISONS:
            return arithmetic(symbol, *self._values([left, right]))
        is_chained = left.operator in _COMPARISONS
        return UNKNOWN if is_chained else compared(symbol, *self._values([left, right]))

    def _read_call(self, call: Expr) -> Any:
        if class_named(call.function):
            held = self._instance_made_by(call, call.assigned_to) if call.assigned_to else UNKNOWN
            return self._program.live_instance_from(call) if held is UNKNOWN else held
        if len(call.positional) != len(call.arguments):
            return UNKNOWN
        holder = call.receiver.value if call.receiver and call.spelling in ("get", "max") else None
        if type(holder) is dict and call.spelling == "get":
            arguments = self._values(call.positional)
            return holder.get(*arguments) if is_plain_key(arguments[0]) else UNKNOWN
        if call.spelling == "max" and not call.positional:
            return summary(max, holder)
        function = call.function.value
        own_length = length_of(call.positional[0]) if function is len and call.positional else UNKNOWN
        if own_length is not UNKNOWN:
            return own_length
        return result_of_call(function, self._values(call.positional)) if is_pure(function) else UNKNOWN

    def _instance_made_by(self, call: Expr, name: Expr) -> Any:
        """Return the object of the user's class that a global was given by this call, and still holds."""
        latest = self._program.scopes.latest(name.spelling) if name.is_name and call.is_top_level else None
        value = self._program.global_value(name) if latest and latest.target == name else UNKNOWN
        return value if type_name(value) == call.spelling else UNKNOWN
