"""Keep what a one-hot batch meant in the betas: a list of sequences, each step of which was a sample."""

from typing import List, Optional

from cntk_nbhelp.edits import prefix, swap
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.changes import TextEdit

from .kinds import NODE, kind_of
from .meaning import Meaning
from .usage import Usage

ONE_HOT = "cntk.Value.one_hot"
MOVED_STORY = "In the betas `one_hot` made a batch of data; that is now `cntk.Value.one_hot`."
STORY = "In the betas a one-hot batch of shape (1, N) was N samples; an input with no sequence axis needs (N, 1)."


def batch_of(call: Expr, usage: Usage) -> Optional[Expr]:
    """Return the indices that a call of some `one_hot` is given, unless they are a graph node."""
    use, batch = usage.uses.get(call.function), call.argument(0, "batch")
    is_one_hot = use is not None and use.route.path.endswith(".one_hot")
    return batch if is_one_hot and batch and kind_of(batch, usage) != NODE else None


def is_one_sequence(batch: Expr) -> bool:
    """Return whether a batch is written as a single row."""
    sizes = _reshape_sizes(batch.origin)
    return len(batch.origin.items) == 1 or (len(sizes) == 2 and sizes[0].text == "1")


def as_samples(batch: Expr) -> Optional[Meaning]:
    """Return the change that gives each index a row of its own, unless it has one."""
    origin, sizes = batch.origin, _reshape_sizes(batch.origin)
    rows = [origin.element] if origin.element else origin.items
    if (rows and all(len(row.items) == 1 for row in rows)) or (len(sizes) == 2 and sizes[1].text == "1"):
        return None
    if origin == batch and is_one_sequence(batch) and sizes:
        return Meaning(batch, STORY, swap(*sizes))
    end = TextEdit(batch.cell, batch.node.end, batch.node.end, " for index in row]")
    return Meaning(batch, STORY, [prefix(batch, "[[int(index)] for row in "), end])


def _reshape_sizes(code: Expr) -> List[Expr]:
    """Return the sizes that a `reshape` call is given, or none for other code."""
    if not code.is_method_call("reshape"):
        return []
    return code.positional[0].items if len(code.positional) == 1 else code.positional
