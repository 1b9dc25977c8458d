from typing import Iterator

from cntk_nbhelp.facts.criterion import CRITERION_USERS, SOFTMAX_LOSS, criteria
from cntk_nbhelp.facts.stages import layer_option
from cntk_nbhelp.ruleapi import CellContext, Expr, Finding, edits, uses

TRIGGER_NAMES = (SOFTMAX_LOSS, *CRITERION_USERS)


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report class scores whose layer takes a ReLU from `default_options`, with none written in its own call."""
    if not any(ctx.calls("cntk.default_options")):
        return
    for loss in criteria(ctx, SOFTMAX_LOSS):
        layer = loss.output.layer
        default = layer_option(layer, "activation") if layer and not layer["activation"] else None
        if layer and default and loss.output.activation == "relu" and not layer.contains(default):
            change = edits.set_argument(layer, "activation", "None") if _makes_one_layer(layer) else None
            yield ctx.finding(
                at=layer,
                fixes=[ctx.fix("none", change)],
                excerpts=[default.excerpt(ctx.say("default"))],
                layer=layer,
                default=default,
            )


def _makes_one_layer(layer: Expr) -> bool:
    """Return whether the call makes only this layer, unlike one in a loop or helper that makes the hidden ones too."""
    function = layer.enclosing_function
    return uses.runs_once(layer) or bool(
        function and not layer.enclosing_loop and function.calls("cntk.default_options")
    )
