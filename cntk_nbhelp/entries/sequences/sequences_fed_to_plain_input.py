from typing import List, Optional

from cntk_nbhelp.facts.feed import feed_of
from cntk_nbhelp.facts.inputs import declaration
from cntk_nbhelp.ruleapi import ErrorContext, Finding, live

from ._axes import DEFAULT_AXIS, compare_axes, how_declared, is_plain, without_stray_label
from ._batches import data_label, format_lengths, holds_steps_for, lengths_of
from ._declaring import all_made_sequences


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a batch of sequences that is fed to an input with no sequence axis."""
    feed = feed_of(ctx)
    if feed is None:
        return None
    plain = [item for item in feed.used if is_plain(item.variable)]
    beside = [lengths_of(item.data) for item in feed.used if live.has_sequence_axis(item.variable)]
    # What a reader delivers always has the steps in the second place.
    known = beside + [lengths_of(item.data) for item in plain if feed.input_map]
    items = [
        item for item in plain if holds_steps_for(item.data, item.variable) and _are_steps(lengths_of(item.data), known)
    ]
    if not items:
        return None
    variable, data, lengths = items[0].variable, data_label(ctx, items[0]), lengths_of(items[0].data)
    # Labels for each step of a sequence that is fed beside them need no reduction either.
    if len(items) + beside.count(lengths) == len(feed.wanted):
        fix = ctx.fix("declare", all_made_sequences(ctx, [item.variable for item in items]), input=variable)
    else:
        fix = ctx.fix("declare_and_reduce", input=variable)
    finding = ctx.finding(
        at=declaration(ctx, variable),
        fixes=[fix],
        evidence=[how_declared(ctx, variable)],
        comparisons=compare_axes((ctx.label(variable), None, variable.shape), (data, DEFAULT_AXIS, variable.shape)),
        data=data,
        input=variable,
        count=len(lengths),
        lengths=format_lengths(lengths),
    )
    return without_stray_label(finding)


def _are_steps(lengths: List[int], known: List[List[int]]) -> bool:
    """Return whether an extra axis is no part of the shape: its lengths differ, or are those of another sequence."""
    return len(set(lengths)) > 1 or (max(lengths, default=0) > 1 and lengths in known)
