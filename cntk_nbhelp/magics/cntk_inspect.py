"""Find out why a model does not learn, by running a copy of it on one minibatch.

%cntk_inspect                            the Trainer that was used last, and its last minibatch
%cntk_inspect trainer                    this Trainer, and its last minibatch
%cntk_inspect trainer, {x: X, y: Y}      this Trainer, and what you would give to its train_minibatch

The copy is run forward and backward, and trained for a few steps. Your model, learners, readers and random numbers
stay as they are.
"""

import sys
import traceback
from typing import TYPE_CHECKING, Any, Tuple

from IPython.core.error import UsageError

from cntk_nbhelp.context.inspection import InspectionContext
from cntk_nbhelp.engine.fixes import spelled
from cntk_nbhelp.facts.feed import feed_argument, inputs_of
from cntk_nbhelp.facts.minibatch import last_minibatch, last_trainer, unfed_inputs
from cntk_nbhelp.facts.supply import training_steps
from cntk_nbhelp.inspection.nodes import CannotInspect
from cntk_nbhelp.live.objects import is_cntk, same, type_name
from cntk_nbhelp.prose import listed
from cntk_nbhelp.ruleapi import ref

if TYPE_CHECKING:
    from cntk_nbhelp.capture.session import Session

_EXAMPLE = "%cntk_inspect trainer, {x: X[:64], y: Y[:64]}"


def line(session: "Session", arguments: str) -> None:
    if "cntk" not in sys.modules:
        raise UsageError("There is no model to inspect: CNTK has not been imported.")
    from cntk_nbhelp.engine.inspection import inspect

    shell = session.shell
    given = shell.ev(f"[{arguments}\n]")
    with InspectionContext(session.recorder.history, shell.user_ns, session.first_names, float("inf")) as ctx:
        trainer, feed = _trainer_and_feed(given, ctx)
        try:
            cards = inspect(trainer, feed, ctx, session.catalog, session.faults.guard)
        except CannotInspect as reason:
            raise UsageError(str(reason)) from None
        except KeyboardInterrupt as interrupt:
            traceback.clear_frames(interrupt.__traceback__)  # IPython keeps the frames, and they hold the copy.
            raise
    session.answer(cards)


def _trainer_and_feed(given: Any, ctx: InspectionContext) -> Tuple[Any, Any]:
    """Return the Trainer and the minibatch to inspect: those given, or else the last used. Raises UsageError."""
    if len(given) > 2:
        raise UsageError(f"Pass a Trainer and one minibatch, as in: {_EXAMPLE}")
    trainer = given[0] if given else last_trainer(ctx)
    if not given and trainer is None:
        names = [ctx.name_of(each) or "" for each in ctx.trainers]
        if names:
            raise UsageError(f"Say which Trainer to inspect: {listed(names, 'or')}.")
        maker = spelled(ref("cntk.Trainer"), ctx)
        raise UsageError(
            "No variable holds a Trainer. Return it and a minibatch from the function that trains, or make one here: "
            f"%cntk_inspect {maker}(z, loss, learner), {{x: X[:64], y: Y[:64]}}"
        )
    if not is_cntk(trainer, "Trainer"):
        raise UsageError(f"The first argument must be a Trainer, but its type is {type_name(trainer)}. Try: {_EXAMPLE}")
    feed = given[1] if len(given) > 1 else last_minibatch(trainer, ctx)
    problem = _problem_with(feed, trainer, ctx) if len(given) > 1 or feed else "The last minibatch cannot be found"
    if problem:
        name = ctx.name_of(trainer) or "trainer"
        raise UsageError(f"{problem}. Pass one: %cntk_inspect {name}, {_feed_to_type(trainer, name, ctx)}")
    return trainer, feed


def _problem_with(feed: Any, trainer: Any, ctx: InspectionContext) -> str:
    """Return why a minibatch cannot be used, or nothing. CNTK's own errors tell of data that does not fit."""
    if feed is None or (type(feed) is dict and not feed):
        return "The minibatch is empty"
    unfed = unfed_inputs(feed, trainer) if type(feed) is dict else []
    return f"The minibatch has no data for {listed(map(ctx.label, unfed))}" if unfed else ""


def _feed_to_type(trainer: Any, name: str, ctx: InspectionContext) -> str:
    """Return the feed that the training loop makes in its call, which only the user may run, or else one to fill in."""
    for written in map(feed_argument, training_steps(trainer, ctx)):
        if written and written.calls() and not written.enclosing_function and "\n" not in written.text:
            return written.text
    keys = (_key_for(each, trainer, name, ctx) for each in inputs_of(trainer, "train_minibatch"))
    return "{" + ", ".join(f"{key}: ..." for key in keys) + "}"


def _key_for(variable: Any, trainer: Any, name: str, ctx: InspectionContext) -> str:
    """Return code for an input. One that a function made, and gave no name, is reached through the Trainer."""
    own = ctx.name_of(variable) or (variable.name and repr(variable.name))
    parts = ((part, getattr(trainer, part)) for part in ("loss_function", "evaluation_function", "model"))
    return own or next(
        f"{name}.{part}.arguments[{place}]"
        for part, function in parts
        if function is not None
        for place, each in enumerate(function.arguments)
        if same(each, variable)
    )
