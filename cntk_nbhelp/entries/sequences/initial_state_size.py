from typing import Optional

from cntk_nbhelp.facts.layers import size_argument
from cntk_nbhelp.facts.mixups import likely_choices, ranked, size_mixups
from cntk_nbhelp.ruleapi import ErrorContext, Finding, edits, live, ref, roles

from ._axes import argument_label, graph_arguments, is_plain
from ._steps import STEP_FUNCTIONS


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an initial state whose shape is not that of the recurrence's state."""
    digits = ctx.captures.get("state", "").strip("[]' ")
    if not digits.isdigit() or ctx.failing is None:
        return None
    size = int(digits)
    states = [each for each in graph_arguments(ctx) if is_plain(each.value) and each.value.shape != (size,)]
    if not states:
        return None
    name, shape = argument_label(ctx, states[0]), states[0].value.shape
    step = next(iter(ctx.failing.function.origin.calls(*STEP_FUNCTIONS)), None)
    width = step and step["shape"]
    is_in_scope = width and width.enclosing_function == ctx.failing.enclosing_function and width.value == size
    dense = f"{ref('cntk.layers.Dense')}({width.text if width and is_in_scope else size})"
    changes = [edits.wrap(state.code, dense) for state in states if state.code]
    made_by = states[0].code.calls_behind(*roles.WEIGHTED_LAYERS) if states[0].code and len(shape) == 1 else []
    given = next((each for each in map(size_argument, made_by) if each and each.value == shape[0]), None)
    mixups = [*size_mixups(given, size, width), *size_mixups(width, shape[0], given)] if given else []
    return ctx.finding(
        at=states[0].code,
        fixes=[*ranked(*likely_choices(mixups)), ctx.fix("project", changes, state=name, size=size), ctx.fix("resize")],
        comparisons=[live.compare_shapes("The state", ("recurrence", (size,)), (name.strip("`"), shape))],
        state=name,
        shape=shape,
        size=size,
        step=step,
    )
