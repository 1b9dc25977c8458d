"""The values that an input, or an operation's index argument, was given."""

from typing import Any, Iterator, Optional, Tuple

from cntk_nbhelp.facts.feed import data_fed, fed_by_calling, streams_fed
from cntk_nbhelp.facts.readers import CTF, readers_of, source_call
from cntk_nbhelp.files.ctf import fields_by_name
from cntk_nbhelp.files.opening import head_of
from cntk_nbhelp.ruleapi import CellContext, Expr, live, loops, roles, uses

from ._weights import MAX_VALUES_READ, numpy

MAX_ITEMS = 1000

_DRAWING = ("permutation", "choice", "randint")  # NumPy has these as functions, and as methods of a generator.
_CONVERTING = ("numpy.array", "numpy.asarray", "numpy.ascontiguousarray", "numpy.split", "numpy.array_split")


def indices_given(call: Expr, argument: Expr, ctx: CellContext) -> Iterator[Tuple[Expr, int, int]]:
    """Yield the data, with its least and largest value. Indices that the graph computes are left out."""
    origin = argument.origin
    while origin.is_call_of("cntk.reshape", "cntk.squeeze") and origin.arguments:
        origin = origin.arguments[0].origin
    if origin.is_call_of(*roles.INPUTS):
        feeds = [*data_fed(ctx, *roles.FEEDING), *fed_by_calling(ctx)]
        given = [data for key, data in feeds if _is_for(key, data, origin, call, ctx)]
        given += [stream for key, stream in streams_fed(ctx) if key.origin == origin]
    else:
        given = [argument] if call in ctx.calls_run(call.target) else []
    for data in given:
        values = values_of(data, ctx)
        if values is not None and values.size and values.dtype.kind in "iuf" and numpy().isfinite(values).all():
            yield data, int(values.min()), int(values.max())


def _is_for(key: Optional[Expr], data: Expr, declaration: Expr, call: Expr, ctx: CellContext) -> bool:
    """Return whether the data is fed to the declared input, in a graph that holds the call."""
    feeding = data.holder
    while feeding and not feeding.is_call:
        feeding = feeding.holder
    model = feeding.receiver if feeding and feeding.is_call_of(*roles.FEEDING) else None
    if feeding and feeding.function.is_cntk("Function"):
        model = feeding.function
    if model and call not in model.upstream:
        return False
    if key or model is None:
        return key is not None and key.origin == declaration
    if data.holder and data.holder.is_tuple and model.is_cntk("Function"):  # The arrays are in the inputs' order.
        pairs = zip(data.holder.items, model.value.arguments)
        return any(item == data and ctx.origin_of(variable) == declaration for item, variable in pairs)
    return set(model.calls_behind(*roles.INPUTS)) == {declaration}


def values_of(data: Expr, ctx: CellContext) -> Any:
    """Return an array of the values that the data held in all rounds of a loop, or None if they are not known."""
    value, origin = data.value, data.origin
    index = origin.index
    is_rows = index is not None and (bool(index.bounds) or (index.is_name and _is_drawn(index, ctx)))
    if is_rows and origin.owner and uses.repeats(origin):  # The loop has fed all of them.
        return values_of(origin.owner, ctx)
    looped = loops.looped_over(origin) if origin.is_name else None
    values = values_of(looped, ctx) if looped else None
    if values is not None:
        return values
    if live.is_array(value):
        return value if value.size <= MAX_VALUES_READ else None
    if type(value) is list:
        items = value[:MAX_ITEMS]
        is_plain = items and all(type(item) in (int, float) or live.is_array(item) for item in items)
        return numpy().concatenate([numpy().ravel(item) for item in items]) if is_plain else None
    if origin.operator in ("+", "-") and len(origin.operands) == 2:
        values, shift = values_of(origin.operands[0], ctx), origin.operands[1].value
        if values is None or type(shift) is not int or values.dtype.kind not in "if":
            return None
        return values + shift if origin.operator == "+" else values - shift
    if origin.is_call_of(*_CONVERTING, *roles.CONSTANTS) and origin.positional:
        return values_of(origin.positional[0], ctx)
    if origin.receiver and origin.is_method_call("astype", "reshape", "ravel", "flatten", "copy"):
        return values_of(origin.receiver, ctx)
    return _values_in_file(origin, ctx)


def _is_drawn(index: Expr, ctx: CellContext) -> bool:
    """Return whether row numbers are drawn at random, or taken from an order that the run shuffles."""
    if not ctx.run_mentions("shuffle", *_DRAWING):
        return False
    steps = list(index.upstream)
    shuffled = (step.argument(0) for step in ctx.code_run if step.is_call and step.name == "shuffle")
    is_drawn = any(step.is_call and step.name in _DRAWING and not step.definition for step in steps)
    return is_drawn or any(order and order.origin in steps for order in shuffled)


def _values_in_file(stream: Expr, ctx: CellContext) -> Any:
    """Return the values at the start of a CTF file for `reader.streams.name` or `reader['name']`, or None."""
    owner = stream.owner
    source = owner and source_call(owner.owner if owner.spelling == "streams" else owner, ctx)
    name = stream.spelling or ctx.value(stream.index if source else None)
    if not source:
        return None
    for reader in readers_of(source, ctx):
        fields = [each.field_read for each in reader.streams if each.name == name and not each.is_sparse.value]
        if fields and reader.kind == CTF and type(reader.file.value) is str:
            rows = fields_by_name(head_of(reader.file.value).lines).get(fields[0], [])
            return numpy().array([float(value) for row in rows for value in row.values if live.is_numeral(value)])
    return None
