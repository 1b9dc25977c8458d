from functools import partial
from typing import Any, List, NamedTuple, Optional, Tuple

from cntk_nbhelp.facts.fed_data import batch_size, data_shape, step_shape
from cntk_nbhelp.facts.feed import FeedItem, inputs_fed
from cntk_nbhelp.facts.mixups import other_object, ranked, size_mixups
from cntk_nbhelp.facts.rebuild import is_global_before
from cntk_nbhelp.facts.sources import parameter_behind, sliced_from, sources_of
from cntk_nbhelp.facts.written_shapes import count_in_data
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, code, edits, handovers, live, loops, roles, uses

from ._describing import data_label, provenance
from ._partners import partners

MAX_FIXES = 3
MAX_STEPS = 10

_FILLERS = ("numpy.ones", "numpy.zeros", "numpy.full")
_NOISE = ("uniform", "normal", "rand", "randn")  # These are functions of `numpy.random`, and methods of a generator.


class Rows(NamedTuple):
    """The data that one input was given, as it is written, with its number of rows."""

    variable: Any
    written: Expr
    number: int


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report two inputs whose data fits them, but has different numbers of rows."""
    items = [item for item in inputs_fed(ctx) if _is_countable(item)]
    by_count = {batch_size(item.data, item.variable): item for item in reversed(items)}
    counts = list(dict.fromkeys(filter(None, (batch_size(item.data, item.variable) for item in items))))
    if len(counts) < 2:
        return None
    first, other = by_count[counts[0]], by_count[counts[1]]
    pair = [Rows(item.variable, item.data_code, n) for item, n in zip((first, other), counts) if item.data_code]
    return ctx.finding(
        at=other.data_code,
        fixes=_best_fixes(ctx, *pair) if len(pair) == 2 else [],
        evidence=[*provenance(ctx, first), *provenance(ctx, other)],
        first=data_label(ctx, first),
        other=data_label(ctx, other),
        first_count=counts[0],
        other_count=counts[1],
        inputs=[first.variable, other.variable],
    )


def _best_fixes(ctx: ErrorContext, *pair: Rows) -> List[FixDraft]:
    found = _pairing_fixes(ctx, *pair) or _cut_alike(ctx, *pair) or _other_data(*pair)
    return found or _other_set(ctx, *pair) or _same_slice(ctx, *pair)


def _is_countable(item: FeedItem) -> bool:
    """Return whether the data's samples can be counted. For a sequence input it must be a batch of sequences."""
    return not live.has_sequence_axis(item.variable) or step_shape(item.data, item.variable) == item.variable.shape


def _cut_alike(ctx: ErrorContext, *pair: Rows) -> List[FixDraft]:
    """Return the fix for an array that is taken whole, where the function that makes the batches cuts the other."""
    short, long = sorted(pair, key=lambda rows: rows.number)
    cuts, wholes = list(short.written.upstream), list(long.written.upstream)
    for cut in (each for each in cuts if each.owner and _is_minibatch(each) and _has_length(each.owner, long.number)):
        index = handovers.row_index(cut)
        for whole in (each for each in wholes if each.is_reference and each.scope == cut.scope):
            is_uncut = not (whole.holder and whole.holder.owner == whole and whole.holder.index)
            is_at_hand = index and all(uses.is_set_before(name, whole) for name in index.names())
            if index and is_uncut and is_at_hand and not index.calls() and _has_length(whole, long.number):
                text = f"{whole.text}[{index.text}]"
                return [ctx.fix("feed", edits.replace(whole, text), data=code(text), input=long.variable)]
    return []


def _other_set(ctx: ErrorContext, first: Rows, other: Rows) -> List[FixDraft]:
    """Return the fix for minibatches that are cut from two arrays of different lengths. The larger is for training."""
    short, long = sorted(map(_longest_arrays, (first, other)), key=lambda arrays: list(map(_length, arrays[:1])))
    if not short or _length(short[0]) == _length(long[0]):
        return []
    wrong, right = (short, long) if ctx.failed_in(*roles.TRAINING) else (long, short)
    choices = (other_object(each, partial(_has_shape, (_length(right[0]), *each.value.shape[1:]))) for each in wrong)
    return ranked(next(filter(None, choices), None))


def _longest_arrays(rows: Rows) -> List[Expr]:
    """Return the references to the longest of the arrays that the data is computed from."""
    arrays = [each for each in rows.written.upstream if each.is_reference and live.is_any_array(each.value)]
    return [each for each in arrays if _length(each) == max(map(_length, arrays))]


def _has_shape(shape: live.Shape, data: Any) -> bool:
    return live.is_any_array(data) and data.shape == shape


def _length(array: Expr) -> int:
    return int(array.value.shape[0]) if array.value.shape else 0


def _same_slice(ctx: ErrorContext, first: Rows, other: Rows) -> List[FixDraft]:
    """Return the fix for `X[n:], Y[:n]`. The slice that is written twice for one array is the wrong one."""
    cuts = [rows.written.origin for rows in _side_by_side(first, other)]
    right, wrong = sorted(cuts, key=lambda cut: sum(part.text == cut.text for part in cut.statement.parts))
    if not (right.index and wrong.index and right.index.bounds and wrong.index.bounds and right.holder == wrong.holder):
        return []
    text, variable = wrong.text_with({wrong.index: right.index.text}), (first, other)[cuts.index(wrong)].variable
    return [ctx.fix("feed", edits.replace(wrong, text), data=code(text), input=variable)]


def _has_length(data: Expr, length: int) -> bool:
    return (data_shape(data.value) or ())[:1] == (length,) or (type(data.value) is list and len(data.value) == length)


def _other_data(first: Rows, other: Rows) -> List[FixDraft]:
    """Return the fix that takes other data with the right number of rows, or makes the data with that many."""
    for rows, anchor in ((other, first), (first, other)):
        fits = partial(_has_rows, rows.variable, anchor.number)
        converted = sources_of(rows.written)[:1] if rows.written.is_call else []
        choice = next(filter(None, (other_object(use, fits) for use in (rows.written, *converted))), None)
        if choice:
            return choice.fixes
    one, two = (count_in_data(rows.written, rows.number) for rows in (first, other))
    return ranked(*size_mixups(one, other.number, two), *size_mixups(two, first.number, one))


def _has_rows(variable: Any, count: int, data: Any) -> bool:
    return live.is_any_array(data) and batch_size(data, variable) == count


def _pairing_fixes(ctx: ErrorContext, first: Rows, other: Rows) -> List[FixDraft]:
    """Return the fixes that resize, select or split one input's data so that its rows match the other's."""
    resized = _as_many_as(ctx, other, first) or _as_many_as(ctx, first, other)
    if resized:
        return [resized]
    pair = _side_by_side(first, other)
    sibling = _taken_alike(ctx, *pair)
    if sibling:
        return [sibling]
    # A minibatch is likelier to be right than a whole. Of two sets, the larger is for training.
    sign = -1 if ctx.failed_in(*roles.TRAINING) else 1
    right, wrong = sorted(pair, key=lambda rows: (0, 0) if _is_minibatch(rows.written) else (1, sign * rows.number))
    for anchor, rows in ((right, wrong), (wrong, right)):
        selection = _selected_in_place(anchor.written)
        if selection and not _selected_in_place(rows.written):
            return _selected_too(ctx, selection, rows)
    # Where the pair is made, the names that it is unpacked into hold only what is left from the last round.
    stale = [rows.written.text for rows in (first, other) if rows not in pair]
    fixes = _split_alike(ctx, pair[0].written, pair[1].written)
    fixes += _same_rows(ctx, right, wrong, stale) + _same_rows(ctx, wrong, right, stale)
    return fixes[:MAX_FIXES]


def _taken_alike(ctx: ErrorContext, first: Rows, other: Rows) -> Optional[FixDraft]:
    """Return the fix for `test.images` beside `train.labels`, or `sets['test'][0]` beside `sets['train'][1]`."""
    pairs = [(first, other), (other, first)]
    # A function is meant to work on what it is passed. Otherwise, the larger set is for training.
    sign = -1 if ctx.failed_in(*roles.TRAINING) else 1
    pairs.sort(key=lambda pair: (not any(map(parameter_behind, pair[0].written.names())), sign * pair[0].number))
    for anchor, rows in pairs:
        right, wrong, last = anchor.written.owner, rows.written.owner, rows.written.index
        if right and wrong and right.text != wrong.text and rows.written.statement == anchor.written.statement:
            if last:
                data = live.read_item(right.value, last.value)
            else:
                data = live.read_attribute(right.value, rows.written.spelling)
            if _has_rows(rows.variable, anchor.number, data) and not live.is_any_array(right.value):
                text = rows.written.text_with({wrong: right.text})
                return ctx.fix("feed", edits.replace(wrong, right.text), data=code(text), input=rows.variable)
    return None


def _side_by_side(first: Rows, other: Rows) -> Tuple[Rows, Rows]:
    """Return two arrays where they were last written as a pair: in a call, a `return` or a `yield`."""
    for _ in range(MAX_STEPS):
        one, two = _handed_over(first.written), _handed_over(other.written)
        if not (one and two and one.statement == two.statement):
            break
        if one.is_returned and one.holder and len(one.holder.items) > 2:
            break  # A split returns several pairs, and it is the user who picked these two.
        first, other = first._replace(written=one), other._replace(written=two)
    return first, other


def _handed_over(name: Expr) -> Optional[Expr]:
    """Return the expression that was passed, returned or yielded to a name."""
    binding = name.binding if name.is_name else None
    passed = binding and binding.source
    if binding and passed and (binding.target.is_parameter or (binding.unpacked and passed.is_returned)):
        return passed
    return loops.yielded_to(name)


def _fillers(data: Expr) -> List[Expr]:
    """Return the calls that make the data out of constants or noise."""
    noise = (f"numpy.random.{name}" for name in _NOISE)
    return data.origin.calls(*_FILLERS, *noise) + [call for call in data.origin.calls() if call.is_method_call(*_NOISE)]


def _as_many_as(ctx: ErrorContext, anchor: Rows, rows: Rows) -> Optional[FixDraft]:
    """Return the fix for constant labels or noise that are made for a full minibatch, beside a short one."""
    if anchor.written.calls() or _fillers(anchor.written):
        return None
    fillers = _fillers(rows.written)
    if not fillers:
        return None
    parts = (part for part in fillers[0].parts if not part.operands)
    sizes = [part for part in parts if not part.is_call and type(part.value) is int and part.value == rows.number]
    count = f"len({anchor.written.text})"
    if len(sizes) == 1 and rows.written.origin == rows.written:
        change = edits.replace(sizes[0], count)
    elif len(sizes) == 1 and anchor.number < rows.number:
        change = edits.replace(rows.written, f"{rows.written.operand}[:{count}]")
    else:
        return None
    return ctx.fix("as_many", change, input=rows.variable, count=code(count))


def _is_minibatch(data: Expr) -> bool:
    """Return whether the data is taken by an index that has a name in it, and so may vary."""
    index = handovers.row_index(data)
    return index is not None and bool(index.names())


def _selected_in_place(data: Expr) -> Optional[Expr]:
    """Return the right-hand side of `X = X[keep]`."""
    made, whole = data.origin, sliced_from(data.origin)
    return made if whole and made.assigned_to and made.assigned_to.text == whole.text else None


def _selected_too(ctx: ErrorContext, selection: Expr, rows: Rows) -> List[FixDraft]:
    """Return the fix for a mask of the other array's own length, which shows that the two belonged together."""
    mask, name = handovers.row_index(selection), rows.written
    if not (mask and live.is_array(mask.value)) or mask.value.shape != (rows.number,):
        return []
    if not (selection.is_top_level and is_global_before(name, selection.statement)):
        return []
    return [ctx.fix("select", edits.insert_after(selection, f"{name.text} = {name.text}[{mask.text}]"), data=name)]


def _same_rows(ctx: ErrorContext, anchor: Rows, rows: Rows, stale: List[str]) -> List[FixDraft]:
    """Return the fixes that feed, in place of `rows`, data that has the anchor's rows.

    `stale` names the arrays that must not be offered.
    """
    written, place = rows.written, _place_to_edit(rows.written, anchor.written.origin)
    # Feeding one of these would undo a split or a filter.
    wholes = [name.text for name in (*sources_of(written), *written.origin.names())]
    found = [text for text in partners(ctx, anchor.written, rows.variable, written) if text not in wholes]
    arrays = {text: text.partition("[")[0] for text in (*_own_rows(anchor.written, rows), *found)}
    unset = stale if place == written else [*stale, written.text]
    own = (sliced_from(written) or written).text
    texts = [text for text in arrays if arrays[text] not in unset]
    # Rows of the array that is fed come first, also under a name that holds just those rows.
    texts.sort(key=lambda text: arrays.get(ctx.expression(text).origin.text, arrays[text]) != own)
    return [ctx.fix("feed", edits.replace(place, text), data=code(text), input=rows.variable) for text in texts]


def _own_rows(anchor: Expr, rows: Rows) -> List[str]:
    """Return the anchor's index on data that is as long as the anchor's whole, even if no name holds that data."""
    index, whole = handovers.row_index(anchor), anchor.owner
    if not (index and whole and live.is_array(whole.value)) or anchor.statement != rows.written.statement:
        return []
    own, length = sliced_from(rows.written) or rows.written, whole.value.shape[:1]
    if not (live.is_array(own.value) and own.value.shape[:1] == length):
        own = rows.written
        if length != (rows.number,):
            return []
    return [] if index.calls() else [f"{own.operand}[{index.text}]"]


def _split_alike(ctx: ErrorContext, first: Expr, other: Expr) -> List[FixDraft]:
    """Return the fix for `zip(np.split(X, 4), np.split(Y, 5))`."""
    splits = filter(None, (loops.looped_over(each) for each in (first, other) if each.is_name))
    counts = [split.argument(1) for split in splits if split.is_call_of("numpy.split", "numpy.array_split")]
    if len(counts) != 2 or not (counts[0] and counts[1]) or counts[0].text == counts[1].text:
        return []
    return [ctx.fix("split", edits.replace(counts[1], counts[0].text), count=counts[0])]


def _place_to_edit(written: Expr, anchor: Expr) -> Expr:
    """Return where the data is taken, if that follows where the anchor is taken; otherwise where it is fed."""
    alias = next(iter(written.trail[1:]), written)
    if (
        alias.is_name
        and alias.assigned_to
        and handovers.row_index(anchor)
        and alias.cell is anchor.cell
        and anchor.precedes(alias)
    ):
        return alias  # It is `train_y = Y`, after `train_x = X[:n]`.
    taken = written.origin
    is_same_loop = taken.enclosing_loop is not None and taken.enclosing_loop == anchor.enclosing_loop
    return taken if is_same_loop and anchor.line <= taken.line else written
