"""Learners, and the models whose parameters they update."""

from collections import Counter
from typing import Any, NamedTuple, Optional, Sequence

from cntk_nbhelp.ruleapi import Argument, ErrorContext, Expr, Table, live, roles

MAX_ROWS = 20


class NamedModel(NamedTuple):
    name: str
    graph: Any
    is_given_to_trainer: bool = False


def parameters_argument(ctx: ErrorContext) -> Optional[Argument]:
    """Return what the failing call of a learner was given as its parameters."""
    return ctx.argument("parameters") if ctx.failed_in(*roles.LEARNERS) else None


def likeliest_model(place: Expr, ctx: ErrorContext) -> Optional[NamedModel]:
    """Return the model that a learner made here is for: the one that the next Trainer names, else the largest."""
    for call in place.root.calls(roles.TRAINER):
        model = call["model"]
        if model and not call.precedes(place) and model.is_cntk("Function") and model.value.parameters:
            return NamedModel(model.operand, model.value, is_given_to_trainer=True)
    graphs = (graph for _, graph in ctx.instances("Function") if graph.parameters and not graph.placeholders)
    models = [NamedModel(ctx.name_at(place, graph) or "", graph) for graph in graphs]
    # A loss has the same parameters as its model, and one input more.
    named = (model for model in reversed(models) if model.name)
    return max(named, key=lambda model: (len(model.graph.parameters), -len(model.graph.arguments)), default=None)


def parameter_table(model_name: str, parameters: Sequence[Any], learners: Sequence[Any]) -> Table:
    """Return a table of parameters that marks each which the model lacks, or which two learners update."""
    own = {each.uid for each in parameters}
    updated = [each for learner in learners for each in learner.parameters]
    counts = Counter(each.uid for each in updated)
    every = {each.uid: each for each in (*parameters, *updated)}
    at_fault = [uid for uid in every if uid not in own or counts[uid] > 1]
    shown = [*at_fault[: MAX_ROWS // 2], *(uid for uid in every if uid not in at_fault)][:MAX_ROWS]
    rows = [
        [every[uid].name or uid, live.shape_text(every[uid].shape), "yes" if uid in own else "no", str(counts[uid])]
        for uid in shown
    ]
    marked = [place for place, uid in enumerate(shown) if uid in at_fault]
    return Table("Parameters", ["Name", "Shape", f"In {model_name}", "Learners that update it"], rows, marked)
