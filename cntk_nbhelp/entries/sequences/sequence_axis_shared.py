import re
from typing import Any, List, Optional

from cntk_nbhelp.facts.inputs import declaration
from cntk_nbhelp.ruleapi import ErrorContext, Finding, TextEdit, ref

from ._axes import axis_words, how_declared, sequence_axis, without_stray_label
from ._batches import input_label
from ._clashes import LengthClash, length_clash
from ._declaring import on_axis, retyped


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report two inputs on one sequence axis whose lengths differ, and whose steps the model never pairs."""
    clash = length_clash(ctx)
    if clash is None or clash.are_paired:
        return None
    first, second = clash.first, clash.second
    finding = ctx.finding(
        at=declaration(ctx, first.variable),
        fixes=[ctx.fix("separate", _separated(ctx, clash))],
        evidence=[*clash.evidence(ctx), how_declared(ctx, first.variable), how_declared(ctx, second.variable)],
        tables=clash.tables(ctx),
        first=input_label(ctx, first),
        second=input_label(ctx, second),
        axis=axis_words(sequence_axis(first.variable)),
    )
    return without_stray_label(finding)


def _separated(ctx: ErrorContext, clash: LengthClash) -> List[TextEdit]:
    """Return the edits that leave the axis to the largest group of inputs, and give each of the others its own."""
    groups = sorted(clash.groups, key=lambda group: (len(group), clash.first.variable not in group))
    inputs = [variable for group in groups for variable in group]
    axes = [_new_axis(ctx, group[0]) for group in groups[:-1] for _ in group]
    calls = list(filter(None, (declaration(ctx, variable) for variable in inputs)))
    if len(calls) < len(inputs):
        typed = [retyped(ctx, variable, axis) for variable, axis in zip(inputs, axes)]
        return [change for changes in typed for change in changes] if all(typed) else []
    if len(set(calls)) < len(calls):  # One helper declares several, so it must make an axis each time that it runs.
        unique = f"{ref('cntk.Axis')}.new_unique_dynamic_axis('steps')"
        axes = [unique] * len(calls) if len(groups) == len(calls) else []
    return [change for call, axis in zip(calls, axes) for change in on_axis(call, axis)]


def _new_axis(ctx: ErrorContext, variable: Any) -> str:
    name = "_".join([*re.findall(r"\w+", ctx.label(variable)), "axis"])
    return f"{ref('cntk.Axis')}({name!r})"
