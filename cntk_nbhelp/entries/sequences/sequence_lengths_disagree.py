from typing import List, Optional

from cntk_nbhelp.ruleapi import ErrorContext, Finding

from ._batches import input_label
from ._clashes import length_clash


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the first sequence whose length differs between two inputs on one axis."""
    clash = length_clash(ctx)
    if clash is None or not clash.differing:
        return None
    names, sequence = [input_label(ctx, clash.first), input_label(ctx, clash.second)], clash.differing[0]
    (short_name, shorter), (long_name, longer) = sorted(zip(names, clash.lengths), key=lambda side: sum(side[1]))
    # This is never an edit, as only the user can say which steps belong together.
    advice = ctx.fix(
        _advice_key(shorter, longer), shorter=short_name, longer=long_name, cut=max(shorter), padded=longer[0]
    )
    return ctx.finding(
        fixes=[advice],
        evidence=clash.evidence(ctx),
        tables=clash.tables(ctx),
        sequence=sequence,
        first=names[0],
        second=names[1],
        first_steps=clash.lengths[0][sequence],
        second_steps=clash.lengths[1][sequence],
        differing=len(clash.differing),
        count=len(shorter),
    )


def _advice_key(shorter: List[int], longer: List[int]) -> str:
    """Return the key of the advice that fits the way in which the lengths differ."""
    if set(shorter) == {1}:
        return "one_label"
    if {long - short for short, long in zip(shorter, longer)} == {1}:
        return "shifted"
    if shorter == [min(long, max(shorter)) for long in longer]:
        return "cut"
    if len(set(longer)) == 1:
        return "padded"
    return "shuffled" if sorted(shorter) == sorted(longer) else "unrelated"
