from typing import Optional

from cntk_nbhelp.facts.inputs import declaration
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, TextEdit, edits, live, ref

from ._axes import how_declared, without_stray_label
from ._declaring import made_plain
from ._label_layout import label_layout
from ._loss import loss_sides
from ._steps import REDUCERS


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a loss between an output that has no sequence axis and labels that have one."""
    loss = loss_sides(ctx)
    if loss is None or loss.output_axis or not live.has_sequence_axis(loss.labels):
        return None
    labels, layout = loss.labels_input, label_layout(ctx, loss.labels_input)
    plain = None if layout and layout.is_per_step else ctx.fix("plain", made_plain(ctx, labels), labels=labels)
    reducer = _only_reducer(loss.output_code) if plain is None else None
    unreduced = reducer and ctx.fix("unreduce", _without_reducer(reducer), reducer=reducer)
    finding = ctx.finding(
        at=declaration(ctx, labels),
        fixes=[plain, unreduced or ctx.fix("keep_steps")],
        evidence=[how_declared(ctx, labels), layout.evidence if layout else ""],
        comparisons=loss.comparisons(ctx),
        labels=labels,
        output=loss.output_label,
    )
    return without_stray_label(finding)


def _only_reducer(output: Optional[Expr]) -> Optional[Expr]:
    """Return the one place where the model reduces its sequence: a call, or a function in a stack."""
    found = {each for each in output.upstream if each.target in REDUCERS and not each.call} if output else set()
    return found.pop() if len(found) == 1 else None


def _without_reducer(reducer: Expr) -> Optional[TextEdit]:
    if reducer.is_call_of("cntk.layers.Fold"):
        return edits.replace(reducer.function, ref("cntk.layers.Recurrence"))
    if reducer.positional:
        return edits.replace(reducer, reducer.positional[0].operand)
    return edits.remove_item(reducer) if reducer.holder and reducer.holder.is_list else None
