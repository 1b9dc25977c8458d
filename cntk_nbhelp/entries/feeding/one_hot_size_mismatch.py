from typing import Optional

from cntk_nbhelp.facts.fed_data import leading_values
from cntk_nbhelp.facts.feed import feed_of
from cntk_nbhelp.facts.inputs import declaration, declared_shape
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, edits, handovers, live

from .data_shape_mismatch import resizings_for

MAX_TOKENS = 10_000


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a `Value.one_hot` whose number of classes is not the size of the input that it is fed to."""
    feed = feed_of(ctx)
    if feed is None:
        return None
    for item in feed.used:
        made, variable = item.data_code and handovers.route(item.data_code)[-1], item.variable
        size = made["num_classes"] if made and made.is_call_of("cntk.Value.one_hot") else None
        if not (made and size and live.is_cntk(item.data, "Value")) or len(variable.shape) != 1:
            continue
        given, wanted, name = item.data.shape[-1], variable.shape[0], ctx.label(variable)
        if given == wanted:
            continue
        fits = given < wanted or max(leading_values(ctx.value(made["batch"])), default=wanted) < wanted
        if _counts_repeats(size) != _counts_repeats(declared_shape(ctx, variable)):
            fits = _counts_repeats(size)
        encode = ctx.fix("encode", edits.set_value(size, str(wanted)), size=wanted) if fits else None
        fixes = resizings_for(ctx, feed, item, (given,), encode)
        return ctx.finding(
            at=size,
            fixes=fixes or [ctx.fix("declare", input=name, given=given)],
            comparisons=[live.compare_shapes("One step", (name.strip("`"), (wanted,)), ("one_hot", (given,)))],
            input=name,
            given=given,
            wanted=wanted,
            declaration=declaration(ctx, variable),
        )
    return None


def _counts_repeats(size: Optional[Expr]) -> bool:
    """Return whether a size is the length of a text or token list with repeats, and so not that of a vocabulary."""
    counted = size.origin.argument(0) if size and size.origin.is_call_of("builtins.len") else None
    tokens = counted.value[:MAX_TOKENS] if counted and type(counted.value) in (str, list) else []
    return all(type(each) in (str, int) for each in tokens) and len(set(tokens)) < len(tokens)
