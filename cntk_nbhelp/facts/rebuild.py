"""Bring an object up to date whose ingredients were made again after it, such as a Trainer for a rebuilt model."""

from typing import List, Optional, Set

from cntk_nbhelp.ruleapi import Context, Expr, FixDraft, code, edits, listed, uses
from cntk_nbhelp.semantic.bindings import set_by

MAX_STATEMENTS = 30


def rebuilt_before(use: Expr, value: object, ctx: Context) -> List[FixDraft]:
    """Return the fix that repeats the outdated assignments behind a value, before the statement that uses it."""
    name = ctx.name_of(value)
    statements = _outdated(ctx, name, set()) if name and name.isidentifier() else []
    if not statements or len(statements) > MAX_STATEMENTS:
        return []
    ordered = sorted(set(statements), key=lambda statement: statement.position)
    names = listed(code(statement.operands[0].text) for statement in ordered)
    change = edits.insert_before(use.top_statement, "\n".join(statement.text for statement in ordered))
    return [FixDraft(f"Build {names} again, from the current variables", [change])]


def is_global_before(name: Expr, top: Expr) -> bool:
    """Return whether it is a global that is set before a top-level statement starts."""
    return name.is_name and not name.is_local and uses.is_set_before(name, top)


def _outdated(ctx: Context, name: str, seen: Set[str]) -> List[Expr]:
    """Return the statements behind a name that used something which has been set again since."""
    ctx.check_deadline()
    statement = _assignment(ctx, name)
    if statement is None or name in seen:
        return []
    found: List[Expr] = []
    is_stale = False
    for use in statement.operands[-1].names():
        used, latest = use.binding, next(ctx.bindings(use.name), None)
        if used and latest and latest.target.is_name:
            is_stale = is_stale or used.target != latest.target
            found += _outdated(ctx, use.name, seen | {name})
    return [*found, statement] if found or is_stale else []


def _assignment(ctx: Context, name: str) -> Optional[Expr]:
    """Return the top-level statement that last set a name, unless it builds on that name's earlier value."""
    binding = next(ctx.bindings(name), None)
    statement = binding and binding.target.statement
    if statement is None or not statement.operands or not statement.is_top_level:
        return None
    return None if statement.operands[-1].names(*(each.key for each in set_by(statement))) else statement
