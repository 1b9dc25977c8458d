from typing import Optional

from cntk_nbhelp.facts.operands import value_label
from cntk_nbhelp.ruleapi import ErrorContext, Finding, live


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a function that has its input, and is called on another kind of input or put in a stack."""
    running, call, model = ctx.locals_of("_replace_args_type_check"), ctx.failing, ctx.argument("self")
    declared, given = running.get("param"), running.get("arg")
    if live.as_variable(declared) is None or live.as_variable(given) is None or call is None:
        return None
    if live.shape_of(given) == (live.UNKNOWN_RANK,):
        applied = [each for each in call.calls() if each.function.is_call and each != call]
        inside = applied[0] if len(applied) == 1 else None
        fix = None
        if inside and inside.positional:
            fix = ctx.fix("whole", layer=inside.function, input=inside.positional[0])
        own = ctx.label(declared, "an input")
        return ctx.finding("in_stack", at=inside, fixes=[fix], input=own, declared=live.describe(declared))
    name = value_label(ctx, model.value, model.code) if model else "The function"
    passed = value_label(ctx, given, call.argument(0))
    sides = live.compare_shapes(
        "One sample", (name, live.shape_of(declared) or ()), (passed, live.shape_of(given) or ())
    )
    return ctx.finding(
        comparisons=[sides], model=name, passed=passed, declared=live.describe(declared), given=live.describe(given)
    )
