from typing import Any, Callable, List, Optional

from cntk_nbhelp.facts.feed import feed_of
from cntk_nbhelp.facts.layer_table import failed_layer, layer_tables
from cntk_nbhelp.facts.layers import layers_of
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, edits, live, roles

_LAYERS = (*roles.CONVOLUTIONS, *roles.TRANSPOSED_CONVOLUTIONS)


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report `Convolution2D(32, (3, 3))` among the layers up to the one that does not fit."""
    failed = failed_layer(ctx)
    if failed is None:
        return _in_running_model(ctx)
    calls = [layer.call for _, layer in failed.rows if layer.call and layer.call.is_call_of(*_LAYERS)]
    wrong, is_alike = next(filter(_has_shape_second, calls), None), _has_shape_second
    if wrong is None and all(map(_has_smaller_number_second, calls)):
        wrong, is_alike = _counting_filters(calls, failed.rows[0][0].given), _has_smaller_number_second
    if wrong is None:
        return None
    count, size = _first_two(wrong)
    # Two numbers are valid in either order, so the other reading stays open.
    fixes = [_swap(wrong, is_alike, ctx), ctx.fix("as_written", count=count) if type(size) is int else None]
    return ctx.finding(
        at=wrong, fixes=fixes, tables=[failed.table], layer=wrong.name, call=wrong, count=count, size=size
    )


def _in_running_model(ctx: ErrorContext) -> Optional[Finding]:
    """Report a layer whose kernel fits the image. CNTK builds it with a grid of filters, and cannot compute it."""
    feed = feed_of(ctx)
    graph = feed.target if feed else None
    if feed and live.is_cntk(graph, "Trainer", "Evaluator"):
        graph = feed.target.loss_function if live.is_cntk(graph, "Trainer") else feed.target.evaluation_function
    if not live.is_cntk(graph, "Function"):
        return None
    for block, call in layers_of(ctx, graph):
        if call and call.is_call_of(*_LAYERS) and _has_shape_second(call) and len(_first_two(call)[1]) > 1:
            count, size = _first_two(call)
            fixes, tables = [_swap(call, _has_shape_second, ctx)], layer_tables(ctx, block.outputs[0])
            return ctx.finding(
                "running", at=call, fixes=fixes, tables=tables, layer=call.name, call=call, count=count, size=size
            )
    return None


def _swap(wrong: Expr, is_alike: Callable[[Expr], bool], ctx: ErrorContext) -> FixDraft:
    alike = dict.fromkeys([wrong, *filter(is_alike, ctx.calls(*_LAYERS))])
    return ctx.fix("swap", *(edits.swap(*call.positional[:2]) for call in alike))


def _first_two(call: Expr) -> List[Any]:
    return [call.program.value(call.argument(place)) for place in (0, 1)]


def _has_shape_second(call: Expr) -> bool:
    first, second = _first_two(call)
    return type(first) is int and type(second) in (tuple, list)


def _has_smaller_number_second(call: Expr) -> bool:
    first, second = _first_two(call)
    return type(first) is int and type(second) is int and second < first


def _counting_filters(calls: List[Expr], image: Optional[live.Shape]) -> Optional[Expr]:
    """Return the call whose first number, as a kernel, would span the model's whole input or outgrow the one before.

    A feature map only shrinks on its way through a model, whereas the number of filters grows.
    """
    width = image[-1] if image else 0
    numbers = [_first_two(call)[0] for call in calls]
    for call, number, before in zip(calls, numbers, [*numbers[:1], *numbers]):
        if 0 < width <= number or before < number:
            return call
    return None
