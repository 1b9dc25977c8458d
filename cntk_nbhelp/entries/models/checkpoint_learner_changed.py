from typing import Any, List, Optional, Sequence

from cntk_nbhelp.facts.trainer import learner_calls, trainer_call
from cntk_nbhelp.facts.wrong_path import path_span
from cntk_nbhelp.files.saved_graph import LearnerState, read_learners
from cntk_nbhelp.ruleapi import (
    UNKNOWN,
    ErrorContext,
    Expr,
    Finding,
    FixDraft,
    Table,
    TextEdit,
    code,
    edits,
    listed,
    live,
    ref,
)

from ._access import RESUMES, SAVE_CHECKPOINT, Access, access_of, restored_trainer, save_of
from ._restoring import fresh_session, overwritten_note, session_note, weights_only

MAX_ROWS = 12

# The file does not name its learner, but shows how many values it keeps for each weight.
KEPT_PER_WEIGHT = {
    "cntk.sgd": 0,
    **dict.fromkeys(("cntk.momentum_sgd", "cntk.nesterov", "cntk.adagrad"), 1),
    **dict.fromkeys(("cntk.adam", "cntk.fsadagrad", "cntk.adadelta"), 2),
    "cntk.rmsprop": 3,
}


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a checkpoint that was saved with more or fewer learners, over other parameters, or with another kind."""
    access = access_of(ctx, *RESUMES)
    states = read_learners(access.state_path) if access and live.is_cntk(access.owner, "Trainer") else []
    if access is None or not states:
        return None
    learners = access.owner.parameter_learners
    if len(states) != len(learners):
        return _finding("count", access, ctx, saved=len(states), built=len(learners))
    trainer = ctx.failing_call("cntk.Function.train") or restored_trainer(access, ctx)
    for index, (state, learner) in enumerate(zip(states, learners)):
        kinds, tables = _kinds_keeping(state, learner.parameters), [_table(state, learner.parameters)]
        if not kinds:
            saved, built = len(state.shapes), len(learner.parameters)
            return _finding("parameters", access, ctx, tables=tables, saved=saved, built=built)
        now = _learner_call(trainer, index) or _if_learner(ctx.origin_of(learner))
        if len(learners) == 1 and (now is None or now.target in kinds):  # A branch may have chosen another.
            others = [call for call in ctx.calls(*KEPT_PER_WEIGHT) if call.target not in kinds]
            now = others[0] if len({call.target for call in others}) == 1 else None
        if now is None or now.target not in kinds:
            then = next((call for call in _earlier_learners(access, index, ctx) if call.target in kinds), None)
            saved_targets = [then.target] if then else kinds
            saved_kind = listed((code(target.rpartition(".")[2]) for target in saved_targets), "or")
            built_kind = code(now.name) if now else ctx.say("unknown_learner")
            changes = _same_learner(now, then) if now and then and not now.is_in_branch else None
            resume = ctx.fix("resume", changes, saved=saved_kind)
            return _finding(
                "kind", access, ctx, resume, at=now, tables=tables, saved=saved_kind, built=built_kind, then=then
            )
    return None


def _finding(
    variant: str, access: Access, ctx: ErrorContext, resume: Optional[FixDraft] = None, **rest: Any
) -> Finding:
    restarts = fresh_session(access, ctx)
    fixes = [resume, *restarts] if resume else [*restarts, ctx.fix("same_learners")]
    return ctx.finding(
        variant,
        fixes=[*fixes, weights_only(access)],
        evidence=[overwritten_note(access), session_note(access)],
        file=access.span,
        state=path_span(access.state_path),
        owner=access.owner_label,
        **rest,
    )


def _kinds_keeping(state: LearnerState, parameters: Sequence[Any]) -> List[str]:
    """Return the learners that would keep such a state for these parameters."""
    kept = [live.element_count(shape) if shape else 0 for shape in state.shapes]
    weights = [live.element_count(parameter.shape) for parameter in parameters]
    kinds = [kind for kind, count in KEPT_PER_WEIGHT.items() if kept == [count * size for size in weights]]
    # Of those that keep two values, only `adadelta` does not count its updates.
    return [kind for kind in kinds if KEPT_PER_WEIGHT[kind] != 2 or state.counts_updates != (kind == "cntk.adadelta")]


def _learner_call(trainer: Optional[Expr], index: int) -> Optional[Expr]:
    calls = learner_calls(trainer) if trainer else []
    return _if_learner(calls[index]) if index < len(calls) else None


def _if_learner(call: Optional[Expr]) -> Optional[Expr]:
    return call if call and call.is_call_of(*KEPT_PER_WEIGHT) else None


def _earlier_learners(access: Access, index: int, ctx: ErrorContext) -> List[Expr]:
    """Return the learner of the trainer that saved this file, if the notebook shows it, and else all that it makes."""
    save = save_of(access.path, ctx, SAVE_CHECKPOINT) or next(ctx.calls(SAVE_CHECKPOINT), None)
    saver = _learner_call(trainer_call(save and save.receiver), index)
    return [saver] if saver and not saver.is_in_branch else list(ctx.calls(*KEPT_PER_WEIGHT))


def _same_learner(now: Expr, then: Expr) -> Optional[TextEdit]:
    """Return the edit that makes the old learner on the new parameters, if its other arguments can be written there."""
    if now == then:  # One helper makes both, from the function that it is passed.
        passed = now.function.origin
        return edits.replace(passed, ref(then.target)) if passed != now.function else None
    parameters, old = now["parameters"], then["parameters"]
    if parameters is None or old is None:
        return None
    texts = {argument: _with_locals_inlined(argument) for argument in then.arguments if argument != old}
    if not all(texts.values()):
        return None
    return edits.replace(now, then.text_with({**texts, then.function: ref(then.target), old: parameters.text}))


def _with_locals_inlined(argument: Expr) -> str:
    """Return the argument with its function's locals written out, or nothing if one of its names is not known."""
    written = {}
    for name in argument.names():
        source = name.binding.source if name.binding and name.is_local else None
        text = _with_locals_inlined(source) if source else ""
        if source and text:
            written[name] = text if source.operand == source.text else f"({text})"
        elif name.is_local or name.value is UNKNOWN:
            return ""
    return argument.text_with(written)


def _table(state: LearnerState, parameters: Sequence[Any]) -> Table:
    rows = [
        [parameter.name or parameter.uid, live.shape_text(parameter.shape), live.shape_text(kept) if kept else "none"]
        for parameter, kept in zip(parameters[:MAX_ROWS], state.shapes)
    ]
    return Table("The learner's parameters beside the saved state", ["Parameter", "Shape", "Saved state"], rows)
