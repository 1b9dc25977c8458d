import sys
from typing import Optional

from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, edits, live

_STANDARD_MODULES = ("random", "io", "logging")
_BUILTINS = ("sum", "abs", "round", "pow", "slice", "input", "eval")
_MAX_ITEMS = 100


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a use of Python's `random` or `sum` that reaches CNTK's, because of an `import *`."""
    failed = ctx.failing
    name = failed and (failed.function if failed.is_call else failed.owner)
    if failed is None or name is None or not _means_pythons(ctx, failed, name.spelling):
        return None
    star = name.star_import if live.belongs_to_cntk(name.value) else None
    if star is None:
        return None
    line = f"from builtins import {name.text}" if name.text in _BUILTINS else f"import {name.text}"
    return ctx.finding(
        at=name,
        fixes=[ctx.fix("import_again", edits.insert_after(star, line), line=line)],
        excerpts=[star.statement.excerpt(ctx.say("hides", name=name))],
        statement=star.statement,
        name=name,
    )


def _means_pythons(ctx: ErrorContext, failed: Expr, name: str) -> bool:
    """Return whether the failing code means Python's module or builtin of this name, not CNTK's.

    It does if it asks for a member that Python's module has, or passes no graph node to the function.
    """
    if failed.is_attribute:
        return name in _STANDARD_MODULES and failed.spelling in live.attributes(sys.modules.get(name))
    if not failed.is_call or name not in _BUILTINS:
        return False
    values = [argument.value for argument in ctx.arguments] or [each.value for each in failed.positional]
    items = [item for value in values for item in (value[:_MAX_ITEMS] if type(value) in (list, tuple) else [value])]
    return not any(live.is_cntk(item, "Function", "Variable") for item in items)
