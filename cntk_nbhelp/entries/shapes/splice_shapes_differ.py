from typing import Any, List, Optional, Tuple

from cntk_nbhelp.facts.layers import unpadded_among_padded
from cntk_nbhelp.facts.mixups import Choice, own_choice, ranked, unused_node
from cntk_nbhelp.facts.operands import Operand, operands_of
from cntk_nbhelp.facts.window_settings import window_remedies
from cntk_nbhelp.ruleapi import ErrorContext, Finding, FixDraft, edits, live


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the operands' shapes, and the axis along which they could be joined."""
    operands, passed = operands_of(ctx), ctx.argument("axis")
    axis = passed.value if passed else -1
    if len(operands) < 2 or type(axis) is not int or ctx.failing is None:
        return None
    ranks = {len(operand.shape) for operand in operands}
    differing = [at for at, sizes in enumerate(zip(*(operand.shape for operand in operands))) if len(set(sizes)) > 1]
    reason, fixes = None, []
    if len(ranks) == 1 and len(differing) == 1:
        reason = ctx.say("one_axis", axis=differing[0])
        fixes = [ctx.fix("join", edits.set_argument(ctx.failing, "axis", str(differing[0])), axis=differing[0])]
    elif ranks == {3}:
        reason, fixes = _why_maps_differ(operands, axis, ctx)
    return ctx.finding(
        fixes=ranked(*(_other_operand(each, operands, axis, ctx) for each in operands), *map(own_choice, fixes)),
        comparisons=[live.compare_shapes("The operands", *((each.label, each.shape) for each in operands[:6]))],
        operands=[each.label for each in operands],
        shapes=[each.fact for each in operands],
        axis=axis,
        reason=reason,
    )


def _other_operand(wrong: Operand, operands: List[Operand], axis: int, ctx: ErrorContext) -> Optional[Choice]:
    """Return the fix that joins a node which nothing uses, and which fits all the other operands."""
    others = [each for each in operands if each is not wrong]

    def fits(node: Any) -> bool:
        is_other = not any(live.same(node, each.value) for each in operands) and live.is_cntk(node, "Function")
        return is_other and all(_can_join([node.shape, each.shape], axis) for each in others)

    return unused_node(wrong.code, fits, ctx)


def _can_join(shapes: List[live.Shape], axis: int) -> bool:
    return len({(*shape[:axis], *shape[axis:][1:]) for shape in shapes}) == 1


def _why_maps_differ(operands: List[Operand], axis: int, ctx: ErrorContext) -> Tuple[str, List[FixDraft]]:
    """Return the reason and the fixes. A pooling or convolution is blamed only if one in the graph trims its map."""
    remedies = window_remedies(ctx, [each.value for each in operands], lambda shapes: _can_join(shapes, axis))
    if remedies:
        return ctx.say(remedies[0].kind), [each.fix for each in remedies]
    nodes = [each.value for each in operands if live.as_variable(each.value) is not None]
    trimming = {step.op_name for node in nodes for step in live.operations(node, into_blocks=True) if _trims(step)}
    if trimming == {"Pooling"}:
        return ctx.say("unstrided_pooling"), [ctx.fix("strides")]
    if trimming:
        unpadded = (call for node in nodes for call in unpadded_among_padded(ctx, node))
        changes = [edits.set_argument(call, "pad", "True") for call in dict.fromkeys(unpadded)]
        return ctx.say("unpadded_convolution"), [ctx.fix("pad", changes)]
    return ctx.say("sizes"), [ctx.fix("match")]


def _trims(step: Any) -> bool:
    """Return whether it is a convolution without padding, or a pooling with neither padding nor strides."""
    options = live.settings(step)
    if "autoPadding" not in options or options["autoPadding"][-1]:
        return False
    if step.op_name == "Pooling":
        return bool(max(options["strides"], default=1) == 1 < max(options["poolingWindowShape"], default=1))
    return step.op_name == "Convolution" and not options["transpose"] and max(step.inputs[0].shape[-2:]) > 1
