"""Tell whether the user has a label for each step or for each sequence, as far as the notebook's data shows it."""

from itertools import islice
from typing import Any, Iterator, List, NamedTuple, Optional

from cntk_nbhelp.facts.feed import data_written_for
from cntk_nbhelp.facts.inputs import declared_shape, named_inputs
from cntk_nbhelp.facts.readers import CTF, all_readers
from cntk_nbhelp.files.ctf import fields_by_name
from cntk_nbhelp.files.opening import head_of
from cntk_nbhelp.ruleapi import ErrorContext, Expr, code, live

from ._batches import count_of, holds_samples_for, holds_steps_for, lengths_of, sequences_in


class LabelLayout(NamedTuple):
    is_per_step: bool
    evidence: str


def label_layout(ctx: ErrorContext, labels: Any) -> Optional[LabelLayout]:
    """Return what the surest evidence says, or None if there is none yet."""
    sources = (_from_feeds, _from_files, _from_variables, _from_pending_code, _from_raw_tags, _from_shared_size)
    return next((layout for source in sources for layout in source(ctx, labels)), None)


def _from_feeds(ctx: ErrorContext, labels: Any) -> Iterator[LabelLayout]:
    for data in _unencoded_data(ctx, labels):
        if holds_samples_for(data.value, labels):
            yield _layout_held_by(code(data.text), is_per_step=False)
        elif holds_steps_for(data.value, labels):
            yield _layout_held_by(code(data.text), is_per_step=True)


def _from_files(ctx: ErrorContext, labels: Any) -> Iterator[LabelLayout]:
    """Yield the layout of the one field of a CTF file that has the size of the labels."""
    for reader in all_readers(ctx, CTF):
        streams = [stream for stream in reader.streams if type(stream.shape.value) is int]
        fitting = [stream for stream in streams if (stream.shape.value,) == labels.shape]
        if len(fitting) != 1 or not reader.file.text:
            continue
        field = fitting[0].field.text or fitting[0].name
        lines = head_of(reader.file.value).lines
        counts = {name: len(fields) for name, fields in fields_by_name(lines).items() if name[:1] != "#"}
        has_sequence_ids = bool(lines) and lines[0].text.lstrip()[:1].isdigit()
        if field in counts and has_sequence_ids:
            holder = f"The field {code(field)} of {code(reader.file.value)}"
            yield _layout_held_by(holder, is_per_step=counts[field] == max(counts.values()))


def _from_variables(ctx: ErrorContext, labels: Any) -> Iterator[LabelLayout]:
    """Yield the layout of data that fits the labels, beside a batch of as many sequences that fits another input."""
    features = [other for other in named_inputs(ctx) if not live.same(other, labels)]
    variables = [(name, value) for name, value in ctx.variables if "[" not in name or "['" in name]
    batches = [value for _, value in variables if any(holds_steps_for(value, feature) for feature in features)]
    counts = set(map(count_of, batches))
    for name, value in variables:
        ctx.check_deadline()
        if holds_samples_for(value, labels) and count_of(value) in counts:
            yield _layout_held_by(code(name), is_per_step=False)
    for name, value in reversed(variables):
        ctx.check_deadline()
        lengths = lengths_of(value) if holds_steps_for(value, labels) else []
        if lengths and any(other is not value and lengths_of(other) == lengths for other in batches):
            yield _layout_held_by(code(name), is_per_step=True)


def _from_pending_code(ctx: ErrorContext, labels: Any) -> Iterator[LabelLayout]:
    """Yield a layout for labels that are yet to be computed: those for steps are built one sequence at a time."""
    for data in _unencoded_data(ctx, labels):
        element = data.origin.element
        if element and not _is_one_label(element):
            yield LabelLayout(
                True, f"{code(data.text)} is built one sequence at a time, so it seems to label each step."
            )


def _from_raw_tags(ctx: ErrorContext, labels: Any) -> Iterator[LabelLayout]:
    """Yield a layout for sequences of tokens that have a tag beside each, of as many kinds as there are classes."""
    variables = ((name, value) for name, value in ctx.variables if "[" not in name and type(value) in (list, tuple))
    columns = [(name, column) for name, value in variables for column in _token_columns(ctx, value)]
    for name, tags in columns:
        ctx.check_deadline()
        kinds, lengths = {tag for row in tags for tag in row}, lengths_of(tags)
        beside = (other for _, other in columns if lengths_of(other) == lengths)
        could_be_tags = (len(kinds),) == labels.shape and len(set(lengths)) > 1
        if could_be_tags and any(len({token for row in other for token in row}) > len(kinds) for other in beside):
            yield LabelLayout(True, f"{code(name)} has one of {len(kinds)} labels for each step of a sequence.")


def _token_columns(ctx: ErrorContext, data: Any) -> List[Any]:
    """Return the batches of strings or whole numbers in `[tokens]`, `[(tokens, tags)]` or `[[(token, tag)]]`."""
    ctx.check_deadline()
    rows = sequences_in(data)
    if rows and _are_tokens(rows):
        return [rows]
    if not all(type(row) in (list, tuple) and all(type(part) in (list, tuple) for part in row) for row in rows):
        return []
    sides = (list(column) for each in (rows, [list(zip(*row)) for row in rows]) for column in islice(zip(*each), 3))
    return list(filter(_are_tokens, sides))


def _are_tokens(rows: List[Any]) -> bool:
    return all(type(row) in (list, tuple) and all(type(token) in (str, int) for token in row) for row in rows)


def _from_shared_size(ctx: ErrorContext, labels: Any) -> Iterator[LabelLayout]:
    """Yield a layout for labels that are sized by the same setting as the steps, as those of a language model are."""
    size = declared_shape(ctx, labels)
    if not size or not size.is_reference:
        return
    for steps in filter(live.has_sequence_axis, named_inputs(ctx)):
        other = declared_shape(ctx, steps)
        if other and other.origin == size.origin and not live.same(steps, labels):
            reason = f"{ctx.label(labels)} is sized by the same {code(size.text)} as a step of {ctx.label(steps)}"
            yield LabelLayout(True, f"{reason}, so it seems to label each step.")


def _is_one_label(element: Expr) -> bool:
    """Return whether an item looks like `label`, `[a, b]`, `a if test else b`, `int(label)` or `eye[label]`."""
    if element.index:
        return element.index.is_name or element.index.is_literal or element.index.is_call_of("builtins.int")
    return element.is_name or element.is_list or element.test is not None or element.is_call_of("builtins.int")


def _layout_held_by(holder: str, is_per_step: bool) -> LabelLayout:
    return LabelLayout(is_per_step, f"{holder} holds one label for each {'step' if is_per_step else 'sequence'}.")


def _unencoded_data(ctx: ErrorContext, variable: Any) -> Iterator[Expr]:
    """Yield what the notebook's dicts pair with this input, whether or not they have run, before any `one_hot`."""
    for data in data_written_for(ctx, variable):
        yield (data.origin["batch"] if data.origin.is_call_of("cntk.Value.one_hot") else None) or data
