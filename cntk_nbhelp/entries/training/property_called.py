from typing import Optional

from cntk_nbhelp.ruleapi import UNKNOWN, ErrorContext, Expr, Finding, edits, live, loops, safe_if, uses

_OFTEN_CALLED = ("parameters", "previous_minibatch_loss_average", "previous_minibatch_evaluation_average")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report `model.parameters()` and the like, and mend the other such calls too."""
    call = ctx.failing_call()
    if call is None or ctx.cntk_frames:
        return None
    if not _is_property(call):
        return None
    if call.arguments:
        return _given_an_argument(call, ctx)
    if _also_serves_others(call):
        return ctx.finding(
            "shared", fixes=[ctx.fix("tell_apart")], name=call.spelling, read=call.function, owner=call.receiver
        )
    others = (each for each in ctx.calls_spelled(call.spelling, *_OFTEN_CALLED) if _calls_a_property(each))
    calls = dict.fromkeys([call, *(each for each in others if uses.is_current(each) and not _also_serves_others(each))])
    safety = safe_if(all(uses.is_steady(each.function) for each in calls))
    fix = ctx.fix("remove", [edits.replace(each, each.function.text) for each in calls], safety=safety)
    return ctx.finding(fixes=[fix], name=call.spelling, read=call.function)


def _given_an_argument(call: Expr, ctx: ErrorContext) -> Finding:
    """Report `x.shape(1)`, which is meant as an index, and `w.value(array)`, which is meant as an assignment."""
    read, fixes = call.function, []
    given = call.positional[0] if len(call.positional) == len(call.arguments) == 1 else None
    if given and not _also_serves_others(call):
        if "'tuple'" in ctx.message and type(given.value) is int:
            fixes = [ctx.fix("index", edits.rewrite_around(call, [f"{read.text}[", "]"]))]
        elif call.spelling == "value" and call.statement and call.statement.text.strip() == call.text:
            fixes = [ctx.fix("assign", edits.replace(call, f"{read.text} = {given.text}"))]
    return ctx.finding(fixes=fixes or [ctx.fix("index_or_assign")], name=call.spelling, read=read)


def _calls_a_property(call: Expr) -> bool:
    return not call.arguments and _is_property(call)


def _is_property(call: Expr) -> bool:
    if not (call.receiver and call.receiver.is_cntk()):
        return False
    if call.spelling == "shape":  # A function passes it on to its output.
        return True
    members = (live.class_attributes(base).get(call.spelling) for base in type(call.receiver.value).__mro__)
    return type(next(filter(None, members), None)) is property


def _also_serves_others(call: Expr) -> bool:
    """Return whether the owner is not CNTK's in another call of its function, or another round of its loop."""
    owners = [run.origin for run in uses.runs_of(call.receiver)] if call.receiver else []
    return any(map(_is_foreign, [*owners, *(item for owner in owners for item in loops.items_taken_by(owner))]))


def _is_foreign(owner: Expr) -> bool:
    if owner.value is not UNKNOWN:
        return not owner.is_cntk()
    # What is left of an object that has no name is the call that made it, such as `Net()`.
    return (
        owner.is_call
        and owner.is_resolved
        and not any(step.target.startswith("cntk.") or step.is_cntk() for step in owner.upstream)
    )
