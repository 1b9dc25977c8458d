from typing import List, Optional

from cntk_nbhelp.facts.node_values import SYMBOLIC, is_symbolic, means_value, node_behind, nodes_in, value_fixes
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, edits, live, ref

_EQUALITIES = {"==": "equal", "!=": "not_equal"}
_COMPARISONS = {">": "greater", ">=": "greater_equal", "<": "less", "<=": "less_equal", **_EQUALITIES}
_RAISING = {**_COMPARISONS, "&": "element_and", "|": "element_or", "**": "pow"}
_OPERATIONS = {**_RAISING, "and": "element_and", "or": "element_or"}
_DEFINED = ("+", "-", "*", "/", "@")
_EXTREMES = ("builtins.max", "builtins.min")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report `**`, `>>`, a comparison, `min` or `max` on graph nodes."""
    failed = ctx.failing
    if failed is None or len(ctx.cntk_frames) > 1 or (ctx.cntk_frames and "_eq" not in ctx.message):
        return None
    if failed.is_call_of(*_EXTREMES):
        return _min_or_max(failed, ctx)
    wrong = _failed_operator(failed, ctx)
    if wrong is None:
        return None
    if wrong.operator == ">>":
        left, right = wrong.operands
        change = edits.replace(wrong, f"{right.operand}({left.text})") if node_behind(left) else None
        return ctx.finding("chain", fixes=[ctx.fix("apply", change)], left=left)
    whole = _outermost(wrong)
    if means_value(whole, ctx):
        return _value_meant(whole, ctx)
    changes = [edits.replace(each, _as_operations(each, wrong)) for each in (whole, *_later_uses(whole, ctx))]
    fix = ctx.fix("write", changes, text=changes[0].text)
    return ctx.finding("operator", at=whole, fixes=[fix], symbol=wrong.operator, whole=whole)


def _failed_operator(failed: Expr, ctx: ErrorContext) -> Optional[Expr]:
    """Return the operation that raised. A comparison is known only by its statement, which may have several."""
    written = [each for each in failed.parts if each.operator in (*_RAISING, ">>")]
    if failed in written or failed.operator in (*_DEFINED, "%", "//", "^", "<<"):
        return failed if failed in written else None
    named = [each for each in written if each.operator in _EQUALITIES and "_eq" in ctx.message]
    named = named or [each for each in written if f"'{each.operator}'" in ctx.message]
    return next(filter(is_symbolic, named or written), named[0] if len(named) == 1 else None)


def _value_meant(expression: Expr, ctx: ErrorContext) -> Finding:
    """Return the finding for an expression that was meant to work on a node's value."""
    fixes = value_fixes(expression, ctx)
    if not any(fix.changes for fix in fixes):
        fixes.append(ctx.fix("select"))
    node = next(iter(nodes_in(expression)), "an operand")
    return ctx.finding("value", at=expression, fixes=fixes, whole=expression, node=node, symbolic=SYMBOLIC)


def _min_or_max(call: Expr, ctx: ErrorContext) -> Optional[Finding]:
    """Return the finding for Python's `min` or `max` on graph nodes."""
    if len(call.positional) == 1:
        given = call.positional[0]
        if all(live.as_variable(item) is None for item in (ctx.items_of(given) or ())[:2]):
            return None
        return ctx.finding(
            "items", at=given, fixes=[ctx.fix("collect")], given=given, name=call.name, symbolic=SYMBOLIC
        )
    if means_value(call, ctx):
        return _value_meant(call, ctx)
    change = edits.replace(call, _as_operations(call, call)) if _is_unsupported(call, call) else None
    return ctx.finding(
        "extreme", fixes=[ctx.fix("use", change, operation=ref(f"cntk.element_{call.name}"))], name=call.name
    )


def _outermost(wrong: Expr) -> Expr:
    """Return the largest expression of operators around `wrong` that works on nodes alone."""
    holder = wrong.holder
    if holder is None or len(holder.operands) != 2 or holder.operator not in (*_OPERATIONS, *_DEFINED):
        return wrong
    is_mixed = holder.operator in ("and", "or") and not all(map(is_symbolic, holder.operands))
    return wrong if is_mixed else _outermost(holder)


def _later_uses(first: Expr, ctx: ErrorContext) -> List[Expr]:
    """Return the later expressions of the cell that would fail in the same way. `==` may be meant as it is."""
    found = [first]
    for each in first.root.parts:
        if each.operator in _RAISING and each.operator not in _EQUALITIES and is_symbolic(each):
            whole = _outermost(each)
            if found[-1].precedes(whole) and not means_value(whole, ctx):
                found.append(whole)
    return found[1:]


def _is_unsupported(part: Expr, failed: Expr) -> bool:
    """Return whether `part` is an operation that nodes lack, and is applied to them."""
    is_extreme = part.is_call_of(*_EXTREMES) and len(part.arguments) == len(part.positional) == 2
    return (is_extreme or part.operator in _OPERATIONS) and (part == failed or is_symbolic(part))


def _as_operations(written: Expr, failed: Expr) -> str:
    """Return the expression with CNTK's functions in place of every operator that its nodes lack."""
    if not _is_unsupported(written, failed):
        outermost: List[Expr] = []
        for part in written.parts:
            if _is_unsupported(part, failed) and not any(each.contains(part) for each in outermost):
                outermost.append(part)
        return written.text_with({part: _as_operations(part, failed) for part in outermost})
    first, second = written.operands or written.positional
    left, right = _as_operations(first, failed), _as_operations(second, failed)
    if written.operator == "**" and right == "2":
        return f"{ref('cntk.square')}({left})"
    operation = ref(f"cntk.element_{written.name}" if written.is_call else f"cntk.{_OPERATIONS[written.operator]}")
    # In a chain such as `0 < x < 1`, the first comparison has no parentheses, and so starts where the whole does.
    if written.operator in _COMPARISONS and first.operator in _COMPARISONS and first.position == written.position:
        return f"{ref('cntk.element_and')}({left}, {operation}({_as_operations(first.operands[1], failed)}, {right}))"
    return f"{operation}({left}, {right})"
