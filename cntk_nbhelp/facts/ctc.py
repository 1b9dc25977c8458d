"""A CTC criterion as it is written: `forward_backward(labels_to_graph(labels), output, blank)`."""

from typing import List, NamedTuple, Optional

from cntk_nbhelp.context.base import Context
from cntk_nbhelp.context.finding import FixDraft
from cntk_nbhelp.edits import replace
from cntk_nbhelp.semantic import roles
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.uses import runs_of, unshared_definition

from .layers import size_argument
from .readers import STREAM_DEF
from .tensors import tensor_of


class Ctc(NamedTuple):
    labels: Optional[Expr]
    output: Expr
    classes: Optional[int]
    blank: int
    blank_code: Expr


def ctc_of(call: Expr, ctx: Context) -> Optional[Ctc]:
    """Return the parts of a `forward_backward` call, if its blank id is known."""
    graph, output, written = call["graph"], call["features"], call["blankTokenId"]
    blank = ctx.value(written)
    if graph is None or output is None or written is None or type(blank) is not int:
        return None
    labels = graph.origin["labels"]
    shape = tensor_of(output, ctx).shape or (labels and tensor_of(labels, ctx).shape)
    return Ctc(labels, output, shape[-1] if shape else None, blank, written)


def blank_fix(ctc: Ctc, blank: Optional[int], ctx: Context) -> FixDraft:
    """Return the fix that makes this class the blank. If `blank` is None, the last class is used."""
    uses = blank_uses(ctc.blank_code, ctx)
    if blank is None:
        last = f"{ctc.output.operand}.shape[-1] - 1"
        return FixDraft("Use the last class as the blank", [replace(use, last) for use in uses])

    # All that uses a constant for the blank is meant to follow it, but a number of classes must stay as it is.
    calls = (run for call in ctx.calls(*roles.INPUTS, *roles.WEIGHT_MAKERS, STREAM_DEF) for run in runs_of(call))
    sizes = filter(None, (size_argument(call) or call["shape"] for call in calls))
    counts = {step.binding.target for size in sizes for step in size.upstream if step.binding}
    changes = []
    for use in uses:
        place = unshared_definition(use, lambda other: not other.binding or other.binding.target not in counts)
        is_one_too_many = blank == ctc.blank - 1 and not place.is_literal
        changes.append(replace(place, f"{place.operand} - 1" if is_one_too_many else str(blank)))
    return FixDraft(f"Set the blank id to {blank}", list(dict.fromkeys(changes)))


def blank_uses(blank: Expr, ctx: Context) -> List[Expr]:
    """Return the blank id of a `forward_backward` call, and each place where `tokensToIgnore` repeats it."""
    ignored = filter(None, (call["tokensToIgnore"] for call in ctx.calls("cntk.edit_distance_error")))
    return [blank, *(token for tokens in ignored for token in tokens.origin.items if token.text == blank.text)]
