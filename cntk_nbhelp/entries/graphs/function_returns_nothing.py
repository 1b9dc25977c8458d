from typing import List, Optional

from cntk_nbhelp.ruleapi import UNKNOWN, ErrorContext, Expr, Finding, FixDraft, bindings_in, code, edits, roles

from ._operands import inputs_of_failure, uses_cntk


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a None that comes from a function of the user's which builds something and has no `return`."""
    for written, value in inputs_of_failure(ctx):
        is_none = value is None or (value is UNKNOWN and "NoneType" in ctx.message)
        call = written.origin
        function = call.definition if is_none and call.is_call else None
        if function and not _gives_a_value(function) and (uses_cntk(function) or call.uses_cntk):
            fix = _add_return(function, call, ctx)
            return ctx.finding(
                "at_end" if function.results else "",
                at=function,
                fixes=[fix],
                given=written,
                name=function.spelling,
                function=function,
                call=call,
            )
    return None


def _gives_a_value(function: Expr) -> bool:
    """Return whether a function returns or yields a value, and does not fall off its end after a call."""
    if function.results and not function.is_lambda:
        return not (function.can_reach_end and function.body[-1].is_call)
    own_parts = (part for part in function.parts if part.enclosing_function == function)
    return bool(function.results) or any(part.is_returned for part in own_parts)


def _add_return(function: Expr, call: Expr, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix that hands back the names that the caller assigns to, or else what the function makes last."""
    if not function.body or function.body[-1].line == function.line:
        return None
    assigned = [each.key for each in bindings_in(function) if each.value and each.target.is_name]
    results = [name.spelling for name in call.assigned_to.names()] if call.assigned_to else []
    if not results or not set(results) <= set(assigned):
        if len(results) > 1:
            return None
        final = function.names()[-1].statement
        trained = _what_was_trained(function, ctx)
        if final.is_call and uses_cntk(final) and not trained:
            return ctx.fix("return_it", edits.prefix(final, "return "), made=final)
        # What nothing in the function reads was made for the caller, such as a loss and a metric.
        results = trained or [name for name in assigned if len(function.names(name)) == 1] or assigned[-1:]
    if not results:
        return None
    line = f"return {', '.join(results)}"
    return ctx.fix("end", edits.append_to_body(function, line), name=function.spelling, line=code(line))


def _what_was_trained(function: Expr, ctx: ErrorContext) -> List[str]:
    """Return the name of the Trainer or of its model, whichever the failing code asks for, if the function trains."""
    made = next(iter(function.calls(roles.TRAINER)), None) if function.calls(*roles.TRAINING) else None
    if made is None or ctx.failing is None:
        return []
    member = ctx.failing.spelling
    name = made.assigned_to if "minibatch" in member or "checkpoint" in member else made["model"]
    return [name.text] if name and name.is_reference else []
