from typing import Any, Optional

from cntk_nbhelp.facts.fed_data import without_ones
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, code, edits, live, ref


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an assignment to a parameter's `.value` of anything but an array of its shape."""
    setter = ctx.locals_of("value")
    parameter, given = setter.get("self"), setter.get("val")
    sides = ctx.failing.statement.operands if ctx.failing else []
    if not live.is_cntk(parameter, "Parameter", "Constant") or len(sides) < 2:
        return None
    target, written = sides[0], sides[-1]
    name = code(target.owner.text) if target.owner else ctx.label(parameter)
    wanted, shape = tuple(live.shape_of(parameter) or ()), live.shape_of(given)
    looped = target.enclosing_loop and target.enclosing_loop.iterable
    likely = None
    if shape and len(shape) == 2 and shape[::-1] == wanted:
        likely = ctx.say("transposed")
    elif looped and looped.is_call_of("builtins.zip"):
        likely = ctx.say("zipped", pairs=looped)
    return ctx.finding(
        at=written,
        fixes=[_converted(ctx, written, given, wanted)],
        comparisons=[live.compare_shapes("Shapes", (name, wanted), (code(written.text), shape))] if shape else [],
        parameter=name,
        wanted=wanted,
        given=written,
        description=live.describe(given),
        likely=likely,
    )


def _converted(ctx: ErrorContext, written: Expr, given: Any, wanted: live.Shape) -> Optional[FixDraft]:
    """Return the fix that fills, converts, reshapes or transposes the value to the parameter's shape."""
    shape, dtype = live.shape_of(given), f"dtype={ref('numpy.float32')}"
    array = written.operand if live.is_array(given) else f"{ref('numpy.array')}({written.text}, {dtype})"
    if shape == ():
        phrase, text = "fill", f"{ref('numpy.full')}({wanted}, {written.text}, {dtype})"
    elif shape == wanted:
        phrase, text = "convert", array
    elif shape and without_ones(shape) == without_ones(wanted):
        phrase, text = "reshape", f"{array}.reshape({wanted})"
    elif shape and len(shape) == 2 and shape[::-1] == wanted:
        phrase, text = "transpose", f"{ref('numpy.ascontiguousarray')}({array}.T)"
    else:
        return None
    return ctx.fix(phrase, edits.replace(written, text), given=written)
