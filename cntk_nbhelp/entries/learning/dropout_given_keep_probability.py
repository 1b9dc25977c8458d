from typing import Dict, Optional

from cntk_nbhelp.facts.stages import layer_option
from cntk_nbhelp.ruleapi import Expr, Finding, InspectionContext, Node, TextEdit, edits, live, percent

TOO_HIGH = 0.75  # Keep probabilities are usually this or more, and rates seldom are.
FAR_TOO_HIGH = 0.9


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report dropout that throws most of a layer away, in a model that has not learned in spite of it."""
    network = ctx.network
    rates = {node: _rate(node) for node in network.layers if node.ending == "Dropout"}
    high = [node for node, rate in rates.items() if rate >= (FAR_TOO_HIGH if network.has_learned else TOO_HIGH)]
    if not high or network.has_mastered:
        return _on_output(rates, ctx)
    node, rate = high[0], rates[high[0]]
    written = list(dict.fromkeys(_written_rate(each, ctx) for each in high))
    changes = [_complement(each) for each in written if each and all(written)]
    return ctx.finding(
        at=written[0] or ctx.place(node),
        tables=ctx.picture(node),
        fixes=[ctx.fix("complement", changes, rest=percent(1 - rate))],
        share=percent(rate),
        layer=ctx.node_label(node.operands[0]),
        kept=round((1 - rate) * abs(live.element_count(node.shape))),
        count=abs(live.element_count(node.shape)),
    )


def _on_output(rates: Dict[Node, float], ctx: InspectionContext) -> Optional[Finding]:
    """Report dropout that no layer with weights follows."""
    node = ctx.network.output
    if not rates.get(node) or ctx.network.has_skill(0.9):
        return None
    fix = ctx.fix("move")
    return ctx.finding("output", at=ctx.place(node), tables=ctx.picture(node), fixes=[fix], share=percent(rates[node]))


def _rate(node: Node) -> float:
    return live.settings(live.innermost_producer(node.variable))["dropoutRate"]


def _written_rate(node: Node, ctx: InspectionContext) -> Optional[Expr]:
    place = ctx.place(node)
    is_dropout = place and place.is_call_of("cntk.layers.Dropout", "cntk.dropout")
    return (place["keep_prob"] or layer_option(place, "dropout_rate")) if place and is_dropout else None


def _complement(rate: Expr) -> TextEdit:
    return edits.replace(rate, f"{1 - rate.value:.4g}" if rate.is_literal else f"1 - {rate.operand}")
