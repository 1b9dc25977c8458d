import math
from typing import Iterator, Tuple

from cntk_nbhelp.facts.criterion import (
    CRITERION_USERS,
    SOFTMAX_LOSS,
    Criterion,
    criteria,
    without_activation,
)
from cntk_nbhelp.facts.tensors import Tensor, tensor_of
from cntk_nbhelp.ruleapi import CellContext, Expr, Finding, FixDraft, edits, live, ref, uses

TRIGGER_NAMES = (SOFTMAX_LOSS, *CRITERION_USERS)

_SAVE = "cntk.Function.save"


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report a `cross_entropy_with_softmax` of a model that ends in a softmax."""
    if not ctx.mentions(live.SOFTMAX):
        return
    for loss in criteria(ctx, SOFTMAX_LOSS):
        output = loss.output
        if output.activation == live.SOFTMAX and output.shape != (1,) and output.is_learned:
            classes = output.shape[-1] if output.shape else None
            yield ctx.finding(
                at=output.activator or loss.output_code,
                fixes=[_fix(loss, ctx)],
                excerpts=[loss.call.function.excerpt(ctx.say("second"))],
                output=loss.output_code,
                classes=classes,
                floor=f"{math.log(1 + (classes - 1) / math.e):.2f}" if classes else None,
            )


def _fix(loss: Criterion, ctx: CellContext) -> FixDraft:
    """Return the fix that gives the loss raw scores. Where those have a name, the probabilities can stay."""
    softmax = loss.output.activator
    scores = softmax["x"] if softmax and softmax.is_call_of("cntk.softmax") else None
    if (
        softmax
        and scores
        and scores.is_name
        and scores.binding
        and softmax.enclosing_function == loss.call.enclosing_function
    ):
        overwritten = [loss.output_code, *softmax.statement.operands[:1]]
        if all(scores.text != each.text for each in overwritten):
            return ctx.fix("scores", edits.replace(loss.output_code, scores.text), scores=scores)
    changes, readers = without_activation(loss.output), list(_uses_of_probabilities(loss.output, ctx))
    # A saved model may be trained on, and a softmax along one axis is not the default one.
    is_plain = softmax is None or not softmax.is_call or not softmax["axis"]
    kept = [model for call, model in readers if is_plain and not call.is_call_of(_SAVE)]
    left = list(dict.fromkeys(model.cell.where for _, model in readers if model not in kept))
    if changes:
        changes += [edits.replace(model, f"{ref('cntk.softmax')}({model.text})") for model in kept]
    fix = ctx.fix("move" if changes and kept else "remove", changes)
    return fix._replace(title=f"{fix.title} {ctx.say('raw', cells=left)}") if left else fix


def _uses_of_probabilities(output: Tensor, ctx: CellContext) -> Iterator[Tuple[Expr, Expr]]:
    """Yield each call that evaluates or saves the probabilities, with the model as it is written there."""
    evaluations = [(call, call.receiver) for call in ctx.calls("cntk.Function.eval", _SAVE)]
    names = [name for name, _ in ctx.instances("Function")]
    applied = ctx.calls_spelled(*names) if names else ()
    evaluations += [(call, call.function) for call in applied if live.is_array(ctx.value(call.argument(0)))]
    for call, model in evaluations:
        ranked = call.holder and (call.holder.is_call_of("numpy.argmax") or call.holder.spelling == "argmax")
        if model and not ranked and all(_is_output(each, output, ctx) for each in uses.runs_of(model)):
            yield call, model


def _is_output(model: Expr, output: Tensor, ctx: CellContext) -> bool:
    own, ending = output.activator, tensor_of(model, ctx).activator
    return own is not None and ending is not None and uses.is_same_code(own, ending) and not model.contains(ending)
