from typing import Any, Iterator, List, Optional

from cntk_nbhelp.ruleapi import CellContext, Expr, Finding, TextEdit, code, edits, live, loops, ref, roles, uses

from ._limits import LIMITS, Limit, limit_of, samples_asked, samples_held

TRIGGER_NAMES = (*roles.FETCHING, *roles.TRAINING_SESSIONS)

NEARLY_ALL = 0.8  # A loop whose length was rounded up loses nothing.
_STEP = "cntk.Trainer.train_minibatch"


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report training that went on after its reader had reached `max_samples` or `max_sweeps`."""
    if any(map(ctx.mentions, LIMITS)) and not any(ctx.calls_spelled("restore_from_checkpoint")):
        yield from _in_loops(ctx) if ctx.run_mentions(_STEP) else _in_sessions(ctx)


def _in_sessions(ctx: CellContext) -> Iterator[Finding]:
    if all(trainer.total_number_of_samples_seen for trainer in ctx.trainers):
        return
    for training in ctx.calls_run(*roles.TRAINING):
        session = (training.receiver or training).origin
        trainer, source = ctx.value(session["trainer"]), session["mb_source"]
        limit = limit_of(source, ctx) if session.is_call_of(*roles.TRAINING_SESSIONS) and training.was_reached else None
        if limit and live.is_cntk(trainer, "Trainer") and not trainer.total_number_of_samples_seen:
            excerpts = [limit.written.excerpt(ctx.say("limit"))]
            yield ctx.finding(
                "session",
                at=source,
                fixes=[ctx.fix("new_reader")],
                excerpts=excerpts,
                reader=source,
                limit=limit.setting,
            )


def _in_loops(ctx: CellContext) -> Iterator[Finding]:
    if ctx.trainers and not _ended_empty(ctx.trainers) and not ctx.run_mentions("while", "break", "continue"):
        return
    for fetch in ctx.calls_run(*roles.FETCHING):
        limit = limit_of(fetch.receiver, ctx)
        finding = _in_loop(fetch, limit, ctx) if limit and not uses.repeats(limit.source) else None
        if finding:
            yield finding


def _in_loop(fetch: Expr, limit: Limit, ctx: CellContext) -> Optional[Finding]:
    use = next((each for each in fetch.call_stack if _surroundings(each).calls(_STEP)), fetch)
    loop, scope = use.enclosing_loop, _surroundings(use)
    asked, held = samples_asked(fetch, ctx), samples_held(limit, ctx)
    if loop and use == fetch and limit.parameter == "max_sweeps" and limit.written.value == 1:
        epochs = _epochs_around(loop, asked / held if asked and held else 0, ctx)
        if epochs > 1:
            return _only_first_epoch(fetch, loop, epochs, ctx)
    is_counted = asked is not None and held is not None
    has_run_out = _ended_empty(ctx.trainers) if ctx.trainers else is_counted
    if asked and held and asked <= held:  # An earlier reading may have used the data up.
        trainers = [ctx.value(step.receiver) for step in scope.calls(_STEP)]
        has_run_out = all(live.is_cntk(each, "Trainer") and _ended_empty([each]) for each in trainers)
        is_counted = False
    elif asked and held and held >= NEARLY_ALL * asked:
        return None
    if not has_run_out or not _trains_unchecked(scope):
        return None
    return ctx.finding(
        at=fetch,
        evidence=[ctx.say("counts", asked=asked, held=f"{held:,}")] if is_counted else [],
        fixes=[ctx.fix("repeat", _repeating(limit.written)), ctx.fix("stop")],
        excerpts=[limit.written.excerpt(ctx.say("limit"))],
        reader=fetch.receiver,
        limit=limit.setting,
    )


def _ended_empty(trainers: List[Any]) -> bool:
    return any(not trainer.previous_minibatch_sample_count for trainer in trainers)


def _surroundings(call: Expr) -> Expr:
    return call.enclosing_loop or call.enclosing_function or call.statement


def _repeating(limit: Expr) -> Optional[TextEdit]:
    """Return the edit that lifts the limit, unless it also serves other readers: one for testing must still end."""
    if limit.test:  # This is `INFINITELY_REPEAT if is_training else 1`.
        flag = limit.test.origin
        is_passed = flag.is_literal and type(flag.value) is bool and not flag.statement.is_function
        can_repeat = any(part.spelling == "INFINITELY_REPEAT" for part in limit.parts)
        return edits.replace(flag, str(not flag.value)) if is_passed and can_repeat else None
    place = uses.unshared_definition(limit)
    return edits.replace(place, ref("cntk.io.INFINITELY_REPEAT")) if uses.runs_once(place) else None


def _epochs_around(loop: Expr, sweeps_asked: float, ctx: CellContext) -> int:
    """Return how often a loop that trains until the data runs out is started; 0 if it is no such loop."""
    outer = loop.enclosing_loop and loop.enclosing_loop.iterable
    if outer is None or loops.can_end_early(outer) or not loop.calls(_STEP):
        return 0
    epochs = len(ctx.items_of(outer) or ())
    if loop.test:
        watches_sweeps = any(part.spelling in ("end_of_sweep", "sweep_end") for part in loop.parts)
        return epochs if _asks_if_empty(loop.test) and not watches_sweeps else 0
    stops = any(part.is_jump and part.tests and _asks_if_empty(part.tests[0]) for part in loop.parts)
    return epochs if stops and sweeps_asked >= epochs else 0


def _asks_if_empty(test: Expr) -> bool:
    """Return whether a test is `True`, or asks no more than whether a name holds anything."""
    if test.operator == "not" or (test.operator in ("==", ">") and test.operands[1].text == "0"):
        return _asks_if_empty(test.operands[0])
    return test.is_name or test.is_literal or test.is_call_of("builtins.len")


def _only_first_epoch(fetch: Expr, loop: Expr, epochs: int, ctx: CellContext) -> Finding:
    reader, outer = (fetch.receiver or fetch).operand, loop.enclosing_loop or loop
    first_fetch = next((call for call in outer.calls(*roles.FETCHING) if call.precedes(loop)), loop)
    mark = edits.insert_before(outer, f"start_of_data = {reader}.get_checkpoint_state()")
    rewind = edits.insert_before(first_fetch, f"{reader}.restore_from_checkpoint(start_of_data)")
    return ctx.finding(
        "first_epoch", at=fetch, fixes=[ctx.fix("rewind", mark, rewind)], reader=code(reader), epochs=epochs
    )


def _trains_unchecked(scope: Expr) -> bool:
    """Return whether code trains with no early end and no look at the result, so it expects the data to last."""
    steps = scope.calls(_STEP)
    is_open = scope.is_loop and scope.test is not None and scope.test.operator not in ("<", "<=")
    can_end = is_open or any(part.is_jump for part in scope.parts)
    return bool(steps) and not can_end and not any(_is_checked(step, scope) for step in steps)


def _is_checked(step: Expr, scope: Expr) -> bool:
    results = [step, *scope.names(step.assigned_to.text)] if step.assigned_to else [step]
    return any(each.statement.test for each in results) or any(map(scope.contains, step.tests))
