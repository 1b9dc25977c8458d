from typing import List, Optional

from cntk_nbhelp.facts.inputs import declared_shape, is_input
from cntk_nbhelp.facts.mixups import ranked, unused_node, with_exchange
from cntk_nbhelp.facts.operands import declaration_facts
from cntk_nbhelp.facts.sizes import is_sample_count, sample_shapes
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, counted, edits, live, ref, roles, uses

from ._window import Window, failed_window

MAX_CHANNELS = 4  # An image has no more than red, green, blue and alpha.

_LAYOUTS = {1: "(channels, length)", 2: "(channels, height, width)", 3: "(channels, depth, height, width)"}


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an input that is flat, lacks its channel axis, or has an axis too many."""
    window = failed_window(ctx)
    if window is None:
        return None
    rank, given = len(window.size) or 2, window.given
    fitting_rank = rank if window.adds_channel else rank + 1
    if rank not in _LAYOUTS or len(given) == fitting_rank or (window.is_pooling and len(given) >= rank):
        return None
    if len(given) == 1 and rank > 1:
        variant, fixes = "flat", _unflatten(window, rank, ctx)
    elif len(given) <= rank:
        variant, fixes = "no_channels", _add_channel(window, ctx) if len(given) == rank else []
    elif window.adds_channel:
        variant, fixes = "has_channels", _keep_channel(window, ctx)
    else:
        variant, fixes = "too_many", _reshape_without_batch(window, ctx) or _remove_axis(window, ctx)
    declared = declared_shape(ctx, window.network_input) if window.network_input is not None else None
    fixes = with_exchange(fixes, declared, lambda shape: type(shape) is tuple and len(shape) == fitting_rank)
    spare = unused_node(window.operand_code, lambda node: is_input(node) and len(node.shape) == fitting_rank, ctx)
    fixes = [*fixes, *ranked(spare)] if fixes else ranked(spare)
    before = window.earlier[-1][1] if window.earlier else None
    return ctx.finding(
        variant,
        at=window.call,
        evidence=declaration_facts(ctx, window.network_input),
        fixes=fixes,
        tables=window.tables,
        kind=window.kind,
        layer=window.label,
        layout=_LAYOUTS[rank],
        axes=counted(rank, "axis", "axes"),
        source=window.source,
        given=given,
        count=live.element_count(given),
        dense=before.label if before and before.kind == "Dense" else None,
    )


def _reshape(window: Window, shape: live.Shape, ctx: ErrorContext) -> FixDraft:
    changes = [edits.wrap(each, ref("cntk.reshape"), str(shape)) for each in _wrappable_inputs(window)]
    return ctx.fix("reshape", changes, source=window.source, shape=shape)


def _wrappable_inputs(window: Window) -> List[Expr]:
    """Return an expression for the input that can be wrapped, and those for other inputs that are treated alike."""
    if not window.takes_operand or not window.operand_code:
        return []
    first = uses.nearest_single_use(window.operand_code)
    call = first.holder
    if call is None or not call.is_call:
        return [first]
    later = [each for each in call.scope.calls() if call.precedes(each) and _is_alike(each.function, call.function)]
    inputs = [given for each in later for given in each.positional[:1] if given.is_name and given.is_cntk("Variable")]
    return [first, *(given for given in inputs if given.value.shape == window.given)]


def _is_alike(function: Expr, other: Expr) -> bool:
    """Return whether it is the same function, or another layer of its kind, as in parallel branches."""
    needs_channels = function.is_call_of(*roles.LAYERS) and not function["reduction_rank"]
    return function.text == other.text or (needs_channels and function.target == other.target)


def _unflatten(window: Window, rank: int, ctx: ErrorContext) -> List[FixDraft]:
    """Return fixes that reshape to a shape which the notebook spells out or holds, or to a square for a raw input."""
    (count,) = window.given
    declared = window.earlier[-1][1].size if window.earlier else declared_shape(ctx, window.network_input)
    spelled = _factors(declared) if declared else ()
    if len(spelled) == rank + 1 and spelled[-1] < spelled[0] and spelled[-1] in (1, 3):
        spelled = (spelled[-1], *spelled[:-1])
    tuples = (live.as_shape(value) for _, value in ctx.variables if type(value) is tuple)
    shapes = [spelled, *(shape for shape in tuples if len(shape) <= rank or shape[0] <= shape[-1])]
    if len(window.size) == 2 and not window.earlier:
        shapes += [(channels, *[round((count / channels) ** 0.5)] * 2) for channels in (1, 3)]
    fitting = [shape for shape in shapes if len(shape) in (rank, rank + 1) and live.element_count(shape) == count]
    with_channels = dict.fromkeys((1, *shape) if len(shape) == rank else shape for shape in fitting)
    reshapes = [_reshape(window, shape, ctx) for shape in with_channels]
    return reshapes if window.earlier else [*_declare_like_data(window, rank, ctx), *reshapes]


def _declare_like_data(window: Window, rank: int, ctx: ErrorContext) -> List[FixDraft]:
    """Return the fix for samples that have the right layout already, and so could not be fed to a flat input."""
    data_shapes = sample_shapes(ctx, window.network_input)
    fitting = [shape for shape in data_shapes if live.element_count(shape) == live.element_count(window.given)]
    declared = declared_shape(ctx, window.network_input)
    if not declared or len(fitting) != 1 or len(fitting[0]) != rank + 1 or fitting[0][0] > fitting[0][-1]:
        return []
    return [
        ctx.fix(
            "like_data",
            edits.set_value(declared, str(fitting[0])),
            input=window.network_input,
            shape=fitting[0],
        )
    ]


def _factors(size: Expr) -> live.Shape:
    """Return the numbers that a size is the product of, such as (3, 8, 8) for `3 * 8 * 8`."""
    made = size.origin
    if len(made.items) == 1 or made.operator == "*":
        return tuple(factor for part in made.items or made.operands for factor in _factors(part))
    return (made.value,) if type(made.value) is int else ()


def _add_channel(window: Window, ctx: ErrorContext) -> List[FixDraft]:
    reshape, call = _reshape(window, (1, *window.given), ctx), window.call
    like_data = [] if window.earlier else _declare_like_data(window, len(window.given), ctx)
    # A call that makes several layers would tell the later ones too, whose inputs do have channels.
    if not (call and window.is_layer and window.kind == "Convolution" and uses.runs_once(call)):
        return [*like_data, reshape]
    tell = ctx.fix("tell", edits.set_argument(call, "reduction_rank", "0"))
    return [*like_data, *([reshape, tell] if reshape.changes else [tell, reshape])]


def _keep_channel(window: Window, ctx: ErrorContext) -> List[FixDraft]:
    """Return the fix that removes `reduction_rank=0`, also from later layers, which get these filters as channels."""
    call = window.call
    keyword = call.keyword("reduction_rank") if call else None
    if call is None or keyword is None:
        return []
    layers = [each for each in call.scope.calls(*roles.LAYERS) if not each.precedes(call)]
    passed = filter(None, (each.keyword("reduction_rank") for each in layers))
    return [
        ctx.fix("remove", [edits.remove_item(each) for each in passed if each.text == keyword.text], keyword=keyword)
    ]


def _reshape_without_batch(window: Window, ctx: ErrorContext) -> List[FixDraft]:
    """Return the fix for `reshape(x, (-1, 1, 28, 28))` or `(-1, 28, 28, 1)`, where the -1 was meant for the batch."""
    made = window.operand_code.origin if window.operand_code and window.takes_operand else None
    shape = made["shape"] if made and made.is_call_of("cntk.reshape") else None
    if not shape or len(shape.items) != len(window.size) + 2 or window.given[0] != 1 or shape.items[0].value != -1:
        return []
    kept, first, last = [size.text for size in shape.items[1:]], window.given[1], window.given[-1]
    if last == 1 and first > 1:  # A single channel can be moved without a transpose.
        kept = kept[-1:] + kept[:-1]
    elif first > max(last, MAX_CHANNELS):
        return []
    return [ctx.fix("unbatch_reshape", edits.replace(shape, f"({', '.join(kept)})"))]


def _remove_axis(window: Window, ctx: ErrorContext) -> List[FixDraft]:
    call = window.call
    size = call["filter_shape"] if call else None
    if call and size and len(window.size) == 1 and len(window.given) == 3:
        square = ctx.fix("square", edits.replace(size, str(window.size * 2)))
        return [square] if call.is_call_of("cntk.layers.Convolution") else []
    declared = declared_shape(ctx, window.operand) if window.takes_operand else None
    sizes = uses.unshared_definition(declared).items if declared else []
    if len(sizes) != len(window.size) + 2:
        return []
    unbatch = ctx.fix("unbatch", edits.remove_item(sizes[0]), source=window.source)
    first, rest = window.given[0], window.given[1:]
    if first < 0 or rest[0] in (1, 3) or rest in sample_shapes(ctx) or is_sample_count(sizes[0]):
        return [unbatch]
    # Nothing tells a batch of images from a volume, so both readings are offered.
    depth = _slide_over_depth(window, ctx)
    return [unbatch, *depth] if first > MAX_CHANNELS else [*depth, unbatch]


def _slide_over_depth(window: Window, ctx: ErrorContext) -> List[FixDraft]:
    call = window.call
    size = call["filter_shape"] if call and call.is_call_of("cntk.layers.Convolution2D") else None
    if not call or not size or len(set(window.size)) != 1 or min(window.given[1:]) < window.size[0]:
        return []
    layer = edits.replace(call.function, ref("cntk.layers.Convolution3D"))
    return [ctx.fix("depth", layer, edits.replace(size, str(window.size[:1] * 3)))]
