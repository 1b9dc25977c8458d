from typing import Iterator, Optional

from cntk_nbhelp.ruleapi import UNKNOWN, CellContext, Expr, Finding, edits, live, loops, roles

TRIGGER_NAMES = ("value", "asarray", *roles.FEEDING)

MAX_STEPS = 10
_WRITERS = ("numpy.copyto", "numpy.fill_diagonal", "numpy.random.shuffle")  # These change their first argument.


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report a change to a copy of a parameter's value that never reaches the parameter."""
    if ctx.run_mentions("value", "asarray"):
        for step in ctx.code_run:
            copy = _changed_by(step)
            if copy and (_reads_value(copy) or copy.is_method_call("asarray")):
                yield from _in_place(step, copy, ctx)
    for cell in ctx.cells_with("value"):
        for copy in filter(_reads_value, cell.parts):
            if copy.assigned_to and copy.assigned_to.is_name and _is_parameter(copy.owner):
                yield from _never_assigned_back(copy, copy.assigned_to, ctx)


def _reads_value(written: Expr) -> bool:
    return written.is_attribute and written.spelling == "value"


def _changed_by(step: Expr) -> Optional[Expr]:
    """Return the array that an assignment or a call changes in place."""
    if step.is_assignment:
        target = step.operands[0]
        place = target if target.is_subscript or (target.is_name and step.operator != "=") else None
    elif step.is_call:
        written = step.argument(0) if step.is_call_of(*_WRITERS) else step.keywords.get("out")
        place = step.receiver if step.is_method_call("fill") else written
    else:
        return None
    while place and place.is_subscript:
        place = place.owner
    return place


def _in_place(write: Expr, copy: Expr, ctx: CellContext) -> Iterator[Finding]:
    parameter = copy.function.owner
    if parameter and _is_parameter(parameter):
        name = next(name for name in ("values", "new_values", "values_to_set") if name not in ctx.namespace)
        take = edits.insert_before(write, f"{name} = {copy.text}")
        give = edits.insert_after(write, f"{parameter.text}.value = {name}")
        yield ctx.finding(at=write, fixes=[ctx.fix("assign", take, edits.replace(copy, name), give)], copy=copy)


def _never_assigned_back(copy: Expr, name: Expr, ctx: CellContext) -> Iterator[Finding]:
    """Report a named copy that is changed and never read, though the notebook goes on to use the weights."""
    scopes = [copy.scope] if copy.enclosing_function else list(ctx.cells_with(name.text))
    later = sorted(
        (use for scope in scopes for use in scope.names(name.text) if copy.precedes(use)), key=lambda use: use.position
    )
    writes = [use for use in later if _changed_by(use.statement) == use]
    if not writes or writes[-1].origin != copy or any(map(_is_handed_on, later)):
        return
    write = writes[-1].statement
    is_run_later = any(map(write.precedes, write.scope.calls(*roles.FEEDING)))
    reads = [use for use in later if write.precedes(use)]
    if any(not (is_run_later and use.statement.is_call_of("builtins.print")) for use in reads):
        return
    if write.enclosing_function:
        is_used = write in ctx.code_run
    else:
        parts = (part for cell in ctx.cells_with("value") for part in cell.parts)
        is_used = is_run_later or any(map(write.precedes, (*filter(_reads_value, parts), *ctx.calls(*roles.FEEDING))))
        is_used = is_used or (write.cell is not ctx.cell and ctx.run_mentions("eval"))
    if is_used:
        fix = ctx.fix("assign_back", edits.insert_after(write, f"{copy.text} = {name.text}"), name=name)
        yield ctx.finding(
            "named", at=write, fixes=[fix], excerpts=[copy.excerpt(ctx.say("copied"))], copy=copy, name=name
        )


def _is_handed_on(use: Expr) -> bool:
    return use.assigned_to is not None or (use.holder is not None and use.holder.is_method_call("set_value"))


def _is_parameter(owner: Optional[Expr], steps: int = MAX_STEPS) -> bool:
    """Return whether it is a parameter, or is taken from a model: whatever has a `.value` in one is a parameter."""
    if owner is None or not steps:
        return False
    value, origin = owner.value, owner.origin
    value = value[0] if type(value) in (list, tuple) and value else value
    if value is not UNKNOWN:
        return live.is_cntk(value, "Parameter", "Constant", "Function")
    if origin.is_call_of(*roles.WEIGHT_MAKERS, "cntk.Function.find_by_name") or origin.spelling == "parameters":
        return True
    if not origin.is_name:
        inner = origin.function if origin.is_call else origin.owner
        return _is_parameter(inner or next(iter(origin.items or origin.operands), None), steps - 1)
    iterable = origin.binding.iterable if origin.binding else None
    is_numbered = iterable is not None and iterable.is_call_of("builtins.enumerate")
    return _is_parameter(iterable.argument(0) if iterable and is_numbered else loops.looped_over(origin), steps - 1)
