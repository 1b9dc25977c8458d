from typing import Any, Optional

from cntk_nbhelp.facts.feed import feed_argument
from cntk_nbhelp.facts.readers import source_call
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, code, edits, ref, roles, uses

from ._minibatches import Fetch, fetch_behind, fetch_of

_LIMITS = ("max_samples", "max_sweeps")
_NO_LIMIT = ref("cntk.io.INFINITELY_REPEAT")
_TRAINING_STEP = "cntk.Trainer.train_minibatch"


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the use of the empty minibatch that a source gives once it has reached its limit."""
    fetch = fetch_of(ctx) or _earlier_fetch(ctx)
    if fetch is None or fetch.minibatch:
        return None
    made = source_call(fetch.source, ctx)
    option = next((name for name in _LIMITS if made and made[name]), "")
    limit = made and made[option]
    if made and not limit and not made.starred():
        return None
    return ctx.finding(
        at=fetch.call,
        fixes=[_lift_limit(fetch, option, limit, ctx) if limit else None, _stop_or_rewind(fetch, ctx)],
        excerpts=[limit.excerpt("the limit")] if limit else [],
        source=ctx.label(fetch.source.value, code(fetch.source.text)),
        setting=ctx.say("made_with", option=option, limit=limit) if limit else ctx.say("has_limit"),
        result=ctx.say("empty" if _trainer(ctx) is None else "untrained", minibatch=fetch.label),
    )


def _trainer(ctx: ErrorContext) -> Optional[Any]:
    """Return the Trainer that was asked for its last loss or metric, if that is what failed."""
    owner = ctx.failing and ctx.failing.owner
    return owner.value if owner and owner.is_cntk("Trainer") else None


def _earlier_fetch(ctx: ErrorContext) -> Optional[Fetch]:
    """Return an empty minibatch that made something else fail: an index into its values, or the loss after it."""
    trainer = _trainer(ctx)
    candidates = ctx.failing.names() if ctx.failing and trainer is None else []
    if trainer is not None and trainer.total_number_of_samples_seen:
        running = filter(None, (each.enclosing_loop for each in ctx.running))
        steps = (step for loop in running for step in loop.calls(_TRAINING_STEP))
        candidates = list(filter(None, map(feed_argument, steps)))
    # A minibatch that was fetched inside the call is gone, and the Trainer's error says that it was empty.
    fetches = (fetch_behind(use, {} if use.is_call else use.value) for use in candidates)
    return next((fetch for fetch in fetches if fetch and not fetch.minibatch), None)


def _lift_limit(fetch: Fetch, option: str, limit: Expr, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix that lifts the limit, for a training loop that has an end of its own."""
    loop = fetch.call.enclosing_loop
    if loop is None or not loop.calls(_TRAINING_STEP) or _is_endless(loop):
        return None
    # A helper may also make a test reader, which must keep its limit.
    place = uses.unshared_definition(limit)
    serves_others = place == limit and (not uses.runs_once(limit) or limit.test is not None)
    return ctx.fix("repeat", None if serves_others else edits.replace(place, _NO_LIMIT), option=option)


def _stop_or_rewind(fetch: Fetch, ctx: ErrorContext) -> FixDraft:
    """Return the fix that stops at the empty minibatch, or rewinds a reader that an earlier pass has used up."""
    loop, target = fetch.call.enclosing_loop, fetch.call.assigned_to
    can_break = loop and loop.body and target and target.text == fetch.use.text
    stop = edits.insert_after(fetch.call, f"if not {fetch.use.text}:\n    break") if can_break else None
    reader = _global_name(fetch, ctx)
    if loop is None or _is_read_again(fetch, loop, reader, ctx):
        if reader is None:
            return ctx.fix("rewind")
        # A function may be given other readers too, so the rewinding then goes before its call.
        place = (loop or fetch.call) if fetch.source.text == reader.text else ctx.running[0]
        return ctx.fix(
            "rewind",
            edits.insert_after(reader, f"{reader.text}_start = {reader.text}.get_checkpoint_state()"),
            edits.insert_before(place, f"{reader.text}.restore_from_checkpoint({reader.text}_start)"),
            stop if loop and _is_endless(loop) else None,
        )
    return ctx.fix("average", use=fetch.use) if _divides_by_planned_count(loop) else ctx.fix("stop", stop)


def _is_endless(loop: Expr) -> bool:
    return loop.test is not None and loop.test.is_literal


def _is_read_again(fetch: Fetch, loop: Expr, reader: Optional[Expr], ctx: ErrorContext) -> bool:
    """Return whether an earlier pass used the data up. Stopping at once would then read nothing at all."""
    is_first_round = loop.iterable and loop.iterable.is_call_of("builtins.range") and ctx.value(loop.loop_variable) == 0
    if is_first_round or (loop.body and loop.enclosing_loop):
        return True
    if reader is None:
        return False
    callers = ctx.running[:-1] if fetch.call.enclosing_function else []
    fetches = (call for call in ctx.calls(*roles.FETCHING) if call.function.text == fetch.call.function.text)
    has_earlier_pass = any(reader.precedes(call) and call.precedes(fetch.call) for call in fetches)
    return has_earlier_pass or any(caller.enclosing_loop for caller in callers)


def _global_name(fetch: Fetch, ctx: ErrorContext) -> Optional[Expr]:
    """Return the `reader` of the top-level `reader = ...`."""
    name = ctx.name_of(fetch.source.value)
    binding = next(ctx.bindings(name), None) if name else None
    return binding.target if binding and binding.target.is_name else None


def _divides_by_planned_count(loop: Expr) -> bool:
    """Return whether a later division is by a number that the loop does not count, and so is wrong after a break."""
    counters = {part.operands[0].text for part in loop.parts if part.operator in ("=", "+=")}
    divisors = (part.operands[1] for part in loop.scope.parts if part.operator in ("/", "//") and loop.precedes(part))
    return any(counters.isdisjoint(name.text for name in divisor.names()) for divisor in divisors)
