from typing import List, Optional

from cntk_nbhelp.ruleapi import UNKNOWN, ErrorContext, Expr, Finding, edits, live

from ._classes import function_label, function_source, instance_name, own_method, subclasses_of
from ._hidden import FailedCallback, failed_callback

METHODS = ("forward", "backward", "infer_outputs", "next_minibatch")  # Each has a variant.


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a method whose result CNTK could not read."""
    hidden = failed_callback(ctx)
    if hidden is None or not hidden.is_before_user_code:
        return None
    method, cls, cause = hidden.caller.lstrip("_"), type(hidden.owner), hidden.ctx.exception.__cause__
    if type(cause) is TypeError and "of dictionary to CNTK::" in str(cause):
        # A wrong minibatch surfaces only at the session's next call into Python.
        method, cls = "next_minibatch", next(iter(subclasses_of(ctx, "UserMinibatchSource")), cls)
    function = own_method(cls, method) if method in METHODS else None
    if function is None:
        return None
    source, result = function_source(ctx, function), hidden.variables.get("result", UNKNOWN)
    results = source.results if source else []
    if live.is_array(result) and "are supported, you gave" in hidden.ctx.message:
        return _wrong_type(function_label(function), results, hidden, ctx)
    evidence = [
        ctx.say("result", what=None if result is UNKNOWN else live.describe(result)),
        ctx.say("only_builds") if live.is_cntk(result, "Function") else "",
        ctx.say("no_return") if source and not results else "",
        hidden.sentence,
    ]
    fixes = []
    lacks_state = method == "forward" and result is UNKNOWN and not any(each.is_tuple for each in results)
    if results and lacks_state and not _backward_may_need_state(cls, ctx):
        fixes = [ctx.fix("no_state", [edits.prefix(each, "None, ") for each in results])]
    place = results[-1] if results else source
    return ctx.finding(method, at=place, fixes=fixes, evidence=evidence, function=function_label(function))


def _wrong_type(function: str, results: List[Expr], hidden: FailedCallback, ctx: ErrorContext) -> Finding:
    arrays = [each.items[-1] if each.is_tuple and each.items else each for each in results]
    are_arrays = hidden.caller == "_backward" or all(each.is_tuple for each in results)
    instance = instance_name(arrays[0].enclosing_function if arrays else None)
    changes = [edits.suffix(array, f".astype({instance}.inputs[0].dtype)") for array in arrays if are_arrays]
    return ctx.finding(
        "dtype",
        at=arrays[-1] if arrays else None,
        fixes=[ctx.fix("cast", changes)],
        evidence=[hidden.sentence],
        function=function,
        dtype=hidden.variables["result"].dtype.name,
    )


def _backward_may_need_state(cls: type, ctx: ErrorContext) -> bool:
    """Return whether `backward` reads its state, in which case only the user can say what that is."""
    method = own_method(cls, "backward")
    source = function_source(ctx, method)
    if source is None or len(source.parameters) < 3:
        return method is not None
    return bool(source.names(source.parameters[1].spelling))
