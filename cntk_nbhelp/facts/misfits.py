"""Find the fed data that a change of layout or type would make fit, and write the code for that change."""

from typing import Any, Iterator, List, NamedTuple, Optional, Sequence

from cntk_nbhelp.facts import fed_data
from cntk_nbhelp.facts.fed_data import AS_IT_IS, CHANNELS_FIRST, ONE_HOT, RESHAPE, TRANSPOSE, has_accepted_type
from cntk_nbhelp.facts.feed import Feed, FeedItem
from cntk_nbhelp.facts.sources import sources_of
from cntk_nbhelp.ruleapi import UNKNOWN, Expr, TextEdit, edits, live, ref, uses

MAX_CLASSES_LISTED = 30


class Misfit(NamedTuple):
    """One input's data, and the change of layout that makes it fit."""

    item: FeedItem
    shape: live.Shape
    layout: str
    classes: Sequence[Any] = ()  # For ONE_HOT, these are the labels that the positions stand for.


def misfits_in(feed: Feed) -> Iterator[Misfit]:
    """Yield each input's data whose fitting layout is known. Data that fits already has the layout AS_IT_IS."""
    for item in feed.used:
        shape, sample = fed_data.data_shape(item.data), item.variable.shape
        if shape is None or 0 in shape:
            continue
        if live.has_sequence_axis(item.variable):
            if shape[len(shape) - len(sample) :] == sample:
                yield Misfit(item, shape, AS_IT_IS)
            continue
        count = fed_data.other_count(feed, item)
        classes = _classes_of(item, shape, count)
        layout = ONE_HOT if classes else fed_data.layout_for(shape, sample, count)
        if layout == AS_IT_IS and type(item.data) is list and len(shape) == len(sample) > 1 and shape[0] == 1:
            layout = RESHAPE  # The items of a list are samples, so the list itself is no channel axis.
        if layout:
            yield Misfit(item, shape, layout, classes)


def conversions(feed: Feed) -> List[TextEdit]:
    """Return the edits to one feed that make its data fit."""
    return [change for misfit in misfits_in(feed) for change in converted_where_fed(misfit)]


def converted_where_fed(misfit: Misfit) -> List[TextEdit]:
    """Return the edits that convert the data in the feed itself; none if it needs none, or cannot be converted."""
    item, written = misfit.item, misfit.item.data_code
    is_convertible = _classes_code(misfit) if misfit.classes else not fed_data.holds_text(item.data)
    if written is None or _is_own_value(item.data, written) or not is_convertible:
        return []
    listed = written.items if written.is_list and type(item.data) is list else []
    if misfit.layout == RESHAPE and len(listed) == 1:
        layout = AS_IT_IS if fed_data.fits(misfit.shape[1:], item.variable.shape) else RESHAPE
        inner = misfit._replace(item=item._replace(data=item.data[0]), layout=layout)
        return [edits.replace(written, converted(inner, listed[0]))]
    if misfit.layout == CHANNELS_FIRST and listed and len(listed) == len(item.data):
        images = [item._replace(data=image, data_code=part) for image, part in zip(item.data, listed)]
        return [edit for each in images for edit in converted_where_fed(Misfit(each, misfit.shape[1:], misfit.layout))]
    text = converted(misfit, written)
    return [] if text == written.operand else [edits.replace(written, text)]


def converted(misfit: Misfit, written: Expr) -> str:
    """Return the code that converts an expression which holds such data."""
    variable, data, layout = misfit.item.variable, misfit.item.data, misfit.layout
    dtype, contiguous = ref(f"numpy.{live.dtype_text(variable)}"), ref("numpy.ascontiguousarray")
    if layout == ONE_HOT:
        return _one_hot(misfit, written, dtype)
    text = written.operand
    if live.is_sparse_matrix(data):
        if layout == TRANSPOSE or data.format != "csr":
            text += ".T.tocsr()" if layout == TRANSPOSE else ".tocsr()"
        return text if has_accepted_type(data) else f"{text}.astype({dtype})"
    if layout == TRANSPOSE and written.owner and written.spelling == "T":
        return converted(misfit._replace(layout=AS_IT_IS), written.owner)

    is_list_of_arrays = type(data) is list and all(type(part) is list or has_accepted_type(part) for part in data)
    if live.is_array(data):
        text = text if has_accepted_type(data) else f"{text}.astype({dtype})"
    elif not live.is_cntk(data, "Value") and not (layout == AS_IT_IS and is_list_of_arrays):
        function = ref("numpy.asarray") if layout in (TRANSPOSE, CHANNELS_FIRST) else contiguous
        text = edits.wrap(written, function, f"dtype={dtype}").text

    if layout == RESHAPE:
        text += f".reshape({', '.join(map(str, (-1, *variable.shape)))})"
    elif layout == TRANSPOSE:
        text = f"{contiguous}({text}.T)"
    elif layout == CHANNELS_FIRST:
        text = f"{contiguous}({text}.transpose{(2, 0, 1) if len(misfit.shape) == 3 else (0, 3, 1, 2)})"
    if variable.is_sparse and not live.is_cntk(data, "Value") and not live.has_sequence_axis(variable):
        text = f"{ref('scipy.sparse.csr_matrix')}({text})"
    return text


def _is_own_value(data: Any, written: Expr) -> bool:
    """Return whether the user made a CNTK Value, which has none of an array's methods."""
    is_made = written.value is not UNKNOWN or written.origin.target.startswith(("cntk.Value", "cntk.asvalue"))
    return live.is_cntk(data, "Value", "NDArrayView", "MinibatchData") and is_made


def _one_hot(misfit: Misfit, written: Expr, dtype: str) -> str:
    variable, data = misfit.item.variable, misfit.item.data
    size = variable.shape[0]
    if list(misfit.classes) not in (list(range(size)), list(range(1, size + 1))):
        rows = f"({ref('numpy.reshape')}({written.operand}, (-1, 1)) == {_classes_code(misfit)}).astype({dtype})"
        return f"{ref('scipy.sparse.csr_matrix')}({rows})" if variable.is_sparse else rows
    if live.is_array(data) and data.dtype.kind in "iu":
        ids = written.operand
    elif live.is_array(data) or live.is_cntk(data, "Value"):
        ids = f"{written.operand}.astype(int)"
    else:
        ids = f"{ref('numpy.asarray')}({written.operand}, dtype=int)"
    if len(misfit.shape) > 1:
        ids += ".ravel()"
    if misfit.classes[0] == 1:
        ids += " - 1"
    if variable.is_sparse:
        return f"{ref('scipy.sparse.eye')}({size}, dtype={dtype}, format='csr')[{ids}]"
    return f"{ref('numpy.eye')}({size}, dtype={dtype})[{ids}]"


def _classes_of(item: FeedItem, shape: live.Shape, count: Optional[int]) -> List[Any]:
    """Return the label for each position of the input's one-hot vector, or nothing if the data is not such labels."""
    size = item.variable.shape[0] if len(item.variable.shape) == 1 else 0
    if size < 2 or not shape or shape[1:] not in ((), (1,)):
        return []
    if shape[0] != count and (count is not None or shape[0] < 2 * size):
        return []
    labels = _distinct_labels(item.data)
    if not labels:
        return []
    # One minibatch may lack some classes, and so hide that they start at 1.
    for source in sources_of(item.data_code):
        whole = fed_data.data_shape(source.value) or (0,)
        if whole[0] > shape[0] and whole[1:] in ((), (1,)) and set(labels) <= set(_distinct_labels(source.value)):
            labels = _distinct_labels(source.value)
            break
    for numbers in (range(size), range(1, size + 1)):
        if set(labels) <= set(numbers):
            return list(numbers)
    return labels if len(labels) == size <= MAX_CLASSES_LISTED else []


def _classes_code(misfit: Misfit) -> str:
    """Return an expression for the classes in order, or nothing. Names are the user's data, and are never written."""
    classes, written = list(misfit.classes), misfit.item.data_code
    if type(classes[0]) is not str:
        return str(classes)
    holders = [name for name in sources_of(written) if not name.enclosing("def", "lambda")]
    for holder in filter(None, (*reversed(holders), written)):
        if uses.is_steady(holder) and _distinct_labels(holder.value) == classes:
            return f"{ref('numpy.unique')}({holder.text})"
    return ""


def _distinct_labels(data: Any) -> List[Any]:
    """Return the distinct values in order, if all are whole numbers or all are strings."""
    values = fed_data.leading_values(data)
    if all(type(value) is str for value in values):
        return sorted(set(values))
    is_whole = all((type(value) is bool or live.is_number(value)) and value % 1 == 0 for value in values)
    return sorted(set(map(int, values))) if is_whole else []
