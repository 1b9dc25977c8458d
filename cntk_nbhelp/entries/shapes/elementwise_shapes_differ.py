from itertools import combinations
from typing import List, Optional, Tuple

from cntk_nbhelp.facts.inputs import declared_shape
from cntk_nbhelp.facts.layer_shapes import broadcast
from cntk_nbhelp.facts.layer_table import FailedLayer, failed_layer, layer_tables
from cntk_nbhelp.facts.layers import sizes_behind
from cntk_nbhelp.facts.mixups import BORROWED, Choice, other_size, own_choice, ranked, size_mixups, unused_node
from cntk_nbhelp.facts.operands import Operand, declaration_facts, operands_of
from cntk_nbhelp.facts.window_settings import window_remedies
from cntk_nbhelp.ruleapi import ErrorContext, Finding, FixDraft, edits, live, ref, uses

Explanation = Tuple[Optional[str], List[FixDraft]]  # These are the reason, if one is known, and the fixes.

_STATISTICS = ("mean", "std", "var", "median", "average", "sum", "min", "max", "amin", "amax", "ptp")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the two operands that do not broadcast, and how to line them up."""
    failed, caption = failed_layer(ctx), ctx.say("caption")
    if failed and len(failed.misfit.shapes) == 2:
        left, right = failed.misfit.shapes
        sides = live.compare_shapes(caption, ("left", left), ("right", right))
        return ctx.finding(
            "layer",
            fixes=[_resized_branch(failed, ctx)],
            comparisons=[sides],
            tables=[failed.table],
            layer=failed.layer.label,
            shapes=[left, right],
        )
    pairs = combinations(operands_of(ctx), 2)
    pair = next(((one, other) for one, other in pairs if broadcast(one.shape, other.shape) is None), None)
    if pair is None:
        return None
    main, other = sorted(pair, key=lambda operand: (not operand.is_data, not operand.is_learned))
    if _is_built_on(other, main):
        main, other = other, main
    reason, fixes = _explain(main, other, ctx)
    fixes = [*ranked(_unused_branch(other, main, ctx) or _unused_branch(main, other, ctx)), *fixes]
    return ctx.finding(
        evidence=declaration_facts(ctx, *(each.value for each in pair)),
        fixes=fixes,
        comparisons=[live.compare_shapes(caption, *((each.label, each.shape) for each in pair))],
        tables=layer_tables(ctx, main.value, main.code),
        operands=[each.label for each in pair],
        shapes=[each.fact for each in pair],
        reason=reason,
    )


def _resized_branch(failed: FailedLayer, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix that gives the last layer before the operation the size of the other operand."""
    sized = [(step.result, layer.size) for step, layer in failed.rows if layer.size and step.result]
    shapes = failed.misfit.shapes
    if not sized or sized[-1][0] not in shapes or any(len(shape) != 1 for shape in shapes):
        return None
    made, size = sized[-1]
    wanted = next(shape for shape in shapes if shape != made)
    place = uses.unshared_definition(size)
    alike = [each for shape, each in sized if shape == wanted and each.scope == place.scope and not place.assigned_to]
    text = alike[-1].text if alike else str(wanted[0])
    return ctx.fix("resize_branch", edits.replace(place, text), count=wanted[0])._replace(chain=size.trail)


def _explain(main: Operand, other: Operand, ctx: ErrorContext) -> Explanation:
    if len(main.shape) > 1 and other.shape == main.shape[:1] and other.code:
        shape = other.shape + (1,) * (len(main.shape) - 1)
        change = edits.wrap(other.code, ref("cntk.reshape"), str(shape))
        return ctx.say("per_channel", shape=shape), [ctx.fix("reshape", change, operand=other.label, shape=shape)]
    if len(main.shape) != len(other.shape) and live.element_count(main.shape) == live.element_count(other.shape):
        return ctx.say("other_layout"), [ctx.fix("reshape_either")]
    if main.is_data and other.is_data:
        is_sum = ctx.entry_frame is not None and ctx.entry_frame.function in ("__add__", "__radd__", "plus", "sum")
        windows = _other_windows(main, other, ctx)
        if windows:
            return windows
        resizings = _resizings(main, other, ctx)
        if not is_sum:
            return None, resizings or [ctx.fix("one_size")]
        if resizings and not _is_built_on(main, other) and len(main.shape) == 1:
            return None, resizings
        reason, fixes = _unprojected_shortcut(main, other, ctx)
        return reason, [*resizings, *fixes]
    made_by = live.producer(main.value) if live.as_variable(main.value) is not None else None
    declared = declared_shape(ctx, other.value) if live.is_cntk(other.value, "Parameter") else None
    if declared and made_by is not None and made_by.op_name == "Times" and len(main.shape) == len(other.shape) == 1:
        resize = ctx.fix("resize_bias", edits.set_size(declared, main.shape), bias=other.label, count=main.shape[0])
        named = other_size(
            (declared.items or [declared])[0], main.shape[0], next(iter(sizes_behind(ctx, main.value)), None)
        )
        return ctx.say("bias"), ranked(named and named._replace(grounds=BORROWED), own_choice(resize))
    return _other_axis(main, other, ctx) or (None, [])


def _other_axis(main: Operand, constant: Operand, ctx: ErrorContext) -> Optional[Explanation]:
    """Return the explanation of a statistic that has a value for each sample, as it is not taken over the samples."""
    steps = list(constant.code.upstream) if constant.code and main.is_data else []
    for call in (each for each in steps if each.is_call and each.name in _STATISTICS):
        is_method = call.is_method_call(*_STATISTICS)
        data, axis = call.receiver if is_method else call.argument(0), call.argument(0 if is_method else 1, "axis")
        if not (data and axis and live.is_array(data.value) and (is_method or call.target.startswith("numpy."))):
            continue
        shape = data.value.shape
        over_samples = [at for at in range(len(shape)) if shape[:at] + shape[at + 1 :] == main.shape]
        if over_samples and constant.shape == (shape[over_samples[0]],):
            names = (each for each in steps if each.is_reference and call in each.upstream)
            is_shared = any(any(uses.other_uses(name)) for name in names)
            change = None if is_shared else edits.set_value(axis, str(over_samples[0]))
            fix = ctx.fix("over_samples", change, axis=over_samples[0])
            return ctx.say("per_sample", statistic=call, data=data, shape=shape), [fix]
    return None


def _unused_branch(wrong: Operand, right: Operand, ctx: ErrorContext) -> Optional[Choice]:
    """Return the fix that takes a node which has the other operand's shape, and was made for nothing so far."""
    return unused_node(wrong.code, lambda node: live.is_cntk(node, "Function") and node.shape == right.shape, ctx)


def _is_built_on(operand: Operand, earlier: Operand) -> bool:
    return operand.is_data and earlier.is_data and live.depends_on(operand.value, earlier.value)


def _resizings(main: Operand, other: Operand, ctx: ErrorContext) -> List[FixDraft]:
    """Return the fixes for a last layer that was given another of the user's sizes than the other operand has."""
    if main.shape[1:] != other.shape[1:]:
        return []
    choices = []
    for wrong, right in [(main, other)] if _is_built_on(main, other) else [(other, main), (main, other)]:
        sizes, opposite = sizes_behind(ctx, wrong.value), sizes_behind(ctx, right.value)
        if sizes:
            choices += size_mixups(sizes[0], right.shape[0], next(iter(opposite), None), sizes[1:], bound=sizes[1:])
    return ranked(*choices)


def _other_windows(one: Operand, other: Operand, ctx: ErrorContext) -> Optional[Explanation]:
    """Return the explanation of feature maps that differ only by the `pad` or `strides` of existing layers."""
    remedies = window_remedies(ctx, [one.value, other.value], lambda shapes: shapes[0] == shapes[1])
    return (ctx.say(remedies[0].kind), [each.fix for each in remedies]) if remedies else None


def _unprojected_shortcut(main: Operand, shortcut: Operand, ctx: ErrorContext) -> Explanation:
    """Return the explanation of the sum in a residual block whose layers change the shape."""
    written = shortcut.code
    if not main.is_learned or not written or len(main.shape) != len(shortcut.shape) or len(main.shape) not in (1, 3):
        return None, []
    layer = f"{ref('cntk.layers.Dense')}({main.shape[0]}, activation=None)"
    if len(main.shape) == 3:
        strided = {tuple((size - 1) // stride + 1 for size in shortcut.shape[1:]): stride for stride in (4, 3, 2, 1)}
        if main.shape[1:] not in strided:
            return ctx.say("unpadded_convolution"), [ctx.fix("pad")]
        stride = strided[main.shape[1:]]
        layer = f"{ref('cntk.layers.Convolution2D')}((1, 1), {main.shape[0]}, strides={stride}, activation=None)"
    # Where the line runs again, the sizes may differ from run to run.
    change = edits.wrap(written, layer) if uses.runs_once(written) else None
    fix = ctx.fix("project", change, shortcut=shortcut.label, shape=main.shape, layer=layer, written=written)
    return ctx.say("shortcut"), [fix]
