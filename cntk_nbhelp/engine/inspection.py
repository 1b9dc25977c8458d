"""Run a copy of a model, and ask the rules that have `on_inspect` about it. `docs/rules.md` has their contract."""

import functools
from typing import Any, Dict, List

from cntk_nbhelp.cards import catalog_card
from cntk_nbhelp.catalog import Catalog, bundled
from cntk_nbhelp.context.inspection import InspectionContext
from cntk_nbhelp.diagnosis import Diagnosis
from cntk_nbhelp.facts.supply import last_rows_fed, rows_from_all_over, supplies_of
from cntk_nbhelp.facts.trainer import call_that_made, learner_calls
from cntk_nbhelp.inspection.model_copy import undisturbed
from cntk_nbhelp.inspection.network import MIN_SAMPLES, Network
from cntk_nbhelp.inspection.order import STAGES
from cntk_nbhelp.prose import counted, figure

from .diagnose import Guard, with_finding
from .hooks import ask, rules_with

# These are what a rule's `NEEDS` can name, each with the reason that is given if the network lacks it.
_NEEDS = {
    "has_samples": f"the minibatch has fewer than {MIN_SAMPLES} samples",
    "has_targets": "the loss does not compare each output with a target of the same shape",
    "learners": "a learner of your own cannot be tried on a copy",
}


def inspect(trainer: Any, feed: Any, ctx: InspectionContext, catalog: Catalog, guard: Guard) -> List[Diagnosis]:
    """Return a warning for each finding, likeliest first, or else one card that says what was checked."""
    made = call_that_made(trainer, ctx)
    ctx.trainer, ctx.supplies = trainer, supplies_of(trainer, ctx)
    samples = functools.partial(rows_from_all_over, trainer, ctx.supplies)
    cards: List[Diagnosis] = []
    topics: Dict[str, List[str]] = {}  # The key is the reason why they were not checked, or "" if they were.
    with undisturbed():
        ctx.network = Network(
            trainer, feed, learner_calls(made) if made else [], samples, last_rows_fed(trainer, ctx.supplies)
        )
        if ctx.network.learners and not ctx.network.steps_trained:
            ctx.network.trial()  # If the model cannot be trained at all, CNTK's error is the answer.
        for stage in STAGES:
            for entry in filter(None, map(bundled().get, stage)):
                needs = getattr(rules_with("on_inspect")[entry.id], "NEEDS", ())
                lacking = next((_NEEDS[need] for need in needs if not getattr(ctx.network, need)), "")
                with guard():
                    finding = None if lacking else ask(entry, "on_inspect", ctx)
                    topics.setdefault(lacking, []).append(entry.phrases["checked"])
                    if finding:
                        worded = catalog.get(entry.id) or entry
                        cards.append(with_finding(catalog_card(worded), worded, finding, ctx))
            if cards:
                return cards
        return [_all_clear(topics, ctx)]


def _all_clear(topics: Dict[str, List[str]], ctx: InspectionContext) -> Diagnosis:
    """Return the card that says nothing was found, and lists what was and was not checked."""
    network = ctx.network
    cause = f"After {counted(network.steps_trained, 'step')} of training, the loss on it is {figure(network.loss)}."
    if network.constant_loss:
        cause += f" A model that ignores its input could get down to {figure(network.constant_loss)}."
        if network.loss > network.constant_loss:
            cause += " Yours has yet to beat that, so inspect it again after more training."
    evidence = [
        f"Not checked, because {reason}: {', '.join(names)}." if reason else f"Checked for: {', '.join(names)}."
        for reason, names in sorted(topics.items())
    ]
    if network.steps_trained and not network.survey.is_wide:
        evidence.append(
            "Only this minibatch was seen, so a fault in the rest of the data or in its order may be missed."
        )
    title = "Nothing was found on this minibatch that keeps the model from learning"
    return Diagnosis(None, "info", title, cause, evidence, tables=ctx.picture())
