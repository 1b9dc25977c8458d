"""Read what was fed (arrays, lists, pandas tables, images and CNTK's Values), and tell how its layout must change."""

from typing import Any, List, Optional

from cntk_nbhelp.facts.feed import Feed, FeedItem
from cntk_nbhelp.live.descriptions import Shape, element_count
from cntk_nbhelp.live.objects import is_table_in_memory
from cntk_nbhelp.ruleapi import live

MAX_VALUES_READ = 200_000
MAX_VALUES_COPIED = 10_000_000
MAX_ROWS_READ = 1000

AS_IT_IS, ONE_HOT, CHANNELS_FIRST, RESHAPE, TRANSPOSE = "as it is", "one-hot", "channels first", "reshape", "transpose"


def is_pandas(data: Any) -> bool:
    return live.package_of(type(data)) == "pandas" and live.type_name(data) in ("DataFrame", "Series")


def is_image(data: Any) -> bool:
    return live.package_of(type(data)) == "PIL" and "Image" in live.type_name(data)


def has_accepted_type(data: Any) -> bool:
    """Return whether it is an array of a type that CNTK converts by itself."""
    is_typed = live.is_array(data) or live.is_sparse_matrix(data)
    return is_typed and data.dtype in ("bool", "float16", "float32", "float64", "int")


def data_shape(data: Any) -> Optional[Shape]:
    """Return the shape that the data has, or would have as one array. It is None if the data is ragged."""
    if is_pandas(data) or live.is_cntk(data, "MinibatchData"):
        return tuple(data.shape)
    if is_image(data):
        bands = len(data.getbands())
        return (data.height, data.width, bands) if bands > 1 else (data.height, data.width)
    if type(data) in (list, tuple) and data and not live.is_number(data[0]):
        shapes = {data_shape(sample) for sample in (*data[:20], data[-1])}
        only = shapes.pop()
        return None if shapes or only is None else (len(data), *only)
    return None if live.is_cntk(data, "Variable", "Function") else live.shape_of(data)


def leading_values(data: Any) -> List[Any]:
    """Return the first values of the data, as Python's own numbers and strings."""
    if live.is_cntk(data, "Value") and data.is_valid and not data.is_sparse:
        data = data.asarray()
    elif is_pandas(data) and is_table_in_memory(data):
        data = data.iloc[: MAX_VALUES_READ // max(1, element_count(data.shape[1:]))].values
    if live.is_array(data):
        return data.flat[:MAX_VALUES_READ].tolist()
    values: List[Any] = []
    if type(data) not in (list, tuple):
        return values
    for item in data:
        values += leading_values(item) if live.is_array(item) or type(item) in (list, tuple) else [item]
        if len(values) >= MAX_VALUES_READ:
            break
    return values


def classes_needed(data: Any) -> int:
    """Return one more than the highest class in the first of some one-hot rows, or 0 if the data is no such rows."""
    if live.is_cntk(data, "Value") and data.is_valid and data.is_sparse:
        arrays = _sparse_rows(data)
    elif type(data) is list:
        arrays = data[:MAX_ROWS_READ]
    else:
        arrays = [data[:MAX_ROWS_READ]] if live.is_array(data) else []
    if not all(live.is_array(rows) and rows.ndim > 1 and rows.size and rows.dtype.kind in "fiu" for rows in arrays):
        return 0
    is_one_hot = all(((rows != 0).sum(axis=-1) == 1).all() for rows in arrays)
    return max((int(rows.nonzero()[-1].max()) + 1 for rows in arrays), default=0) if is_one_hot else 0


def _sparse_rows(value: Any) -> List[Any]:
    """Return a sparse Value's rows, less the padding, as one dense array. CNTK's `asarray` would build a graph."""
    view = value.data
    if element_count(value.shape) > MAX_VALUES_COPIED:
        return []
    dense = type(view)(value.shape, view.dtype, view.device)
    dense.copy_from(view)
    rows = dense.asarray().reshape(-1, value.shape[-1])
    return [rows[rows.any(axis=1)]]


def holds_text(data: Any) -> bool:
    """Return whether the data holds a string that is not a number."""
    return any(type(value) is str and not live.is_numeral(value) for value in leading_values(data))


def fits(shape: Shape, sample: Shape) -> bool:
    """Return whether CNTK takes data of this shape for an input without a sequence axis."""
    leading, trailing = shape[: len(shape) - len(sample)], shape[len(shape) - len(sample) :]
    sizes_agree = len(shape) >= len(sample) and all(want < 0 or want == got for want, got in zip(sample, trailing))
    return sizes_agree and leading[1:] in ((), (1,))


def sample_count(data: Any, variable: Any) -> int:
    """Return how many samples the data holds for an input, or 0 if it does not fit."""
    shape = data_shape(data)
    if shape is None or not fits(shape, variable.shape):
        return 0
    return shape[0] if len(shape) > len(variable.shape) else 1


def step_shape(data: Any, variable: Any) -> Optional[Shape]:
    """Return the shape of every step in a batch of sequences, whose lengths may differ."""
    rank = len(variable.shape)
    if not live.has_sequence_axis(variable):
        return None
    whole = data_shape(data)
    if whole is not None:
        return whole[2:] if len(whole) == rank + 2 else None
    shapes = {(data_shape(each) or ())[1:] for each in data[:20]} if type(data) is list else set()
    return min(shapes) if len(shapes) == 1 and len(min(shapes)) == rank else None


def batch_size(data: Any, variable: Any) -> int:
    """Return how many samples or whole sequences the data holds for an input, or 0 if it does not fit."""
    if step_shape(data, variable) == variable.shape:
        return (data_shape(data) or (len(data),))[0]
    return sample_count(data, variable)


def is_stream_for(stream: Any, variable: Any) -> bool:
    """Return whether it is a reader's stream whose samples have the input's size."""
    is_stream = live.is_cntk(stream, "StreamInformation")
    return is_stream and stream.m_sample_layout.total_size() == element_count(variable.shape)


def other_count(feed: Feed, item: FeedItem) -> Optional[int]:
    """Return how many samples the other inputs were given."""
    others = [other for other in feed.used if other is not item]
    counts = [sample_count(other.data, other.variable) for other in others]
    return next(filter(None, [*counts, *map(_likely_count, others)]), None)


def layout_for(shape: Shape, sample: Shape, count: Optional[int]) -> Optional[str]:
    """Return the change of layout that makes data fit. `count` is the number of samples of the other inputs."""
    if fits(shape, sample):
        return AS_IT_IS
    if len(sample) == 3 and len(shape) in (3, 4) and fits((shape[-1], *shape[-3:-1]), sample):
        return CHANNELS_FIRST
    if len(sample) == 1 and len(shape) == 2 and shape[0] == sample[0] and count in (None, shape[1]):
        return TRANSPOSE
    samples = _samples_after_reshape(shape, sample, count)
    return RESHAPE if samples and count in (None, samples) else None


def without_ones(shape: Shape) -> Shape:
    return tuple(size for size in shape if size != 1)


def _likely_count(item: FeedItem) -> int:
    """Return how many samples the data seems to hold, even if it does not fit its input."""
    shape = data_shape(item.data) or (len(item.data) if type(item.data) is list else 0,)
    is_transposed = len(shape) == 2 and shape[:1] == item.variable.shape
    return shape[1] if is_transposed else shape[0]


def _samples_after_reshape(shape: Shape, sample: Shape, count: Optional[int]) -> int:
    """Return how many samples a reshape would give, or 0 unless it keeps each one's values together and in order."""
    if min(sample, default=0) < 0:
        return 0
    wanted = without_ones(sample)
    for leading in (1, 0, 2):
        batch, given = shape[:leading], without_ones(shape[leading:])
        keeps_order = given == wanted or min(len(given), len(wanted)) == 1
        if element_count(given) == element_count(wanted) and keeps_order and len(without_ones(batch)) < 2:
            return element_count(batch)
    return count if count and shape == (count * element_count(sample),) else 0
