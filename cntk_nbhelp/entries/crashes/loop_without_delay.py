from typing import Iterator, Optional, Tuple

from cntk_nbhelp.ruleapi import CrashContext, Expr, Finding, containers, edits, ref

_DELAYS = ("cntk.sequence.past_value", "cntk.sequence.future_value", "cntk.sequence.delay", "cntk.layers.Delay")


def on_crash(ctx: CrashContext) -> Optional[Finding]:
    """Report a placeholder that is replaced by something computed from it in the same step."""
    replaced = _replaced_placeholders(ctx) if ctx.read_wrong_memory and ctx.cntk_functions else ()
    cycles = [
        (start, end) for start, end in replaced if start.origin in end.upstream and not end.calls_behind(*_DELAYS)
    ]
    if not cycles:
        return None
    start, end = cycles[0]
    delays = [edits.wrap(_without_output(each), ref("cntk.sequence.past_value")) for _, each in cycles]
    return ctx.finding(at=end, fixes=[ctx.fix("delay", delays)], start=start, end=end, closing=_without_output(end))


def _replaced_placeholders(ctx: CrashContext) -> Iterator[Tuple[Expr, Expr]]:
    """Yield each placeholder, with what was put in its place."""
    for call in ctx.calls("cntk.Function.replace_placeholders"):
        substitutions = call["substitutions"]
        yield from containers.written_pairs(substitutions) if substitutions else ()
    for call in ctx.calls("cntk.Function.replace_placeholder"):
        end = call["substitution"]
        if end:
            yield from (
                (step, end) for step in end.upstream if step.is_name and step.origin.is_call_of("cntk.placeholder")
            )
    for call in ctx.calls_spelled("resolve_to"):  # `ForwardDeclaration` sets this on its result, so it has no target.
        if call.receiver and call.arguments:
            yield call.receiver, call.arguments[0]


def _without_output(end: Expr) -> Expr:
    """Return `node` for `node.output`, and any other expression as it is."""
    return end.owner if end.owner and end.spelling == "output" else end
