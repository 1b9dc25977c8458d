from typing import Iterable, Iterator, Optional

from cntk_nbhelp.ruleapi import CellContext, Context, ErrorContext, Expr, Finding, edits

TRIGGER_NAMES = ("cntk.layers.Sequential",)


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report `Sequential(a, b)`, whose second layer is taken as its name."""
    return _findings(ctx.calls_run(*TRIGGER_NAMES), ctx)


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a `Sequential(a, b)` whose lost layer leaves an operand of the failing call with the wrong size."""
    return next(_findings(ctx.failing.calls_behind(*TRIGGER_NAMES), ctx), None) if ctx.failing else None


def _findings(calls: Iterable[Expr], ctx: Context) -> Iterator[Finding]:
    for call in calls:
        if len(call.positional) == 2 and call.was_reached:
            first, second = call.positional
            made = second.origin
            is_text = second.is_a(str) or made.is_call_of("builtins.str") or made.is_method_call("format", "join")
            if made.is_call and not is_text and not first.is_list:
                yield ctx.finding(at=second, fixes=[ctx.fix("list", edits.enclose(first, second, "[]"))], layer=second)
