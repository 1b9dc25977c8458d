from typing import Any, Dict, List, Optional

from cntk_nbhelp.facts.feed import feed_argument
from cntk_nbhelp.facts.supply import loops_around, row_count, training_steps
from cntk_nbhelp.ruleapi import Expr, Finding, InspectionContext, edits, roles

FEW_STEPS = 60
MIN_ROUNDS = 3


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report a poor model that has had few steps, if the shape of its loop shows that more were meant."""
    network, steps = ctx.network, training_steps(ctx.trainer, ctx)
    if network.has_learned or network.is_restarted:
        return None
    if not network.steps_trained:
        return _only_tested(ctx)
    if not steps:
        return None
    step, loops = steps[0], _all_loops(steps[0])
    places = filter(None, map(ctx.place, network.weighted))
    rebuilt = [call for place in places for call in place.call_stack if set(loops_around(call)).intersection(loops)]
    count = row_count(ctx.supplies)
    rounds = _rounds(loops[-1]) if loops else 0
    if rebuilt and (network.steps_trained > FEW_STEPS or rounds < MIN_ROUNDS or _compares_models(loops)):
        return None
    restored = _restored_in(loops[-1]) if loops and not _compares_models(loops) else None
    if restored:
        variant, place = "restored", restored
    elif rebuilt:
        variant, place = "rebuilt", rebuilt[0]
    elif network.steps_trained == rounds and _reads_finished_loop(step):
        variant, place = "outside", step
    elif len(loops) > 1 and rounds >= MIN_ROUNDS and count - network.minibatch_size <= network.samples_trained <= count:
        variant, place = "", loops[0].iterable or step
    else:
        return None
    counts: Dict[str, Any] = {"steps": network.steps_trained, "samples": network.samples_trained, "rounds": rounds}
    return ctx.finding(variant, at=place, tables=ctx.picture(), fixes=[ctx.fix(variant or "restart")], **counts)


def _all_loops(step: Expr) -> List[Expr]:
    """Return the loops around a call, and around the latest call of the function that holds it."""
    function = step.enclosing_function
    callers = function.callers[:1] if function else []
    return [loop for call in (step, *callers) for loop in loops_around(call)]


def _compares_models(loops: List[Expr]) -> bool:
    """Return whether each round trains with settings or data of its own, as a search or cross-validation does."""
    outer = loops[-1]
    reads = [name for name in outer.names() if name.binding and name.binding.iterable == outer.iterable]
    reads = [name for name in reads if outer.iterable and outer.iterable.precedes(name)]
    prints = outer.calls("builtins.print")
    return len(loops) > 1 and any(not any(each.contains(name) for each in [*prints, *name.tests]) for name in reads)


def _restored_in(loop: Expr) -> Optional[Expr]:
    """Return a call that loads weights in every round, if nothing in the loop saves any."""
    loads = loop.calls("cntk.Function.restore", "cntk.Trainer.restore_from_checkpoint")
    is_saved = loop.calls("cntk.Function.save", "cntk.Trainer.save_checkpoint")
    if is_saved or _rounds(loop) < MIN_ROUNDS:
        return None
    return next((each for each in loads if not each.is_in_branch), None)


def _rounds(loop: Expr) -> int:
    """Return how often a loop over a `range` runs, or 0 if that is not known."""
    counter = loop.iterable
    bounds = [each.value for each in counter.positional] if counter and counter.is_call_of("builtins.range") else []
    return len(range(*bounds)) if bounds and all(type(each) is int for each in bounds) and 0 not in bounds[2:] else 0


def _reads_finished_loop(step: Expr) -> bool:
    """Return whether the feed is what an inner loop, which has ended by then, left behind."""
    feed, outer = feed_argument(step), step.enclosing_loop
    bindings = filter(None, (name.binding for name in (feed.names() if feed else ())))
    inner = filter(None, (each.target.enclosing_loop for each in bindings))
    return any(outer and outer.contains(loop) and loop.body and not loop.contains(step) for loop in inner)


def _only_tested(ctx: InspectionContext) -> Optional[Finding]:
    """Report a loop that calls `test_minibatch`, when no call that trains is ever reached."""
    tests = ctx.calls("cntk.Trainer.test_minibatch")
    call = next((each for each in tests if each.enclosing_loop), None)
    callers = (each.enclosing_function for each in ctx.calls(*roles.TRAINING))
    if call is None or any(function is None or function.callers for function in callers) or ctx.network.has_skill(0.3):
        return None
    fix = ctx.fix("train", None if call.assigned_to else edits.rename(call, "train_minibatch"))
    return ctx.finding("tested", at=call, tables=ctx.picture(), fixes=[fix])
