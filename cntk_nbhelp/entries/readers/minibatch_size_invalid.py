from typing import Optional

from cntk_nbhelp.ruleapi import ErrorContext, Finding, live

from ._numbers import as_plain_int

MAX_SIZE = 2**31 - 1


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a minibatch size that is out of range, or is no `int`."""
    size = ctx.argument("minibatch_size_in_samples")
    if size is None or size.code is None:
        return None
    if type(size.value) is int:
        if 0 < size.value <= MAX_SIZE:
            return None
        return ctx.finding(at=size.code, given=size.code, size=f"{size.value:,}")
    fix = None if type(size.value) in (tuple, list) else as_plain_int(size.value, size.code)
    return ctx.finding(
        "type", at=size.code, fixes=[fix], given=size.code, description=live.describe_setting(size.value)
    )
