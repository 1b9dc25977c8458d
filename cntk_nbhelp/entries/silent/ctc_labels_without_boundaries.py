from typing import Iterator

from cntk_nbhelp.ruleapi import CellContext, Finding, roles

from ._indices import indices_given

TRIGGER_NAMES = roles.FEEDING


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report data for `labels_to_graph` that has no 2 in it."""
    for call in ctx.calls("cntk.labels_to_graph"):
        labels = call["labels"]
        if not labels:
            continue
        for data, _, largest in indices_given(call, labels, ctx):
            if largest < 2:
                yield ctx.finding(at=data, data=data)
