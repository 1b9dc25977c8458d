"""Find the `pad` or `strides` that would give feature maps one size, by predicting the shapes that it leads to."""

from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Optional, Sequence, Set, Tuple

from cntk_nbhelp import edits, live
from cntk_nbhelp.context.base import Context
from cntk_nbhelp.context.finding import FixDraft
from cntk_nbhelp.live.descriptions import Shape
from cntk_nbhelp.live.graph import in_order, operands, settings
from cntk_nbhelp.prose import code, listed
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.changes import TextEdit

from .layer_shapes import ShapeMismatch, merged_axes, per_axis, result_of
from .layers import Layer, layers_of
from .trainer import used_trainers

MAX_REMEDIES = 2

Options = Dict[str, Any]


class _NewSetting(NamedTuple):
    kind: str
    call: Expr  # This is the layer's own call, or that of the user's function which hands the setting on.
    setting: str
    edit: TextEdit
    options: Options  # These are the attributes that the operation would then have.


class Remedy(NamedTuple):
    kind: str  # This is `unpadded_convolution`, `unstrided_convolution`, or the same for `pooling`.
    fix: FixDraft


def window_remedies(ctx: Context, nodes: Sequence[Any], agree: Callable[[List[Shape]], bool]) -> List[Remedy]:
    """Return the smallest changes of one kind after which the nodes' shapes would agree. Trained layers stay."""
    if any(live.as_variable(node) is None for node in nodes):
        return []
    behind = [{each.block.uid: each for each in layers_of(ctx, node) if each.call and each.sliding} for node in nodes]
    layers = {uid: layer for side in behind for uid, layer in side.items()}
    own = [layer for uid, layer in layers.items() if not all(uid in side for side in behind)]
    trained = [layer for trainer in used_trainers(ctx) for layer in layers_of(ctx, trainer.model)]
    strides = sorted({settings(layer.sliding)["strides"][-1] for layer in own} - {1})
    local = [change for layer in own for change in _possible_settings(layer, strides)]
    anywhere = [change for layer in layers.values() for change in _possible_settings(layer, [])]
    groups = [[change] for change in (*local, *anywhere)]
    for pool in (local, anywhere):
        kinds = dict.fromkeys(change.kind for change in pool)
        groups += [[change for change in pool if change.kind == kind] for kind in kinds]
    remedies: List[Remedy] = []
    found: List[Set[TextEdit]] = []
    for group in groups:
        ctx.check_deadline()
        changes = {change.edit: change for change in group}
        has_smaller_remedy = any(each <= set(changes) for each in found)
        if has_smaller_remedy or any(_reaches(change, layer) for change in group for layer in trained):
            continue
        changed = {uid: change.options for change in group for uid, layer in layers.items() if _reaches(change, layer)}
        shapes = list(filter(None, (_predicted_shape(ctx, node, changed) for node in nodes)))
        if len(shapes) == len(nodes) and agree(shapes):
            found.append(set(changes))
            remedies.append(Remedy(group[0].kind, _fix(list(changes.values()))))
    return remedies[:MAX_REMEDIES]


def follows_shape(size: Expr) -> bool:
    """Return whether a size is computed from some `.shape`, and so changes with it."""
    sources = (step.binding.value if step.binding and step.binding.unpacked else step for step in size.upstream)
    return any(part.is_attribute and part.spelling == "shape" for each in sources if each for part in each.parts)


def _possible_settings(layer: Layer, strides: Sequence[int]) -> Iterator[_NewSetting]:
    """Yield what a layer may lack. A convolution may take one of the strides that other branches have."""
    call, step = layer.call, layer.sliding
    options = settings(step)
    if call is None or step is None or options.get("transpose") or layer.kind.startswith("Global"):
        return
    noun, written = step.op_name.lower(), call["filter_shape"]
    window = options.get("poolingWindowShape") or step.inputs[0].shape[2:]
    is_unstrided = set(per_axis(options["strides"], len(window))) == {1}  # A convolution strides over its channels too.
    if is_unstrided and noun == "convolution":
        for stride in strides:
            yield _NewSetting(f"unstrided_{noun}", *_setting_edit(call, "strides", str(stride)), {"strides": (stride,)})
    elif is_unstrided and written and not call["strides"]:
        yield _NewSetting(f"unstrided_{noun}", *_setting_edit(call, "strides", written.text), {"strides": window})
    if max(window, default=1) > 1 and not options["autoPadding"][-1] and not call["pad"]:
        yield _NewSetting(f"unpadded_{noun}", *_setting_edit(call, "pad", "True"), {"autoPadding": (True,)})


def _setting_edit(call: Expr, parameter: str, text: str) -> Tuple[Expr, str, TextEdit]:
    """Return the call that chooses a layer's setting, the setting as it would be written there, and that edit."""
    passed = call[parameter]
    while passed and passed.caller and passed.binding and passed.binding.target.is_parameter:
        target, source = passed.binding.target, passed.binding.source
        if source is None or target.parent != passed.enclosing_function:
            break
        call, parameter = passed.caller, target.spelling
        passed = None if source == target.default else source
    setting = f"{parameter}={text}"
    return call, setting, edits.replace(passed, text) if passed else edits.append_item(call, setting)


def _reaches(change: _NewSetting, layer: Layer) -> bool:
    """Return whether an edit would alter a layer: one call in a function makes a layer each time that it runs."""
    return layer.call is not None and change.call in layer.call.call_stack


def _fix(changes: List[_NewSetting]) -> FixDraft:
    passed = listed(list(dict.fromkeys(code(change.setting) for change in changes)))
    where = code(changes[0].call.text, 60) if len(changes) == 1 else f"the {len(changes)} layers that lack it"
    return FixDraft(f"Pass {passed} to {where}", [change.edit for change in changes])


def _predicted_shape(ctx: Context, node: Any, changed: Dict[str, Options]) -> Optional[Shape]:
    """Return the shape that a node would have with these layers changed, or None if it is unknown or would fail."""
    known: Dict[str, Shape] = {}
    for operation in in_order(node):
        before = [tuple(each.shape) for each in operands(operation)]
        shapes = [known.get(each.uid, shape) for each, shape in zip(operands(operation), before)]
        if shapes == before and operation.uid not in changed:
            continue
        try:
            if operation.op_name == "Reshape":
                result = _regrouped(ctx, operation, shapes[0])
            else:
                result = result_of(operation, shapes, changed.get(operation.uid))
        except ShapeMismatch:
            return None
        if result is None:
            return None
        known[operation.outputs[0].uid] = result
    variable: Any = live.as_variable(node)
    return known.get(variable.uid, tuple(variable.shape))


def _regrouped(ctx: Context, reshape: Any, shape: Shape) -> Optional[Shape]:
    """Return what a reshape makes of another shape. The graph has only numbers, so its code must show they follow."""
    old, call = reshape.outputs[0].shape, ctx.origin_of(reshape.outputs[0])
    runs = merged_axes(reshape.inputs[0].shape, old)
    written = call["shape"] if call and call.is_call_of("cntk.reshape") else None
    if runs is None or written is None or len(written.origin.items) != len(old):
        return None
    new = tuple(live.element_count(shape[run]) for run in runs)
    follows = all(now == then or follows_shape(size) for size, now, then in zip(written.origin.items, old, new))
    return new if follows and live.element_count(new) == live.element_count(shape) else None
