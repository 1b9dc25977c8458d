"""Find the calls that made a list in Python 2, and make an iterator or a view in Python 3."""

from typing import List

from cntk_nbhelp.edits import prefix, suffix
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.changes import TextEdit

from .reaching import readers, setters
from .usage import Usage

ITERATORS = ("map", "filter", "zip")
VIEWS = ("keys", "values", "items")

_READS_ONCE = (
    *("list", "tuple", "set", "frozenset", "dict", "sorted", "sum", "min", "max", "any", "all"),
    *("enumerate", "reduce", "iter", "next", "join", "extend", "update", *ITERATORS),
)


def calls(usage: Usage) -> List[Expr]:
    """Return the lazy calls whose result is kept, or is given to something that may need a list."""
    found = (call for call in usage.find("call", *ITERATORS, *VIEWS) if _is_lazy(call) and not _is_read_once(call))
    # Of two that start at one place, as in `d.values()[0].keys()`, only one can be wrapped.
    return [] if "list" in usage.own_names else list({call.position: call for call in found}.values())


def as_list(call: Expr) -> List[TextEdit]:
    """Return the change that makes a list of it, or the string that `filter` made of a string."""
    is_text = call.spelling == "filter" and any(_is_text(each) for each in call.positional[1:])
    return [prefix(call, "''.join(" if is_text else "list("), suffix(call, ")")]


def is_indexed(call: Expr, usage: Usage) -> bool:
    """Return whether the result is surely used as only a list can be."""
    reads = [read for read in _reads(call, usage) if len(setters(read, usage)) == 1]
    holders = (each.holder for each in (call, *reads) if each.holder and each.holder.owner == each)
    is_builtin = call.receiver is None or call.receiver.is_a(dict)  # pandas has `keys` too.
    return is_builtin and any(each.is_subscript or each.spelling in ("sort", "index", "append") for each in holders)


def is_used_up(call: Expr, usage: Usage) -> bool:
    """Return whether an iterator is run through to its end more than once, so that it is empty the second time."""
    loops = [read.holder for read in _reads(call, usage) if read.holder and read.holder.iterable == read]
    if call.spelling in VIEWS or any(any(loop.find("jump")) or any(loop.find("call", "next")) for loop in loops):
        return False
    outer = (loop.enclosing("for", "while_stmt") for loop in loops)
    return len(loops) > 1 or any(each and not each.contains(call) for each in outer)


def _reads(call: Expr, usage: Usage) -> List[Expr]:
    target = call.assigned_to
    return readers(target, usage) if target and target.is_name else []


def _is_text(code: Expr) -> bool:
    return code.is_a(str) or code.origin.is_method_call("lower", "upper", "strip", "read", "replace", "join")


def _is_lazy(call: Expr) -> bool:
    is_view = call.is_method_call(*VIEWS) and not call.arguments
    return is_view or call.is_call_of(*(f"builtins.{name}" for name in ITERATORS))


def _is_read_once(call: Expr) -> bool:
    holder = call.holder
    if holder is None or call.statement == call:
        return False
    if holder.iterable == call:  # A loop could change the dict whose keys it had copied.
        return not (call.receiver and _removes_from(holder, call.receiver))
    if holder.is_call and holder.spelling in _READS_ONCE:
        return not (holder.target.startswith("numpy.") or holder.definition)
    return (
        call in holder.starred()
        or bool(call.assigned_to and call.assigned_to.items)
        or holder.operator in ("in", "not in")
    )


def _removes_from(loop: Expr, container: Expr) -> bool:
    """Return whether a loop takes items out of the container, under any name."""
    deleted = (item for each in loop.find("del_stmt") for target in each.children for item in target.items or [target])
    owners = [*(item.owner for item in deleted), *(call.receiver for call in loop.find("call", "pop", "popitem"))]
    names = {step.text for step in container.trail if step.is_reference}
    trails = (step for owner in filter(None, owners) for step in owner.trail)
    return any(step.text in names or step == container.origin for step in trails)
