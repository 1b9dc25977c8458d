from typing import Any, List, NamedTuple, Optional

from cntk_nbhelp.facts.feed import feed_of
from cntk_nbhelp.facts.trainer import used_trainers
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, code, edits, roles, uses

from ._stray_keys import StrayKey, as_argument, is_in_a_graph, narrowed, rekeyed, stray_keys

_DEBUG_MODEL = "cntk.debugging.debug_model"
_COPIERS = {**dict.fromkeys(roles.MODEL_LOADS, "loaded"), "cntk.Function.clone": "cloned", _DEBUG_MODEL: "debugged"}


class CopiedModel(NamedTuple):
    """A model with inputs of its own, and the call that loaded, cloned or wrapped it."""

    name: str
    model: Any
    call: Expr

    def argument(self, variable: Any) -> str:
        return as_argument(variable, self.model, self.name)


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the user's own input variable that is fed to a loaded or cloned model."""
    feed = feed_of(ctx)
    strays = stray_keys(ctx, feed) if feed else []
    copy = next(filter(None, (_copy_with(ctx, stray.needed) for stray in strays)), None)
    if feed is None or copy is None:
        return None
    own = [stray for stray in strays if stray.needed in copy.model.arguments]
    keys, inputs = [stray.fed for stray in own], code(f"{copy.name}.arguments")
    fixes = [_taken_over(ctx, own, copy), _applied(ctx, own[0], copy)] if len(own) == len(feed.missing) else []
    lacking = [variable for variable in feed.missing if variable not in [stray.needed for stray in strays]]
    changes = rekeyed(ctx, strays)
    narrowing = narrowed(ctx, feed, lacking) if lacking and changes else None
    written = [code(change.text) for change in changes[: len(own)]] or inputs
    fixes.append(ctx.fix("narrow" if narrowing else "rekey", changes, narrowing, inputs=written, keys=keys))
    return ctx.finding(
        "several" if len(own) > 1 else "",
        at=own[0].code,
        fixes=fixes,
        evidence=[_compared(ctx, stray, copy) for stray in own],
        excerpts=[copy.call.excerpt(ctx.say("new_inputs"))],
        keys=keys,
        model=code(copy.name),
        copied=ctx.say(_COPIERS[copy.call.target]),
        call=copy.call,
        inputs=inputs,
    )


def _copy_with(ctx: ErrorContext, variable: Any) -> Optional[CopiedModel]:
    """Return the copy that has this input, or else a model that is built on a copy with no name of its own."""
    made = ctx.origin_of(variable)
    if made and made.is_call_of(*roles.INPUTS):
        return None
    built_on = []
    for name, model in ctx.instances("Function"):
        ctx.check_deadline()
        if variable in model.arguments:
            origin = ctx.origin_of(model) or ctx.expression(name)
            if origin.is_call_of(*_COPIERS):
                return CopiedModel(name, model, origin)
            sources = [origin, *(each.origin for each in origin.names())]
            built_on += [CopiedModel(name, model, call) for source in sources for call in source.calls(*_COPIERS)]
    return next(iter(built_on), None)


def _compared(ctx: ErrorContext, stray: StrayKey, copy: CopiedModel) -> str:
    """Return a sentence that sets the copy's own input beside the variable that was fed."""
    needed, made = stray.needed, ctx.origin_of(stray.fed)
    own = code(copy.argument(needed))
    subject = ctx.say("named", own=own, name=code(needed.name)) if needed.name else own
    return ctx.say("declared" if made else "different", own=subject, shape=needed.shape, fed=stray.fed, made=made)


def _applied(ctx: ErrorContext, stray: StrayKey, copy: CopiedModel) -> Optional[FixDraft]:
    """Return the fix that connects the model to a variable that was there before it, and so mends every feed."""
    name, made, call = ctx.name_at(copy.call, stray.fed), ctx.assignment_of(stray.fed), copy.call
    if len(copy.model.arguments) != 1 or not stray.is_alike or ctx.assignment_of(copy.model) != call:
        return None
    if not (name and made and made.precedes(call) and uses.runs_once(call)):
        return None
    # Running the cell of a trained model again would lose the training.
    was_trained = any(stray.needed in trainer.loss_function.arguments for trainer in used_trainers(ctx))
    if was_trained or ctx.name_of(stray.needed) or call.is_call_of(_DEBUG_MODEL):
        return None
    return ctx.fix("apply", edits.replace(call, f"{call.text}({name})"), model=code(copy.name), fed=stray.fed)


def _taken_over(ctx: ErrorContext, strays: List[StrayKey], copy: CopiedModel) -> Optional[FixDraft]:
    """Return the fix for variables that were declared after the model, and only to feed it."""
    changes, model = [], ctx.expression(copy.name).binding
    for stray in strays:
        made = ctx.assignment_of(stray.fed)
        if not (made and model and made.is_call_of(*roles.INPUTS) and model.target.precedes(made)):
            return None
        if made.enclosing_function or is_in_a_graph(ctx, stray.fed):
            return None
        changes.append(edits.replace(made, copy.argument(stray.needed)))
    return ctx.fix("take_over", changes, keys=[stray.fed for stray in strays], inputs=code(f"{copy.name}.arguments"))
