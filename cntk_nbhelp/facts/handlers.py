"""Find the `try` that caught an error of CNTK's, from the name that it left unset."""

from typing import NamedTuple, Optional

from cntk_nbhelp.context.error import ErrorContext
from cntk_nbhelp.semantic.expr import Expr


class Caught(NamedTuple):
    """A `try` whose handler ran before its body could set a name."""

    assignment: Expr  # This should have set the name.
    body: Expr
    handler: Expr  # This is the block that ran in its place.


def caught_before(name: Expr, ctx: ErrorContext) -> Optional[Caught]:
    """Return the `try` in which CNTK is called and this global is set, if it has run."""
    for binding in ctx.bindings(name.spelling):
        block = binding.target.enclosing("try_stmt")
        if block is None:  # This came later than any `try`, so it is what the name holds.
            return None
        if not block.precedes(name.top_statement):
            continue
        body, *handlers = [part for part in block.children if part.kind in ("suite", "simple_stmt")]
        earlier_calls = [
            call
            for call in body.calls()
            if call.position < binding.target.position or call.statement == binding.target.statement
        ]
        reached = (inner for call in earlier_calls for inner in (call.definition or call).calls())
        calls_cntk = any(call.target.startswith("cntk.") and call.is_resolved for call in reached)
        if handlers and calls_cntk and body.contains(binding.target) and handlers[0].can_reach_end:
            return Caught(binding.target, body, handlers[0])
    return None
