"""Find the assignments that may have given a name its value, on any path. The tracer follows only the last."""

from typing import List, Optional

from cntk_nbhelp.semantic.bindings import Binding
from cntk_nbhelp.semantic.expr import Expr

from .usage import Usage

_SCOPES = ("def", "lambda", "comprehension")


def setters(read: Expr, usage: Usage) -> List[Binding]:
    """Return the bindings that a name may see. An attribute may see any of its spelling."""
    same = [each for each in usage.bindings.get(read.spelling, ()) if each.target.is_attribute == read.is_attribute]
    if read.is_attribute:
        return same
    scope = _scope_of(read.binding.target) if read.binding else None
    same = sorted((each for each in same if _scope_of(each.target) == scope), key=lambda each: each.target.position)
    sure = [each for each in same if _is_always_before(each.target, read) and not is_update(each.target)]
    if not sure or read.enclosing("def") != sure[-1].target.enclosing("def"):
        return same
    later = same[same.index(sure[-1]) + 1 :]
    return [sure[-1], *(each for each in later if _may_come_between(each.target, sure[-1].target, read))]


def readers(target: Expr, usage: Usage) -> List[Expr]:
    """Return the reads that may see what this name, attribute or parameter is given."""
    same = usage.find("attribute" if target.is_attribute else "name", target.spelling)
    reads = (each for each in same if not each.is_assigned or is_update(each))
    return [read for read in reads if any(each.target == target for each in setters(read, usage))]


def is_update(target: Expr) -> bool:
    """Return whether it is set by `+=` or the like, which reads it too."""
    return target.is_assigned and target.statement.is_assignment and target.statement.operator != "="


def _scope_of(target: Expr) -> Optional[Expr]:
    scope = target.enclosing(*_SCOPES)
    is_global = scope is not None and any(each.names(target.spelling) for each in scope.find("global_stmt"))
    return None if is_global else scope


def _is_done_before(target: Expr, read: Expr) -> bool:
    return (target.statement if target.is_assigned and target.statement.is_assignment else target).precedes(read)


def _is_always_before(target: Expr, read: Expr) -> bool:
    block = target.enclosing("if_stmt", "for", "while_stmt", "try_stmt", *_SCOPES)
    if block is None or target.is_parameter:
        return _is_done_before(target, read)
    if block.loop_variable and block.loop_variable.contains(target):
        return block.enclosing("comprehension") is not None or block.children[2].contains(read)
    return _is_done_before(target, read) and any(
        each.contains(target) and each.contains(read) for each in block.children
    )


def _may_come_between(target: Expr, first: Expr, read: Expr) -> bool:
    if _is_done_before(target, read) or target.enclosing("def") != read.enclosing("def"):
        return True
    loops = (read.at(node) for node in read.node.ancestors() if node.kind in ("for", "while_stmt"))
    return any(loop.contains(target) and not loop.contains(first) for loop in loops)
