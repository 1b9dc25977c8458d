from typing import Any, List, Optional, Tuple

from cntk_nbhelp.facts.inputs import declaration_order, declared_shape
from cntk_nbhelp.facts.layer_table import layer_tables
from cntk_nbhelp.facts.layers import handwritten_sizes, output_layer, sizes_behind
from cntk_nbhelp.facts.mixups import Choice, other_size, own_choice, ranked, swap_between, unused_node
from cntk_nbhelp.facts.operands import Operand, declaration_facts, operands_of
from cntk_nbhelp.ruleapi import (
    ErrorContext,
    Expr,
    Finding,
    FixDraft,
    TextEdit,
    edits,
    live,
    ref,
    roles,
    uses,
)

Explanation = Tuple[Optional[str], List[FixDraft]]  # These are the reason, if one is known, and the fixes.


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the shapes in a matrix product that the user wrote, and what the weights should be."""
    operands, call = operands_of(ctx), ctx.failing
    transposes = ctx.failed_in("cntk.times_transpose")
    if call is None or not (transposes or call.operator == "@" or ctx.failed_in("cntk.times")):
        return None
    if len(operands) != 2 or not operands[0].shape:
        return None
    left, right = operands
    reason, fixes = _explain_transposing(call, left, right, ctx) if transposes else _explain(left, right, ctx)
    return ctx.finding(
        "transposing" if transposes else "",
        evidence=declaration_facts(ctx, left.value, right.value),
        fixes=fixes,
        tables=layer_tables(ctx, left.value, left.code),
        operands=[left.label, right.label],
        shapes=[left.fact, right.fact],
        reason=reason,
    )


def _explain_transposing(call: Expr, left: Operand, right: Operand, ctx: ErrorContext) -> Explanation:
    if len(right.shape) != 2:
        return None, []
    columns = left.shape[-1]
    if columns == right.shape[0]:
        plain = ctx.fix("plain", edits.replace(call.function, ref("cntk.times")))
        return ctx.say("in_order", weights=right.label), [plain]
    changes = [edits.set_value(size, str(columns)) for size in _own_sizes(right.value, left, ctx)[1:]]
    return ctx.say("needs_columns", count=columns), [ctx.fix("columns", changes, weights=right.label, count=columns)]


def _explain(left: Operand, right: Operand, ctx: ErrorContext) -> Explanation:
    if not left.code or not right.code:
        return None, []
    if not right.shape:
        return ctx.say("scalar"), []
    init, is_transposed = _init_of(right.value, ctx), right.shape[1:] == left.shape[-1:]
    if init and live.is_array(init.value):
        fix = ctx.fix("transpose", edits.suffix(init, ".T.copy()"), weights=init)
        return ctx.say("from_array", weights=right.label, array=init), [fix] if is_transposed else []
    if not left.is_data and right.is_data and right.shape[-1] == left.shape[0]:
        changes = [edits.replace(left.code, right.code.operand), edits.replace(right.code, left.code.operand)]
        return ctx.say("data_first"), [ctx.fix("swap", changes)]
    sizes = _own_sizes(right.value, left, ctx)
    if len(right.shape) != 2:
        resized = zip(sizes, left.shape, right.shape) if len(right.shape) == len(left.shape) + 1 else ()
        changes = [edits.replace(size, str(wanted)) for size, wanted, has in resized if wanted != has]
        return ctx.say("more_axes"), [ctx.fix("start_with", changes, weights=right.label, shape=left.shape)]
    flatten = edits.wrap(left.code, ref("cntk.reshape"), "(-1,)")
    if len(left.shape) > 1 and live.element_count(left.shape) == right.shape[0]:
        return ctx.say("not_flat"), [ctx.fix("flatten", flatten, operand=left.label)]
    if is_transposed:
        fixes = [ctx.fix("transpose", edits.wrap(right.code, ref("cntk.transpose"), "(1, 0)"), weights=right.label)]
        if sizes:
            later = _later_swaps(right, left, ctx)
            declare = ctx.fix("declare", edits.swap(*sizes), later, weights=right.label, shape=right.shape[::-1])
            fixes = [declare] if later else [declare, *fixes]  # One transpose would leave the next layer wrong.
        passed = _swap_where_passed(sizes, left, ctx) if sizes else None
        is_reused = live.depends_on(left.value, right.value)  # Tied weights are used so, but others may lie idle.
        spare = unused_node(right.code, lambda node: node.shape == right.shape[::-1], ctx) if is_reused else None
        return ctx.say("transposed", weights=right.label), ranked(passed, spare, *map(own_choice, fixes))
    is_image = len(left.shape) == 3
    rows = live.element_count(left.shape) if is_image else left.shape[-1]
    fix = ctx.fix("rows", weights=right.label, count=rows)
    if sizes and not uses.repeats(sizes[0]):  # One number would not suit each round of a loop.
        resize = edits.set_value(sizes[0], str(rows))
        fix = ctx.fix("set_rows", resize, flatten if is_image else None, weights=right.label, count=rows, size=sizes[0])
    made_by = output_layer(ctx, left.value, left.code)
    given = made_by.size if made_by else next(iter(handwritten_sizes(left.code)), declared_shape(ctx, left.value))
    spare = unused_node(left.code, lambda node: live.is_cntk(node, "Function") and node.shape == right.shape[:1], ctx)
    named = other_size(sizes[0], rows, given) if sizes and not is_image else None
    return ctx.say("needs_rows", count=rows), ranked(spare, named, own_choice(fix))


def _swap_where_passed(sizes: List[Expr], left: Operand, ctx: ErrorContext) -> Optional[Choice]:
    """Return the swap in the caller, unless a bias beside the weights takes the first size for the outputs."""
    shapes = filter(None, (call["shape"] for call in sizes[0].scope.calls(*roles.PARAMETERS)))
    if any([size.text for size in shape.items or [shape]] == [sizes[0].text] for shape in shapes):
        return None
    return swap_between(sizes[0], sizes[1], next(iter(sizes_behind(ctx, left.value)), None))


def _later_swaps(weights: Operand, left: Operand, ctx: ErrorContext) -> List[TextEdit]:
    """Return the edits that swap the next weights' sizes, as long as each is the wrong way round for the one before."""
    matrices = {each.uid: each for _, each in ctx.instances("Parameter") if len(each.shape) == 2}
    later = [each for each in matrices.values() if declaration_order(each) > declaration_order(weights.value)]
    width, changes = weights.shape[0], []
    for matrix in sorted(later, key=declaration_order):
        if matrix.shape[1] != width:
            break
        sizes, width = _own_sizes(matrix, left, ctx), matrix.shape[0]
        changes += edits.swap(*sizes) if sizes else []
    return changes


def _init_of(weights: Any, ctx: ErrorContext) -> Optional[Expr]:
    declaration = ctx.origin_of(weights)
    return declaration["init"] if declaration and declaration.is_call_of(*roles.PARAMETERS) else None


def _may_be_array(init: Expr) -> bool:
    is_initializer = init.is_a(dict) or live.is_cntk(init.value) or init.origin.target.startswith("cntk.")
    return not (init.value is None or live.is_number(init.value) or is_initializer)


def _own_sizes(weights: Any, left: Operand, ctx: ErrorContext) -> List[Expr]:
    """Return the sizes in the declaration of a parameter, unless it is in use already or an array decides them."""
    if not live.is_cntk(weights, "Parameter"):
        return []
    users = [left.value, *(function for _, function in ctx.instances("Function"))]
    if any(live.as_variable(user) is not None and live.depends_on(user, weights) for user in users):
        return []
    declared, init = declared_shape(ctx, weights), _init_of(weights, ctx)
    if declared is None or (init and _may_be_array(init)):
        return []
    sizes = uses.unshared_definition(declared).items
    return sizes if len(sizes) == len(weights.shape) else []
