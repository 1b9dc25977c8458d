"""Find the data that belongs with data that is fed already, such as the labels for these rows of features."""

import sys
from typing import Any, List, Tuple

from cntk_nbhelp.facts.fed_data import data_shape
from cntk_nbhelp.facts.sources import are_set_together, parameter_behind
from cntk_nbhelp.ruleapi import ErrorContext, Expr, handovers, live


def partners(ctx: ErrorContext, fed: Expr, variable: Any, place: Expr) -> List[str]:
    """Return expressions, valid at `place`, that give `variable` a row for each row of `fed`; the likeliest first."""
    function = fed.enclosing_function

    def is_set_apart(name: str) -> bool:
        uses = function.names(name) if function else [ctx.expression(name)]
        return not (uses and are_set_together(uses[0], fed))

    names = sorted(_arrays_like(ctx, fed, variable, place), key=is_set_apart)
    rows, whole = handovers.row_index(fed.origin), fed.origin.owner
    if not (rows and whole) or parameter_behind(fed) or not _picks_the_same(ctx, rows, place):
        return names
    slices = [f"{name}[{rows.text}]" for name in _arrays_like(ctx, whole, variable, place)]
    return names + slices if fed.is_name else slices + names


def _picks_the_same(ctx: ErrorContext, rows: Expr, place: Expr) -> bool:
    """Return whether an index picks the same rows when repeated at `place`, as a random one would not."""
    if rows.calls() != rows.calls("builtins.len", "builtins.min", "builtins.int"):
        return False
    if rows.enclosing_function:
        return rows.enclosing_function == place.enclosing_function
    return rows.cell is place.cell or all(name.binding == next(ctx.bindings(name.text), None) for name in rows.names())


def _arrays_like(ctx: ErrorContext, fed: Expr, variable: Any, place: Expr) -> List[str]:
    """Return the names of the arrays that fit the input, and have as many rows as `fed`."""
    data, shape = fed.value, data_shape(fed.value)
    if not shape:
        return []
    arrays = list({id(each): each for _, each in ctx.variables if live.is_any_array(each)}.values())
    # Data sets are made in step: the second array of labels goes with the second array of features.
    arrays = [each for each in arrays if data_shape(each) in (shape, (shape[0], *variable.shape))]
    arrays.sort(key=lambda array: _made_at(ctx, array))
    peers = [array for array in arrays if data_shape(array) == shape]
    turn = next((turn for turn, peer in enumerate(peers) if peer is data), 0)
    fitting = [array for array in arrays if data_shape(array) == (shape[0], *variable.shape) and array is not data]
    ordered = sorted(range(len(fitting)), key=lambda each: abs(each - turn))
    names = filter(None, (ctx.name_at(place, fitting[each]) for each in ordered))
    # A function's parameter changes from call to call, so no one global array belongs with it.
    running = ctx.live_locals(place.enclosing_function or place) or {}
    return [name for name in names if name in running or not parameter_behind(fed)]


def _made_at(ctx: ErrorContext, array: Any) -> Tuple[int, int]:
    """Return a key that sorts arrays by when their name, or that of what holds them, was set."""
    binding = ctx.expression(ctx.name_of(array) or "_").names()[0].binding
    return binding.target.position if binding else (sys.maxsize, 0)
