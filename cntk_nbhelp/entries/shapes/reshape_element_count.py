from collections import Counter
from typing import List, Optional

from cntk_nbhelp.facts.layer_shapes import merged_axes
from cntk_nbhelp.facts.layer_table import failed_layer, layer_tables
from cntk_nbhelp.facts.layers import output_layer
from cntk_nbhelp.facts.operands import Operand, operands_of
from cntk_nbhelp.facts.sizes import is_sample_count
from cntk_nbhelp.facts.window_settings import follows_shape
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, TextEdit, edits, live, roles, uses

_REDUCTIONS = ("cntk.reduce_mean", "cntk.reduce_sum", "cntk.reduce_max", "cntk.reduce_min")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a new shape that includes the batch size, or holds another number of values."""
    failed, operands, asked, call = failed_layer(ctx), operands_of(ctx), ctx.argument("shape"), ctx.failing
    if failed and failed.misfit.operation.op_name == "Reshape":
        operand, old, tables = None, failed.misfit.shapes[0], [failed.table]
        new = live.settings(failed.misfit.operation)["newShape"]
        written = next((shape for shape in _shapes_written(ctx) if live.as_shape(shape.value) == new), None)
    elif operands and asked and call and not call["begin_axis"] and not call["end_axis"]:
        operand, new, written = operands[0], live.as_shape(asked.value), asked.code
        old, tables = operands[0].shape, layer_tables(ctx, operands[0].value, operands[0].code)
    else:
        return None
    if not new or min(old, default=1) < 1 or min(new) < live.INFERRED:
        return None
    count = live.element_count(old)
    has_batch = _starts_with_batch(new, count, written)
    fixes = []
    if written and has_batch:
        fixes = [_drop_batch(written, new, ctx)]
    elif written:
        fixes = [*_other_reductions(operand, new, ctx), *_resize(written, old, new, ctx)]
    resized = _resize_dense(operand, new, ctx) if operand and not has_batch else None
    # A `Dense` whose size lacks a factor of the shape is the likelier fault.
    is_first = resized and operand and written and _lacks_factor(operand, written, ctx)
    return ctx.finding(
        "batch" if has_batch else "",
        at=written,
        fixes=[resized, *fixes] if is_first else [*fixes, resized],
        tables=tables,
        operand=operand.label if operand else "its input",
        old=old,
        new=str(new),
        count=count,
        holds=ctx.say("multiple" if live.INFERRED in new else "holds", count=abs(live.element_count(new))),
    )


def _shapes_written(ctx: ErrorContext) -> List[Expr]:
    return list(filter(None, (call["shape"] for call in ctx.calls("cntk.reshape"))))


def _starts_with_batch(new: live.Shape, count: int, written: Optional[Expr]) -> bool:
    """Return whether the rest of the shape holds one sample, and the first size is not the channels of an image."""
    first = next(iter(written.origin.items), None) if written else None
    is_batch_size = first is not None and is_sample_count(first)
    if live.INFERRED in new[1:]:
        # This is PyTorch's way to flatten: `(n, -1)`, where `n` is a variable.
        is_flattening = len(new) == 2 and first is not None and not first.is_literal
        return (is_batch_size or is_flattening) and count % live.element_count(new[1:]) == 0
    has_channels_first = len(new) == 3 and new[0] in (3, 4) and not is_batch_size
    return len(new) > 1 and live.element_count(new[1:]) == count and not has_channels_first


def _drop_batch(written: Expr, new: live.Shape, ctx: ErrorContext) -> FixDraft:
    """Return the fix that removes the first size, also from the other reshapes that start with the same variable."""
    sizes = uses.unshared_definition(written).items
    if len(sizes) != len(new):
        return ctx.fix("reshape", edits.replace(written, str(new[1:])), shape=str(new[1:]))
    first = sizes[0]
    others = [shape.items[0] for shape in _shapes_written(ctx) if len(shape.items) > 1] if first.is_name else []
    alike = dict.fromkeys([first, *(other for other in others if other.text == first.text)])
    return ctx.fix("unbatch", map(edits.remove_item, alike), size=first)


def _resize(written: Expr, old: live.Shape, new: live.Shape, ctx: ErrorContext) -> List[FixDraft]:
    """Return a fix for each shape that holds the values, and differs in one size or in the side of a square."""
    count = live.element_count(old)
    if len(new) == 1 or (len(new) == 2 and new[0] == live.INFERRED):
        return [_flatten(written, old, new, ctx)]
    if live.INFERRED in new[1:] and count % live.element_count(new[1:]) == 0:
        return [_drop_batch(written, new, ctx)._replace(title=ctx.say("maybe_batch", size=new[0]))]
    if min(new) < 1:
        return []
    total = live.element_count(new)
    choices = [(*new[:axis], count * size // total, *new[axis + 1 :]) for axis, size in enumerate(new)]
    if len(new) == 3 and new[1] == new[2]:
        side = round((count / new[0]) ** 0.5)
        choices.insert(0, (new[0], side, side))
    fitting = [shape for shape in dict.fromkeys(choices) if live.element_count(shape) == count]
    # An inner axis is seldom written only to have size 1, and a reshape more often merges axes than cuts through them.
    fitting.sort(key=lambda shape: (shape[1:].count(1), len(old) <= len(new) or merged_axes(old, shape) is None))
    return [ctx.fix("reshape", _set_shape(written, shape, ctx), shape=shape) for shape in fitting]


def _other_reductions(operand: Optional[Operand], new: live.Shape, ctx: ErrorContext) -> List[FixDraft]:
    """Return a fix for each other axis over which the operand's reduction would leave just the new shape."""
    made = operand.code.origin if operand and operand.code else None
    if not (operand and made and made.is_call_of(*_REDUCTIONS)):
        return []
    axis, step = made["axis"], live.producer(operand.value)
    if not axis or type(axis.value) is not int or step is None or step.op_name != "ReduceElements":
        return []
    whole = step.inputs[0].shape
    fitting = [at for at in range(len(whole)) if whole[:at] + whole[at + 1 :] == new]
    return [ctx.fix("reduce", edits.replace(axis, str(at)), axis=at, shape=new) for at in fitting]


def _set_shape(written: Expr, wanted: live.Shape, ctx: ErrorContext) -> List[TextEdit]:
    """Return the edits to the wrong sizes. A constant that serves only reshapes is changed where it is defined."""
    wrong = [(size, right) for size, right in zip(written.origin.items, wanted) if size.value != right]
    if len(wrong) == 1 and follows_shape(wrong[0][0]):  # A number would hold for operands of this size only.
        size, right = wrong[0]
        if type(size.value) is int and right % size.value == 0:
            return [edits.replace(size, f"{size.operand} * {right // size.value}")]
    sizes = [size.origin for size in written.origin.items]
    needs_two_values = len(set(sizes)) < len(set(zip(sizes, wanted)))
    shapes = [] if needs_two_values else _shapes_written(ctx)
    return edits.set_size(written, wanted, follows=lambda use: use.holder in shapes)


def _flatten(written: Expr, old: live.Shape, new: live.Shape, ctx: ErrorContext) -> FixDraft:
    count, shape = live.element_count(old), written.origin
    size = shape.items[-1] if shape.items else written
    shapes = filter(None, (call["shape"] for call in ctx.calls(*roles.PARAMETERS)))
    rows = [each.items[0] for each in shapes if len(each.items) == 2]
    repeats = [each for each in rows if _is_written_out(each) and live.as_shape(each.value) == new[-1:]]
    weights = edits.replace(repeats[0], str(count)) if len(repeats) == 1 and repeats != [size.origin] else None
    if size == size.origin or not _is_written_out(size.origin):
        return ctx.fix("flatten", edits.replace(written, "(-1,)"), weights, count=count)
    # A constant for the flattened size usually sizes the next weights too, so it is the thing to correct.
    constant = edits.replace(size.origin, " * ".join(map(str, old)))
    unbatched = edits.replace(shape, f"({size.text},)") if len(shape.items) == 2 else None
    return ctx.fix("constant", constant, unbatched, weights, size=size, count=count)


def _is_written_out(size: Expr) -> bool:
    return size.is_literal or len(size.operands) == 2


def _lacks_factor(operand: Operand, shape: Expr, ctx: ErrorContext) -> bool:
    """Return whether the last layer's size is written as a product, and the shape lists each of its factors."""
    layer = output_layer(ctx, operand.value, operand.code)
    size = layer.size.origin if layer and layer.size else None
    if size is None:
        return False
    in_product = (part for part in size.parts if part.holder and part.holder.operator == "*")
    factors = Counter(part.text for part in in_product if not part.operator)
    return bool(factors) and not factors - Counter(each.text for each in shape.origin.items)


def _resize_dense(operand: Operand, new: live.Shape, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix that resizes a generator's or decoder's `Dense`, whose outputs become the first feature map."""
    layer = output_layer(ctx, operand.value, operand.code)
    if layer is None or layer.kind != "Dense" or layer.size is None or len(new) < 2 or min(new) < 1:
        return None
    change = edits.set_value(layer.size, " * ".join(map(str, new)))
    return ctx.fix("units", change, layer=layer.label, count=live.element_count(new))
