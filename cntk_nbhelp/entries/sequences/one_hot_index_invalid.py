from typing import Any, Optional

from cntk_nbhelp.ruleapi import ErrorContext, Finding, TextEdit, edits, live, ref

from ._batches import flattened, is_integer
from ._one_hot import OneHotCall, failed_one_hot


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an index for `Value.one_hot` that is negative, or is not a Python integer."""
    call = failed_one_hot(ctx)
    if call is None:
        return None
    for sequence, row in enumerate(call.rows):
        ctx.check_deadline()
        for index in row:
            if live.is_number(index) and index < 0:
                return _negative(ctx, call, index, sequence)
    non_ints = [index for index in flattened(call.rows) if type(index) is not int]
    if not non_ints:
        return None
    kind = live.describe(None) if non_ints[0] is None else f"{live.type_name(non_ints[0])} values"
    kind = f"NumPy {kind}" if live.is_numpy_scalar(non_ints[0]) else kind
    are_whole = all(is_integer(index) or (live.is_number(index) and float(index).is_integer()) for index in non_ints)
    fix = ctx.fix("convert", _converted(call)) if are_whole else ctx.fix("look_up")
    return ctx.finding(at=call.batch_code, fixes=[fix], batch=call.batch_code or "The batch", kind=kind)


def _negative(ctx: ErrorContext, call: OneHotCall, index: Any, sequence: int) -> Finding:
    lookups = (get for get in ctx.calls_spelled("get") if get.is_method_call("get") and len(get.positional) == 2)
    source = next(
        (get for get in lookups if live.is_number(get.positional[1].value) and get.positional[1].value == index), None
    )
    return ctx.finding(
        "negative",
        at=call.batch_code,
        fixes=[ctx.fix("unknown"), ctx.fix("padding")],
        evidence=[*call.passed_in(), ctx.say("default", source=source, index=index)],
        excerpts=[source.excerpt(f"gives {index}")] if source else (),
        batch=call.batch_code or "The batch",
        index=index,
        sequence=sequence,
    )


def _converted(call: OneHotCall) -> Optional[TextEdit]:
    batch = call.batch_code
    if batch and any(len(row) > 1 for row in call.rows):
        return edits.replace(batch, f"[[int(index) for index in steps] for steps in {batch.text}]")
    return edits.replace(batch, f"{ref('numpy.asarray')}({batch.text}, int).tolist()") if batch else None
