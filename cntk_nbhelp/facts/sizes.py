"""Tell what the sizes in a written shape stand for, by the notebook's data and by how else they are used."""

from typing import Any, Optional, Set

from cntk_nbhelp import edits, live
from cntk_nbhelp.context.base import Context
from cntk_nbhelp.context.finding import Finding, FixDraft
from cntk_nbhelp.facts.feed import data_written_for
from cntk_nbhelp.facts.inputs import is_input
from cntk_nbhelp.facts.written_shapes import last_size_of, sample_shape_of
from cntk_nbhelp.prose import code
from cntk_nbhelp.semantic import roles, uses
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.handovers import label_of, names_agree


def sample_shapes(ctx: Context, variable: Any = None) -> Set[live.Shape]:
    """Return the shape of one sample in the data that is written for an input, or else in each of the arrays."""
    fed = data_written_for(ctx, variable) if is_input(variable) else []
    written: Set[live.Shape]
    if fed and live.has_sequence_axis(variable):
        written = {(size,) for size in map(last_size_of, fed) if size}
    else:
        written = set(filter(None, map(sample_shape_of, fed)))
    return written or {value.shape[1:] for _, value in ctx.variables if live.is_array(value)}


def measured_by(size: Expr) -> Optional[Expr]:
    """Return the `X` of `X.shape[0]` or the like, or None for a size that is no length of an axis."""
    shape = size.owner if size.index else None
    return shape.owner if shape and shape.spelling == "shape" else None


def is_sample_count(size: Expr) -> bool:
    """Return whether a size is the length of some data, or is used elsewhere to cut data into minibatches."""
    made = size.origin
    if made.is_call_of("builtins.len") and live.is_array(size.program.value(made.argument(0))):
        return True
    measured = measured_by(made)
    if measured and made.index and made.index.value == 0:
        return live.is_array(measured.value)
    return size.is_reference and any(map(_is_minibatch_size, uses.other_uses(size)))


def _is_minibatch_size(use: Expr) -> bool:
    call = use.holder
    if use.enclosing("slice"):
        return True
    if call is None or not call.is_call:
        return False
    if call.is_call_of("builtins.range"):
        return call.argument(2) == use
    return use in (call["minibatch_size"], call["mb_size"]) or call.is_call_of(*roles.FETCHING)


def separate_sizes(call: Expr, ctx: Context) -> Optional[Finding]:
    """Return the finding for an `input_variable` or `reshape` that has several sizes in place of one shape."""
    first = call["shape"]
    sizes = call.positional[call.positional.index(first) :] if first and first in call.positional else []
    shape = live.as_shape([size.value for size in sizes])
    if len(shape) < 2:
        return None
    first, second, is_input = sizes[0], sizes[1], call.is_call_of(*roles.INPUTS)
    fixes = [FixDraft("Put the sizes in a tuple", edits.enclose(first, sizes[-1]))]
    if is_input:
        rest = f"({', '.join(size.text for size in sizes[1:])})" if len(sizes) > 2 else second.text
        title = f"If {code(first.text)} counts samples, leave it out: a shape is that of one sample"
        data_shapes = sample_shapes(ctx)
        is_batch = shape not in data_shapes and (shape[1:] in data_shapes or is_sample_count(first))
        if shape not in data_shapes and names_agree(label_of(first), "batch minibatch"):
            is_batch = True  # No data tells, so the name decides which of the two fixes comes first.
        fixes.insert(0 if is_batch else 1, FixDraft(title, [edits.replace_run(first, sizes[-1], rest)]))
    return Finding(
        title=f"`{call.name}` takes the shape as one tuple",
        cause=f"The sizes are passed as separate arguments, so only {code(first.text)} is the shape, and "
        f"{code(second.text)} is taken for `{'dtype' if is_input else 'begin_axis'}`.",
        fixes=fixes,
        fault=call,
    )
