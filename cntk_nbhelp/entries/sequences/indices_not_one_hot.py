from typing import Any, List, Optional

from cntk_nbhelp.facts.feed import Feed, FeedItem, feed_of, pending_feeds
from cntk_nbhelp.facts.inputs import declaration
from cntk_nbhelp.facts.misfits import conversions
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, TextEdit, edits, live, ref

from ._axes import how_declared
from ._batches import data_label, flattened, format_lengths, indices_in, is_integer, lengths_of
from ._one_hot import size_code
from ._steps import is_recurrent

MAX_DENSE_CLASSES = 2000  # Beyond this, `np.eye` takes too much memory.


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report sequences of token indices that are fed to an input of one-hot vectors."""
    feed = feed_of(ctx)
    items = _fed_indices(feed) if feed else []
    if feed is None or not items:
        return None
    item, size, rows = items[0], items[0].variable.shape[0], _indices(items[0])
    low, high = min(flattened(rows)), max(flattened(rows))
    fits = low >= 0 and high < size
    later = [each for other in pending_feeds(ctx) for each in _fed_indices(other)]
    changes = [change for each in (*items, *later) for change in _encoded(ctx, each)] if fits else []
    if changes:  # Class numbers for the labels would fail next.
        places = {(change.cell, change.start) for change in changes}
        changes += [change for change in conversions(feed) if (change.cell, change.start) not in places]
    return ctx.finding(
        at=item.data_code,
        fixes=[ctx.fix("convert", changes, data=[data_label(ctx, each) for each in items])] if changes else (),
        evidence=[how_declared(ctx, item.variable)],
        data=data_label(ctx, item),
        input=item.variable,
        size=size,
        lengths=format_lengths(list(map(len, rows))),
        low=low,
        high=high,
        limit=None if fits else size - 1,
    )


def _fed_indices(feed: Feed) -> List[FeedItem]:
    """Return the items of a feed whose data are indices."""
    root = feed.target
    if not live.is_cntk(root, "Function"):
        root = root.loss_function if live.is_cntk(root, "Trainer") else root.evaluation_function
    embedded = [operand for step in live.operations(root) if step.op_name == "Embedding" for operand in step.inputs]
    # Beside a batch of several sequences, a flat list is one label for each of them.
    is_batch = any(len(lengths_of(item.data)) > 1 for item in feed.used)
    items = [item for item in feed.used if _indices(item) and not (is_batch and _is_one_sequence(item.data))]
    return [
        item
        for item in items
        if item.variable.is_sparse or item.variable in embedded or not _could_be_values(item, root)
    ]


def _could_be_values(item: FeedItem, root: Any) -> bool:
    """Return whether whole numbers could as well be the values of the steps, for an input that need not take tokens."""
    rows, size = _indices(item), item.variable.shape[0]
    numbers = set(flattened(rows))
    if all(len(row) == size for row in rows) or min(numbers) < 0 or max(numbers) >= size:
        return True
    # Floats may be whole by chance, as in a table of counts, or as flags that take only two values.
    are_floats = not _indices(item, or_floats=False)
    return are_floats and (len(numbers) <= 2 or not is_recurrent(root) or live.is_array(item.data))


def _indices(item: FeedItem, or_floats: bool = True) -> List[List[int]]:
    """Return the token indices in each sequence of an item's data, or none if it holds no such indices."""
    shape = item.variable.shape
    if not live.has_sequence_axis(item.variable) or len(shape) != 1 or shape[0] < 2:
        return []
    rows = indices_in([item.data] if _is_one_sequence(item.data) else item.data, or_floats)
    are_vectors = len(set(map(len, rows))) == 1 and set(flattened(rows)) <= {0, 1}
    return [] if are_vectors else rows


def _is_one_sequence(data: Any) -> bool:
    return (type(data) is list or (live.is_array(data) and data.ndim == 1)) and len(data) > 0 and is_integer(data[0])


def _encoded(ctx: ErrorContext, item: FeedItem) -> List[TextEdit]:
    """Return the edits that encode the indices. An input with many classes is made sparse for that."""
    variable, data, call = item.variable, item.data_code, declaration(ctx, item.variable)
    if data is None:
        return []
    size = size_code(ctx, variable)
    if not variable.is_sparse and variable.shape[0] <= MAX_DENSE_CLASSES:
        return [edits.replace(data, _as_dense(data, item.data, size))]
    change = edits.replace(data, _as_sparse(data, item.data, size))
    if variable.is_sparse:
        return [change]
    return [edits.set_argument(call, "is_sparse", "True"), change] if call else []


def _is_flat(steps: Any) -> bool:
    return live.is_array(steps) and steps.ndim == 1 and steps.dtype.kind in "iu"


def _as_sparse(data: Expr, value: Any, size: str) -> str:
    batch, rows = (f"[{data.text}]", [value]) if _is_one_sequence(value) else (data.text, value)
    # `Value.one_hot` takes a list of flat arrays, or of lists of Python's own integers.
    is_listed = type(rows) is list or (live.is_array(value) and value.ndim == 2)
    if not (is_listed and all(_is_flat(row) or all(type(index) is int for index in row) for row in rows)):
        batch = f"[{ref('numpy.ravel')}(steps).astype(int) for steps in {batch}]"
    return f"{ref('cntk.Value')}.one_hot({batch}, {size})"


def _as_dense(data: Expr, value: Any, size: str) -> str:
    eye = f"{ref('numpy.eye')}({size}, dtype={ref('numpy.float32')})"
    if _is_one_sequence(value):
        return f"[{eye}[{data.text}]]"
    first = next(iter(value))
    if type(first) is not list and not _is_flat(first):
        return f"[{eye}[{ref('numpy.ravel')}(steps).astype(int)] for steps in {data.text}]"
    if data.is_list and len(data.items) == 1:
        return f"[{eye}[{data.items[0].text}]]"
    return f"[{eye}[steps] for steps in {data.text}]"
