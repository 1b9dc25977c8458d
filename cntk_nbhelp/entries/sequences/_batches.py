"""Read batches of sequences as users hold them: in lists, arrays and Values."""

from typing import Any, List, Sequence

from cntk_nbhelp.facts.feed import FeedItem
from cntk_nbhelp.ruleapi import ErrorContext, code, counted, live

MAX_SEQUENCES = 2000


def is_integer(value: Any) -> bool:
    return type(value) is int or (live.is_numpy_scalar(value) and value.dtype.kind in "iu")


def sequences_in(data: Any) -> List[Any]:
    """Return the first MAX_SEQUENCES sequences of a batch, or none if its items are not sequences."""
    if live.package_of(type(data)) == "pandas" and live.type_name(data) == "Series":
        data = data.values
    items = list(data[:MAX_SEQUENCES]) if _has_items(data) else []
    return items if all(_has_items(item) or live.is_sparse_matrix(item) for item in items) else []


def _has_items(data: Any) -> bool:
    return type(data) in (list, tuple) or (live.is_array(data) and data.ndim > 0)


def count_of(data: Any) -> int:
    return len(data) if type(data) in (list, tuple) else data.shape[0]


def _is_value(data: Any) -> bool:
    return live.is_cntk(data, "Value") and data.is_valid


def lengths_of(data: Any) -> List[int]:
    """Return the number of steps in each sequence, or nothing if that cannot be told."""
    if live.is_cntk(data, "MinibatchData"):
        steps, rest = divmod(data.num_samples, data.num_sequences or 1)
        equal = [] if rest else [steps] * data.num_sequences
        try:
            return (_masked_lengths(data.data) or equal) if data.num_samples > data.num_sequences else equal
        except RuntimeError:  # Truncated sequences cannot be unpacked.
            return []
    if _is_value(data) and len(data.shape) > 1:
        return _masked_lengths(data) or [data.shape[1]] * data.shape[0]
    return list(map(count_of, sequences_in(data)))


def _masked_lengths(value: Any) -> List[int]:
    mask: Any = getattr(value, "mask", None)  # There is none if all the sequences are equally long.
    return (mask > 0).sum(axis=1).tolist() if live.is_array(mask) else []


def fed_lengths(item: FeedItem) -> List[int]:
    """Return the steps in each sequence as the input reads its data, which may lack an axis."""
    if (live.is_array(item.data) or _is_value(item.data)) and tuple(item.data.shape)[1:] == item.variable.shape:
        return [item.data.shape[0]]  # One array with no axis for the batch is a single sequence.
    items = sequences_in(item.data)
    if items and all(live.is_array(one) and one.shape == item.variable.shape for one in items):
        return [1] * len(items)  # A lone sample counts as a sequence of one step.
    return lengths_of(item.data)


def indices_in(data: Any, or_floats: bool = False) -> List[List[int]]:
    """Return the numbers in a batch of sequences, if these have one whole number at each step."""
    rows = []
    for sequence in sequences_in(data):
        if live.is_array(sequence) and sequence.shape[1:] in ((), (1,)) and _is_whole(sequence, or_floats):
            rows.append(sequence.ravel().astype(int).tolist())
        elif type(sequence) in (list, tuple) and all(map(is_integer, sequence)):
            rows.append([int(item) for item in sequence])
        else:
            return []
    return rows if any(rows) else []


def _is_whole(array: Any, or_floats: bool) -> bool:
    if array.dtype.kind == "f" and or_floats:
        return all(number.is_integer() for number in array.ravel().tolist())
    return array.dtype.kind in "iu"


def flattened(rows: List[List[Any]]) -> List[Any]:
    return [index for row in rows for index in row]


def holds_steps_for(data: Any, variable: Any) -> bool:
    """Return whether it is a batch of sequences whose steps are values, or one-hot indices, for this input."""
    shape = tuple(variable.shape)
    data = data.data if live.is_cntk(data, "MinibatchData") else data
    if _is_value(data):
        return tuple(data.shape)[2:] == shape
    items = sequences_in(data)
    if items and all(type(item) not in (list, tuple) and item.shape[1:] == shape for item in items):
        return True
    rows = [] if len(shape) != 1 or holds_samples_for(data, variable) else indices_in(data)
    return bool(rows) and max(flattened(rows)) < shape[0]


def holds_samples_for(data: Any, variable: Any) -> bool:
    """Return whether it holds one value, or one class number, for each sample."""
    shape = tuple(variable.shape)
    if live.is_array(data) and data.ndim == 1 and data.dtype.kind in "iuf":
        return shape == (1,) or data.dtype.kind != "f"
    if live.is_array(data) or live.is_sparse_matrix(data) or _is_value(data):
        return tuple(data.shape)[1:] == shape
    items = data[:MAX_SEQUENCES] if type(data) is list else []
    return bool(items) and all(is_integer(item) or (live.is_array(item) and item.shape == shape) for item in items)


def data_label(ctx: ErrorContext, item: FeedItem) -> str:
    return code(item.data_code.text) if item.data_code else f"the data for {ctx.label(item.variable)}"


def input_label(ctx: ErrorContext, item: FeedItem) -> str:
    return ctx.label(item.variable, code(item.key_code.text) if item.key_code else "")


def format_lengths(lengths: Sequence[int]) -> str:
    """Return as text the first few of a batch's lengths, or the one that they all have."""
    if len(lengths) > 2 and len(set(lengths)) == 1:
        return str(lengths[0])
    return ", ".join(map(str, lengths[:6])) + (", …" if len(lengths) > 6 else "")


def what_is_fed(ctx: ErrorContext, item: FeedItem, lengths: Sequence[int]) -> str:
    """Return a sentence of evidence about the sequences that an input gets, or nothing if they are not known."""
    source = f" from {code(item.data_code.text)}" if item.data_code else ""
    batch = f"{counted(len(lengths), 'sequence')}{source}, with {format_lengths(lengths)} steps"
    return f"{input_label(ctx, item)} gets {batch}." if lengths else ""
