from typing import Any, Dict, Optional

from cntk_nbhelp.facts.inputs import declared_shape
from cntk_nbhelp.facts.layers import handwritten_sizes, output_layer
from cntk_nbhelp.facts.reader_edits import resize_stream, shape_words, size_expression
from cntk_nbhelp.facts.wrong_path import path_span
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, TextEdit, code, edits, live, uses

from ._corpus import label_streams


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an output and CTC labels with different numbers of classes. The state list tells which is right."""
    graph, scores = ctx.argument("graph", "input_b"), ctx.argument("features", "input_a")
    if not graph or not scores or (ctx.argument("input_a") and not any(ctx.calls("cntk.forward_backward"))):
        return None
    if live.is_cntk(scores.value, "Variable"):  # The metric takes its operands in either order.
        graph, scores = scores, graph
    wanted, given = live.shape_of(graph.value), live.shape_of(scores.value)
    if not wanted or not given or len(wanted) != 1 or len(given) != 1:
        return None
    classes, units = wanted[0], given[0]
    label_input = graph.value.arguments[0] if live.is_cntk(graph.value, "Function") else graph.value
    labels = ctx.label(label_input, "the label input")
    output = ctx.label(scores.value, code(scores.code.text) if scores.code else "The network")
    layer = output_layer(ctx, scores.value, scores.code)
    size = layer.size if layer else None
    slots: Dict[str, Any] = {"labels": labels, "output": output, "classes": classes, "units": units}

    mlf, shape = next(iter(label_streams(ctx)), None), declared_shape(ctx, label_input)
    if mlf and shape and len(mlf.states) == units > classes:
        is_too_small = mlf.stream.shape.value == classes
        changes = resize_stream(mlf.stream, units, ctx) if is_too_small else [_resized(shape, units, ctx)]
        why = ctx.say("state_list", file=path_span(mlf.state_file), shape=shape_words(mlf.stream), **slots)
        fix = ctx.fix("widen", changes, **slots)
    elif units == classes + 1:
        why, fix = ctx.say("labels_lack_blank", **slots), ctx.fix("add_blank", **slots)
    else:
        if size:
            sizes = [size]
        elif scores.code:
            sizes = handwritten_sizes(scores.code)
        else:
            sizes = []
        why = ctx.say("output_lacks_blank" if units == classes - 1 else "with_blank", **slots)
        fix = ctx.fix("resize", [_resized(uses.unshared_definition(each), classes, ctx) for each in sizes], **slots)
    return ctx.finding(
        "layer" if size else "",
        at=size,
        fixes=[fix],
        comparisons=[live.compare_shapes("Classes", (labels, wanted), (output, given))],
        layer=layer and layer.label,
        why=why,
        **slots,
    )


def _resized(place: Expr, size: int, ctx: ErrorContext) -> TextEdit:
    return edits.replace(place, size_expression(place, size, ctx))
