"""Find signs that the data is wrong rather than the input's declaration, and build the edits that change it."""

from itertools import permutations
from typing import Any, List, NamedTuple, Optional

from cntk_nbhelp.facts.fed_data import data_shape, is_pandas
from cntk_nbhelp.facts.feed import Feed, FeedItem, pending_feeds
from cntk_nbhelp.facts.written_shapes import makers_of, transposition
from cntk_nbhelp.ruleapi import ErrorContext, Expr, TextEdit, edits, handovers, live, ref, uses

MIN_ROWS = 5
MAX_ROWS = 2000


class StrayColumn(NamedTuple):
    """A column of the data that holds the labels or the row numbers, and so is no feature."""

    place: int
    reason: str  # This is the key of the phrase that tells what it holds.


def axis_order_for(item: FeedItem) -> Optional[TextEdit]:
    """Return the edit to the `transpose` behind the data that would make it fit, keeping equal sizes in order."""
    shape, sample = data_shape(item.data) or (), item.variable.shape
    written = next(filter(None, map(transposition, makers_of(item.data_code))), None)
    order = [each.value for each in written or ()]
    if not written or len(order) not in (len(sample), len(sample) + 1) or len(shape) < len(order):
        return None
    before = dict(zip(order, shape[-len(order) :]))
    fitting = (each for each in permutations(sorted(order)) if tuple(map(before.get, each))[-len(sample) :] == sample)
    right = next((each for each in fitting if len(order) == len(sample) or each[0] == order[0]), None)
    return edits.replace_run(written[0], written[-1], ", ".join(map(str, right))) if right else None


def broadcast_vector(item: FeedItem) -> Optional[Expr]:
    """Return the one flat array in the arithmetic that made a square table, where a column was meant."""
    rows, *columns = data_shape(item.data) or (0,)
    if item.variable.shape != (1,) or columns != [rows]:
        return None
    sums = (made for made in makers_of(item.data_code) if len(made.operands) == 2)
    flat = [each for made in sums for each in made.operands if each.is_reference and data_shape(each.value) == (rows,)]
    return flat[0] if len(flat) == 1 else None


def stray_column(feed: Feed, item: FeedItem) -> Optional[StrayColumn]:
    """Return the one column too many, if it numbers the rows or repeats what another input is fed."""
    data = item.data
    if not live.is_array(data) or data.ndim < 2 or item.variable.shape != (data.shape[-1] - 1,):
        return None
    rows = data[:MAX_ROWS] if data.ndim == 2 else data[:MAX_ROWS, 0]
    if rows.ndim != 2 or len(rows) < MIN_ROWS or rows.dtype.kind not in "fiu":
        return None
    targets = [_as_column(other.data) for other in feed.used if other is not item]
    varied = {place: column for place, column in enumerate(rows.T.tolist()) if len(set(column)) > 1}
    labels = [place for place, column in varied.items() if column in targets]
    if len(labels) == 1:
        return StrayColumn(labels[0], "label_column")
    counters = [place for place, column in varied.items() if _are_row_numbers(column)]
    return StrayColumn(counters[0], "index_column") if len(counters) == 1 else None


def _as_column(data: Any) -> List[Any]:
    """Return one number for each row: its only value, or the class of a one-hot row."""
    if not live.is_array(data) or data.ndim not in (1, 2) or data.dtype.kind not in "fiu":
        return []
    rows = data[:MAX_ROWS]
    return list((rows.ravel() if rows.shape[1:] in ((), (1,)) else rows.argmax(axis=1)).tolist())


def _are_row_numbers(column: List[Any]) -> bool:
    return all(value % 1 == 0 for value in column) and len(set(column)) == len(column)


def without_column(ctx: ErrorContext, item: FeedItem, stray: StrayColumn) -> List[TextEdit]:
    """Return the edits that leave a column out: where the columns are picked, or else in each feed."""
    written, width = item.data_code, item.data.shape[-1]
    if written is None:
        return []
    is_first, is_last = stray.place == 0, stray.place == width - 1
    sources = handovers.route(written)[-1].upstream if is_first or is_last else ()
    for part in sources:
        narrowed = _narrowed(part, is_first)
        if narrowed:
            return [narrowed]
        table = part.owner.value if part.owner and part.spelling == "values" else None
        if stray.reason == "index_column" and is_pandas(table) and (data_shape(table) or ())[1:] == (width,):
            return [edits.suffix(part, "[:, 1:]" if is_first else "[:, :-1]")]
    later = (each for feed in pending_feeds(ctx) for each in feed.used if live.same(each.variable, item.variable))
    places = [written, *(each.data_code for each in later if (data_shape(each.data) or ())[-1:] == (width,))]
    return [edits.wrap(place, ref("numpy.delete"), str(stray.place), "axis=-1") for place in places if place]


def without_slice(item: FeedItem) -> Optional[TextEdit]:
    """Return the edit that feeds whole rows in place of a slice of them, if those fit.

    Where other code also picks columns of that array, some of them may be the labels, and the slice is meant.
    """
    cut = item.data_code.origin if item.data_code else None
    whole = cut and cut.owner
    indices = cut.index.items if cut and cut.index else []
    if cut is None or whole is None or len(indices) != 2 or not indices[1].bounds:
        return None
    if not live.is_array(whole.value) or whole.value.shape[1:] != item.variable.shape:
        return None
    picks = (use.holder for use in uses.other_uses(whole))
    if any(pick and pick.index and pick.index.items for pick in picks):
        return None
    return edits.replace(cut, whole.text if indices[0].text == ":" else f"{whole.operand}[{indices[0].text}]")


def _narrowed(part: Expr, is_first: bool) -> Optional[TextEdit]:
    """Return the edit that takes the first or the last column out of a range such as `table[:, 1:5]`."""
    columns = part.index.items[-1] if part.index and part.index.items else None
    if columns is None or not columns.bounds or columns.bounds[2] or part.is_assigned:
        return None
    start, stop = (bound.value if bound else 0 for bound in columns.bounds[:2])
    if type(start) is not int or type(stop) is not int or not any(columns.bounds):
        return None
    texts = [bound.text if bound else "" for bound in columns.bounds[:2]]
    return edits.replace(columns, f"{start + 1}:{texts[1]}" if is_first else f"{texts[0]}:{stop - 1}")
