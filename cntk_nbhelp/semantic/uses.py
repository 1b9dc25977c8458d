"""Find the other uses of a name or a piece of code, so that a change can touch only the use that is at fault."""

from typing import Callable, Iterable, Iterator, List, Optional

from .bindings import Binding, key_of
from .expr import Expr
from .modules import is_module_global, uses_of_module_global
from .roles import INPUTS

UseTest = Callable[[Expr], bool]


def runs_once(expr: Expr) -> bool:
    """Return whether the code is outside all loops and lambdas, and its function has no second or looped call."""
    if expr.enclosing_loop or expr.enclosing("lambda"):
        return False
    calls = expr.enclosing_function.callers if expr.enclosing_function else []
    return len(calls) < 2 and not any(call.enclosing_loop for call in calls)


def is_steady(expr: Expr) -> bool:
    """Return whether an expression holds, each time that it runs, what it holds now."""
    bindings = filter(None, (name.binding for name in expr.names()))
    return runs_once(expr) or not any(each.target.is_parameter or each.target.enclosing_loop for each in bindings)


def is_current(expr: Expr) -> bool:
    """Return whether none of its names has been given to something else since, so that `value` is what it read."""
    return not any(expr.program.scopes.was_set_since(name) for name in expr.names() if not name.is_local)


def repeats(expr: Expr) -> bool:
    """Return whether it stands in a loop, or was reached through a call that does."""
    return any(place.enclosing_loop for place in expr.call_stack)


def runs_of(expr: Expr) -> List[Expr]:
    """Return the expression once for each call of the function that holds it, latest first."""
    function = expr.enclosing_function
    return [expr.entered_by(call) for call in (function.callers if function else ())] or [expr]


def is_same_run(one: Expr, other: Expr) -> bool:
    """Return whether they are the same code, and no call on the way to them tells two runs of it apart."""
    return all(mine == theirs for mine, theirs in zip(one.call_stack, other.call_stack))


def differs_by_caller(step: Expr) -> bool:
    """Return whether the calls of its function give it different values, so that an edit here would reach them all."""
    return step.is_reference and len({run.origin.text for run in runs_of(step)}) > 1


def is_computed_for_callers(step: Expr) -> bool:
    """Return whether a function works it out from the arguments of several calls, so that no number can replace it."""
    bindings = filter(None, (name.binding for name in step.names()))
    return len(runs_of(step)) > 1 and any(each.target.is_parameter for each in bindings)


def own_step(use: Expr) -> Expr:
    """Return the use, or else the argument behind it if other calls of its function pass something else."""
    return next((step for step in use.trail if not differs_by_caller(step)), use)


def is_set_before(name: Expr, place: Expr) -> bool:
    """Return whether a name could be written at another place, and would already mean there what it means here."""
    binding, function = name.binding, place.enclosing("def", "lambda")
    if binding is None:
        return False
    if name.is_local:
        return binding.target.enclosing("def", "lambda") == function and binding.target.precedes(place)
    is_hidden = function is not None and any(each.spelling == name.spelling for each in function.parameters)
    if name.cell.file != place.cell.file:  # Each module has globals of its own.
        there = place.program.globals_of(place.cell)
        is_hidden = is_hidden or name.spelling not in there or there[name.spelling] is not name.value
    return not is_hidden and (binding.value or binding.target).precedes(place.top_statement if function else place)


def overwritten_by(target: Expr) -> Optional[Binding]:
    """Return what had set a name before this assignment to it."""
    return target.program.scopes.binding_at(target, key_of(target))


def other_uses(use: Expr) -> Iterator[Expr]:
    """Yield where else the same name, attribute or item is written: for a local, only in its function."""
    binding = use.binding
    if binding and is_module_global(binding):
        yield from (other for other in uses_of_module_global(binding) if other != use)
        return
    is_shared = use.is_attribute and use.enclosing_class is not None  # Other methods can read `self.layer`.
    function = binding.target.enclosing("def", "lambda") if binding and not is_shared else None
    scopes = [function] if function else use.program.cells_with(next(use.find("name"), use).spelling)
    for other in (other for scope in scopes for other in scope.find(use.kind) if key_of(other) == key_of(use)):
        if other.cell.file != use.cell.file and use.is_name:
            continue  # Each module has globals of its own.
        if other != use and not (binding and is_same_code(other, binding.target)):
            yield other


def is_same_code(one: Expr, other: Expr) -> bool:
    """Return whether they are the same code, in one run of a cell or in two."""
    is_rerun = one.cell is not other.cell and one.cell.key == other.cell.key
    return one == other or (is_rerun and (one.text, one.statement.text) == (other.text, other.statement.text))


def places_meaning(targets: List[Expr]) -> Iterator[Expr]:
    """Yield these bindings of one global name, and each place that reads what one of them gave it."""
    name, program = targets[0].spelling, targets[0].program
    set_at = {each.target for each in program.scopes.bindings(name)}
    for use in (use for root in program.cells_with(name) for use in root.names(name)):
        if use in targets or (use not in set_at and use.binding and use.binding.target in targets):
            yield use


def unshared_definition(use: Expr, follows: UseTest = lambda other: False) -> Expr:
    """Return the earliest expression that gives a use its value and serves nothing else: the `5` of `n = 5`, or `n`.

    Other uses for which `follows` is true are meant to change along with it.
    """
    trail = use.trail
    shared = (step for step in trail if not all(map(follows, _other_readers(step))))
    return next((step for step in shared if not differs_by_caller(step)), trail[-1])


def _other_readers(step: Expr) -> Iterable[Expr]:
    """Return the other uses of a name, or the other calls of the user's function."""
    function = step.definition if step.is_call else None
    if function:
        return [call for call in function.callers if call != step]
    return other_uses(step) if step.is_reference else []


def nearest_single_use(use: Expr) -> Expr:
    """Return the nearest expression for a value that runs once, so that wrapping it leaves other layers alone."""
    trail = [step for step in use.trail if step is use or not step.is_call_of(*INPUTS)]
    return next(filter(runs_once, trail), trail[-1])
