from typing import Optional

from cntk_nbhelp.facts.inputs import declaration
from cntk_nbhelp.ruleapi import Expr, Finding, FixDraft, InspectionContext, Node, edits, figure, percent, uses

from ._layers import with_new_weights

NEEDS = ("has_samples",)

LARGE = 8
SMALL = 0.03
WIPED_OUT = 1e-12  # No change of unit gives less; another entry looks for what did.
FAR_OFF = 300  # This many times from 1, the scale is at fault unless a trial shows that the model learns.
SATURATED = 0.5


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report data far from unit size, if it saturates the first layer or a trial does better with it standardised."""
    network = ctx.network
    if network.has_learned:
        return None
    first_layers = {data: layer for layer in network.weighted for data in layer.operands if not data.is_learned}
    for data, layer in first_layers.items():
        signal = data.signal
        is_large = abs(signal.rows).mean(axis=0).max() > LARGE
        is_small = WIPED_OUT < signal.spread < SMALL and signal.high - signal.low < 10 * SMALL
        is_small = is_small and not (network.is_one_stretch and signal.size > SMALL)
        if data.variable.is_sparse or layer.kind == "Gather" or not signal.spread or not (is_large or is_small):
            continue
        flat = next((node for node in layer.downstream[:3] if node.saturated > SATURATED), None) if is_large else None
        is_far_off = signal.size > FAR_OFF or signal.spread < 1 / FAR_OFF
        is_helped = not flat and _is_helped(data, ctx)
        if not (flat or is_helped or (is_far_off and network.steps_trained and network.is_stuck)):
            continue
        evidence = []
        if is_helped:
            raw, scaled = network.trial(anew=True), network.trial(anew=True, standardised=data)
            ending = ctx.say("blows_up") if raw.rise > 10 else ctx.say("ends", loss=figure(raw.last))
            evidence.append(ctx.say("trial", steps=scaled.steps, scaled=figure(scaled.last), raw=ending))
        variant = "" if is_large else "small"
        return ctx.finding(
            "saturated" if flat else variant,
            at=ctx.place(flat or layer),
            tables=ctx.picture(flat or data),
            fixes=[_standardise(data, ctx)],
            evidence=evidence,
            data=ctx.node_label(data),
            layer=ctx.node_label(flat or layer),
            size=figure(signal.size),
            spread=figure(signal.spread),
            share=flat and percent(flat.saturated),
        )
    return None


def _is_helped(data: Node, ctx: InspectionContext) -> bool:
    """Return whether a trial does clearly better with this data standardised."""
    network = ctx.network
    if not network.learners or data is network.target:
        return False
    raw, scaled = network.trial(anew=True), network.trial(anew=True, standardised=data)
    is_better = scaled.last < raw.last - 0.1 * abs(scaled.first)
    if network.steps_trained and not network.is_restarted:  # Longer training may have made up for it.
        return is_better and scaled.rise < 2 and (scaled.last < network.loss or not network.is_progress(network.loss))
    return is_better and scaled.rise < 2 and not network.is_progress(raw.last)


def _standardise(data: Node, ctx: InspectionContext) -> FixDraft:
    """Return the fix, which scales the input inside the model if one shift and one factor suit all its features."""
    rows, use = data.signal.rows, None if data.operands else _only_use(data, ctx)
    spreads = rows.std(axis=0)
    if use is None or spreads[spreads > 0].mean() < 0.3 * rows.std() or spreads.max() > 5 * spreads.mean():
        return ctx.fix("standardise")
    spread = float(f"{rows.std():.2g}")
    shift = round(rows.mean() / spread, 1) * spread
    shifted = f"({use.text} {'-' if shift > 0 else '+'} {abs(shift):.6g})" if shift else use.text
    scaled = f"{shifted} / {spread:g}"
    change = edits.replace(use, scaled if use.holder and use.holder.is_call else f"({scaled})")
    return with_new_weights(ctx.fix("scale", change, data=ctx.node_label(data)), ctx)


def _only_use(data: Node, ctx: InspectionContext) -> Optional[Expr]:
    """Return the one place where the input goes into the graph, as opposed to being fed."""
    made = declaration(ctx, data.variable)
    name = made and made.assigned_to
    if name is None or sum(user.is_first_result for user in data.users) > 1:
        return None
    others = (use for use in uses.other_uses(name) if use.holder and not use.is_assigned)
    found = [use for use in others if use.assigned_to or (use.holder and use in use.holder.arguments)]
    return found[0] if len(found) == 1 else None
