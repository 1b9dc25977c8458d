"""Find the result of `eval`, `forward` or `train_minibatch` on which plain Python or NumPy code has failed."""

from typing import Any, NamedTuple, Optional

from cntk_nbhelp.ruleapi import ErrorContext, Expr, live


class UsedResult(NamedTuple):
    use: Expr  # This is a part of the failing expression.
    call: Expr
    owner: Any  # This is the Function or Trainer that was called, or UNKNOWN.


def used_result(ctx: ErrorContext, *targets: str) -> Optional[UsedResult]:
    """Return the result of one of these methods that the failing expression works on."""
    failed = ctx.failing
    if failed is None or ctx.cntk_frames or "not callable" in ctx.message:
        return None
    candidates = [failed.owner, failed.iterable, *failed.arguments[:1], *failed.operands]
    if "iterable" in ctx.message:  # It was unpacked.
        candidates += failed.statement.operands[-1:]
    for use in filter(None, candidates):
        call = use.origin
        if call.is_call_of(*targets) and call.receiver:
            owner = call.receiver.value
            is_built_here = call.receiver.is_call and any(map(_is_cntks, call.receiver.names()))
            if live.is_cntk(owner, "Function", "Trainer") or is_built_here:
                return UsedResult(use, call, owner)
    return None


def _is_cntks(name: Expr) -> bool:
    return live.is_cntk(name.value) or name.target.partition(".")[0] == "cntk"
