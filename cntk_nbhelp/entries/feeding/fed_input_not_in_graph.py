from typing import Iterator

from cntk_nbhelp.facts.feed import data_fed, inputs_of
from cntk_nbhelp.ruleapi import CellContext, Finding, live

TRIGGER_NAMES = ()
TRIGGER_OUTPUT = "extra arguments which are not required"


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report an input that training ignores. Labels that are fed to a model which only predicts do no harm."""
    trainers = ctx.trainers
    if len(trainers) != 1 or len(ctx.calls_run("cntk.Trainer.train_minibatch")) != 1:
        return
    used = inputs_of(trainers[0], "train_minibatch")
    for key, _ in data_fed(ctx, "cntk.Trainer.train_minibatch"):
        variable = live.as_variable(ctx.value(key))
        if variable is not None and variable not in used:
            yield ctx.finding(at=key, input=key)
