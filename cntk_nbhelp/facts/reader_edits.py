"""Edits that several rules about readers share."""

import textwrap
from typing import Iterator, List, Optional

from cntk_nbhelp.context.base import Context
from cntk_nbhelp.edits import insert_before, replace, set_argument, set_value, wrap
from cntk_nbhelp.prose import code as code_span
from cntk_nbhelp.semantic import roles
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.uses import is_set_before, other_uses, runs_of, unshared_definition
from cntk_nbhelp.syntax.changes import TextEdit

from .layers import last_layer_sizes
from .readers import Stream, all_readers
from .strings import text_of

OPEN = ("builtins.open", "io.open", "_io.open", "codecs.open", "gzip.open")

_WRITING_METHODS = ("write", "writelines", "write_text", "write_bytes", "tofile", "to_csv")


def shape_words(stream: Stream) -> str:
    """Return a stream's size as the user set it: "8", or "`input_dim`, which is 8"."""
    trail = stream.shape.code.trail if stream.shape.code else []
    named = [step for step in trail if step.is_reference] or [step for step in trail if not step.is_literal]
    return f"{code_span(named[-1].text)}, which is {stream.shape.value}" if named else str(stream.shape.value)


def resize_stream(stream: Stream, size: int, ctx: Context) -> List[TextEdit]:
    """Return the edits that resize a stream, its twins in other readers, and the inputs that are made for it."""
    if stream.shape.code is None:
        return []
    old = stream.shape.value
    alike = [other for reader in all_readers(ctx) for other in reader.streams if _has_size(other.shape.code, old)]
    twins = [other.shape.code for other in alike if _is_twin(other, stream)]
    rivals = [other for other in alike if not _is_twin(other, stream)]  # These are right to have the old size.
    declared, everywhere = mapped_sizes(stream, ctx), _input_sizes(ctx)
    if not declared and not rivals and not any(_has_size(each, size) for each in everywhere):
        declared = everywhere  # No input map shows them yet.
    inputs = [each for each in declared if _has_size(each, old)]
    sites = [stream.shape.code, *filter(None, twins), *inputs]
    if inputs and not rivals:
        sites += [units for units in last_layer_sizes(ctx) if _has_size(units, old)] + _weight_sizes(inputs, ctx)
    pinned = {rival.shape.origin for rival in rivals}
    places = [
        unshared_definition(site) if site.origin in pinned or _shapes_the_data(site) else site.origin for site in sites
    ]
    return [replace(place, size_expression(place, size, ctx)) for place in dict.fromkeys(places)]


def mapped_sizes(stream: Stream, ctx: Context) -> List[Expr]:
    """Return the sizes of the inputs that an input map gives this stream to."""
    pairs = (pair for root in ctx.cells_with(stream.name) for mapping in root.find("dict") for pair in mapping.pairs)
    keys = (key for key, value in pairs if stream.name in (value.spelling, text_of(value.index, ctx)))
    return list(filter(None, (_size_of(key.origin) for key in keys)))


def size_expression(place: Expr, size: int, ctx: Context) -> str:
    """Return a size as the user would write it here: by a name that an input is declared with, `n + 1`, or digits."""
    if place.operator in ("+", "-") and _has_size(place.operands[0], size):
        return place.operands[0].text
    for each in _input_sizes(ctx):
        if each.is_name and not each.is_local and is_set_before(each, place) and _has_size(each, size):
            return each.text
    is_one_short = (place.is_call or place.is_name) and _has_size(place, size - 1)
    return f"{place.text} + 1" if is_one_short else str(size)


def set_option(call: Expr, parameter: str, text: str) -> TextEdit:
    """Return the edit that sets an argument: as `set_value` does if the call passes one, or else as a new keyword."""
    passed = call[parameter]
    return set_value(passed, text) if passed else set_argument(call, parameter, text)


def frame_mode_off(source: Expr) -> List[TextEdit]:
    """Return the edits that turn off `frame_mode` in a `MinibatchSource(...)` and in like calls in its cell."""
    own = source["frame_mode"]
    if own is None:
        return []
    others = filter(None, (call["frame_mode"] for call in source.root.calls(roles.MINIBATCH_SOURCE)))
    return [set_value(each, "False") for each in dict.fromkeys([own, *others]) if each.text == own.text]


def read_through(function: str, definition: str, paths: List[Expr], *more_arguments: str) -> List[TextEdit]:
    """Return the edits that define a function which writes a corrected copy of a file, and wrap each path in it."""
    first = min(paths, key=lambda path: path.position)
    top = next(statement for statement in first.root.body if statement.contains(first))
    lines = textwrap.dedent(definition).strip("\n") + "\n"
    return [insert_before(top, lines), *(wrap(path, function, *more_arguments) for path in dict.fromkeys(paths))]


def openings_for_writing(path: str, ctx: Context) -> Iterator[Expr]:
    """Yield the notebook's calls that write this file."""
    for written in [*ctx.calls(*OPEN, "numpy.savetxt"), *ctx.calls_spelled("write_text", "to_csv")]:
        for call in runs_of(written):
            file = call.argument(0, "file", "filename", "fname", "path_or_buf")
            mode = text_of(call.argument(1, "mode"), ctx) or ""
            writes = not call.is_call_of(*OPEN) or "w" in mode or "a" in mode
            if writes and text_of(call.receiver if call.is_method_call("write_text") else file, ctx) == path:
                yield call


def _has_size(code: Optional[Expr], size: object) -> bool:
    return code is not None and type(code.value) is int and code.value == size


def _is_twin(other: Stream, stream: Stream) -> bool:
    return other.name == stream.name or (bool(stream.field.text) and other.field.text == stream.field.text)


def _size_of(declaration: Expr) -> Optional[Expr]:
    shape = declaration["shape"] if declaration.is_call_of(*roles.INPUTS) else None
    return shape.items[0] if shape and len(shape.items) == 1 else shape


def _input_sizes(ctx: Context) -> List[Expr]:
    return list(filter(None, map(_size_of, ctx.calls(*roles.INPUTS))))


def _weight_sizes(inputs: List[Expr], ctx: Context) -> List[Expr]:
    """Return the sizes of the user's own parameters that are written as one of these inputs' sizes is."""
    texts = {size.text for size in inputs if not size.is_literal}
    shapes = filter(None, (call["shape"] for call in ctx.calls(*roles.PARAMETERS)))
    sizes = (size for shape in shapes for size in shape.items or [shape])
    return [size for size in sizes if size.text in texts and not size.enclosing_function]


def _shapes_the_data(site: Expr) -> bool:
    """Return whether a constant behind this size is also used to write files, which would change with it."""
    constants = (step for step in site.trail if step.binding and not step.binding.target.enclosing_function)
    earlier = (use for step in constants for use in other_uses(step) if use.statement.precedes(site))
    return any(
        call.contains(use) or use.precedes(call)
        for use in earlier
        for call in use.root.calls()
        if call.is_method_call(*_WRITING_METHODS) or call.is_call_of(*OPEN, "numpy.savetxt")
    )
