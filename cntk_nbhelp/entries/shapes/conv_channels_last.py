from typing import List, Optional

from cntk_nbhelp.facts.feed import data_written_for
from cntk_nbhelp.facts.inputs import declared_shape
from cntk_nbhelp.facts.layers import Layer
from cntk_nbhelp.facts.operands import declaration_facts
from cntk_nbhelp.facts.written_shapes import sample_shape_of
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, edits, live, ref, uses

from ._window import Window, failed_window, format_sizes

CHANNEL_COUNTS = (1, 3, 4)
MIN_STEPS_PER_CHANNEL = 4


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an input shaped (height, width, channels) or (length, channels)."""
    window = failed_window(ctx)
    if window is None:
        return None
    step, first = window.earlier[0] if window.earlier else (None, None)
    shape = (step.given or ()) if step else window.given
    is_image = len(shape) == 3 and shape[2] in CHANNEL_COUNTS and min(shape[:2]) > max(CHANNEL_COUNTS)
    is_signal = len(shape) == 2 and len(window.size) == 1 and shape[0] >= MIN_STEPS_PER_CHANNEL * shape[1]
    if not (is_image or is_signal):
        return None
    if first and first.kind not in ("Convolution", "MaxPooling", "AveragePooling", "BatchNormalization"):
        return None
    wanted, noun = (shape[-1], *shape[:-1]), "image" if is_image else "signal"
    order, batch_order = ("(2, 0, 1)", "0, 3, 1, 2") if is_image else ("(1, 0)", "0, 2, 1")
    entrance = _input_of(first) or (window.operand_code if live.shape_of(window.operand) == shape else None)
    transpose = edits.wrap(uses.nearest_single_use(entrance), ref("cntk.transpose"), order) if entrance else None
    like_data = _declare_like_data(window, shape, wanted, ctx)
    if like_data:
        fixes: List[Optional[FixDraft]] = [like_data]
    else:
        in_network = ctx.fix("in_network", transpose, noun=noun) if transpose else None
        fixes = [in_network, ctx.fix("in_data", wanted=wanted, noun=noun, order=batch_order)]
    return ctx.finding(
        "" if is_image else "signal",
        at=first.call if first else window.call,
        evidence=declaration_facts(ctx, window.network_input),
        fixes=fixes,
        comparisons=[live.compare_shapes(f"One {noun}", ("declared", shape), ("expected", wanted))],
        tables=window.tables,
        input=ctx.label(window.network_input, "The input"),
        shape=shape,
        channels=shape[0],
        sizes=format_sizes(shape[1:]),
        layer=window.label,
        wanted=wanted,
    )


def _input_of(layer: Optional[Layer]) -> Optional[Expr]:
    """Return what a layer is applied to, such as the `x` of `Convolution2D(...)(x)`."""
    application = layer.call.call if layer and layer.call else None
    return application.argument(0) if application else None


def _declare_like_data(window: Window, shape: live.Shape, wanted: live.Shape, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix for data that has its channels first already, where only the declaration is wrong."""
    fed = set(map(sample_shape_of, data_written_for(ctx, window.network_input))) - {None}
    data_shapes = fed or {value.shape[-len(shape) :] for _, value in ctx.variables if live.is_array(value)}
    declared = declared_shape(ctx, window.network_input)
    if declared is None or wanted not in data_shapes or shape in data_shapes:
        return None
    place = uses.unshared_definition(declared, lambda other: True)  # Whatever reads the shape needs that of the data.
    sizes = [size.text for size in place.items]
    text = f"({', '.join(sizes[-1:] + sizes[:-1])})" if len(sizes) == len(shape) else str(wanted)
    return ctx.fix("like_data", edits.replace(place, text), wanted=wanted)
