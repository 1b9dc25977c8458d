"""Read the CTC criterion behind a failure at training or evaluation."""

from typing import Any, List

from cntk_nbhelp.facts.feed import feed_of
from cntk_nbhelp.ruleapi import ErrorContext, live


def operands_of(ctx: ErrorContext, op_name: str) -> List[Any]:
    """Return the operands of each such operation in the graphs that the failing call runs."""
    feed = feed_of(ctx)
    if feed is None:
        return []
    roots = [feed.target] if live.is_cntk(feed.target, "Function") else [feed.target.evaluation_function]
    if live.is_cntk(feed.target, "Trainer"):
        roots.append(feed.target.loss_function)
    found = (each for root in roots if root is not None for each in live.operations(root, True))
    return [operand for each in found if each.op_name == op_name for operand in each.inputs]
