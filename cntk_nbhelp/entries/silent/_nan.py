"""Tell whether training ended in NaN, and find the arrays that it was fed.

A model may have been local to a function. What is left of it then is the losses that it printed, returned or logged.
"""

import math
import re
from itertools import islice
from typing import Any, Iterator, List, Set, Tuple

from cntk_nbhelp.catalog.signatures import last_name
from cntk_nbhelp.facts.feed import data_fed
from cntk_nbhelp.facts.sources import arrays_behind
from cntk_nbhelp.ruleapi import UNKNOWN, CellContext, Expr, FixDraft, asked_once, bindings_in, live, loops, roles

from ._weights import numpy, updated_weights

MAX_VALUES_SEARCHED = 50_000_000
MAX_MEMBERS = 8
MAX_DEPTH = 3

_NAN = re.compile(r"(?i)\bnan\b")
_PROGRESS_LINE = re.compile(r"(?i)loss = -?nan \* \d|^ *nan +nan\b", re.M)  # `ProgressPrinter` writes these.
_LETTERS = re.compile(r"(?<![%\\\w])[A-Za-z]{3,}")
_LOSS_READINGS = ("previous_minibatch_loss_average", "test_minibatch", "epoch_summaries", "updates")
# These are printed beside a loss, and are not NaN while it is sound.
_OTHER_READINGS = (
    "previous_minibatch_evaluation_average",
    "previous_minibatch_sample_count",
    "total_number_of_samples_seen",
)


def are_weights_nan(ctx: CellContext) -> bool:
    return any(numpy().isnan(values).any() for values in updated_weights(ctx))


def is_any_result_nan(ctx: CellContext) -> bool:
    """Return whether the run printed or kept a NaN, with no live Trainer to show that its weights are sound."""
    is_sound = updated_weights(ctx) and ctx.trainers
    return not is_sound and bool(_NAN.search(ctx.printed) or any(_nan_results(ctx)))


@asked_once
def is_loss_nan(ctx: CellContext) -> bool:
    """Return whether a NaN that the run printed or kept can be traced to the loss."""
    if not is_any_result_nan(ctx) or any(map(_makes_nan_itself, ctx.code_run)):
        return False
    is_logged = _PROGRESS_LINE.search(ctx.printed) and any(ctx.calls("cntk.logging.ProgressPrinter"))
    return bool(is_logged) or _printed_nan_loss(ctx) or any(_holds_nan_loss(ctx, *each) for each in _nan_results(ctx))


def _makes_nan_itself(step: Expr) -> bool:
    """Return whether the code itself makes a NaN, as it may for a result that is not in yet."""
    made = step.origin if step.is_reference else step
    if made.is_call_of("builtins.float"):
        return str(made.program.value(made.argument(0))).lower() == "nan"
    # A name that no statement sets comes from a library's `import *`.
    path = made.spelling if made.is_name and not made.binding else made.target
    return (made.is_reference and last_name(path).lower() == "nan") or step.is_call_of("numpy.empty")


def _nan_results(ctx: CellContext) -> Iterator[Tuple[Expr, Any]]:
    """Yield the code and value of each result with NaN: the cell's own in `Out`, and what the run set or added to."""
    inputs, outputs = ctx.namespace.get("In"), ctx.namespace.get("Out")
    shown = outputs.get(len(inputs) - 1) if type(inputs) is list and type(outputs) is dict else None
    if any(_nan_flags(shown)):
        yield ctx.root(ctx.cell).body[-1], shown
    for name, value in ctx.globals_named.items():
        if any(_nan_flags(value)):
            assigned = [each.value for each in bindings_in(ctx.root(ctx.cell)) if each.key == name and each.value]
            if assigned or not live.is_array(value):
                yield assigned[-1] if assigned else ctx.expression(name), value


def _members(value: Any) -> Any:
    """Return the attributes of an object of the user's own class, or else the value as it is."""
    return live.attributes(value) if live.package_of(type(value)) == "__main__" else value


def _nan_flags(value: Any, depth: int = 0) -> List[bool]:
    """Return whether each number that a value ends in is NaN: a history's last, or each of a few in a container."""
    if type(value) is float or (live.is_number(value) and "float" in type(value).__name__):
        return [math.isnan(value)]
    if live.is_array(value):
        return _nan_flags(value.flat[value.size - 1], depth) if value.size and value.dtype.kind == "f" else []
    value = _members(value)
    if type(value) in (list, tuple):
        items = value[-1:] if type(value) is list else value[-MAX_MEMBERS:]
    else:
        items = list(islice(dict.values(value), MAX_MEMBERS)) if live.is_a(value, dict) else []
    return [is_nan for item in items for is_nan in _nan_flags(item, depth + 1)] if depth < MAX_DEPTH else []


def _holds_nan_loss(ctx: CellContext, place: Expr, value: Any) -> bool:
    members, origin = _members(value), place.origin
    pairs = dict.items(members) if live.is_a(members, dict) else ()
    logs = [item for key, item in pairs if type(key) is str and key in _loss_keys(ctx)]
    if logs:
        return any(any(_nan_flags(item)) for item in logs)
    if type(value) is tuple and origin.is_tuple:
        return any(any(_nan_flags(item)) and _is_loss(part, ctx) for part, item in zip(origin.items, value))
    if type(value) is dict and origin.pairs:
        keyed = ((part, value.get(key.value)) for key, part in origin.pairs if key.is_literal)
        return any(any(_nan_flags(item)) and _is_loss(part, ctx) for part, item in keyed)
    if origin.is_call_of("cntk.Function.eval") and live.is_array(value):
        return bool(value.size <= MAX_VALUES_SEARCHED and numpy().isnan(value).all())
    return all(_nan_flags(value)) and _is_loss(place, ctx)


@asked_once
def _loss_keys(ctx: CellContext) -> Set[str]:
    """Return the names and keys under which losses are appended, summed or stored as a member."""
    stores = [(call.receiver, call.positional[-1]) for call in ctx.method_calls_run("append") if call.positional]
    stores += [
        (each.operands[0], each.operands[-1])
        for each in ctx.assignments_run
        if each.operator == "+=" or each.operands[0].owner
    ]
    logs = [log for log, added in stores if log and any(_reads(step, *_LOSS_READINGS) for step in added.upstream)]
    keys = (log.spelling or ctx.value(log.index) for log in logs)
    return {key for key in keys if type(key) is str}


def _is_loss(written: Expr, ctx: CellContext) -> bool:
    """Return whether it is computed from a loss, or from weights, which make the loss NaN if they are."""
    return any(step.spelling in _loss_keys(ctx) or _reads(step, "value", *_LOSS_READINGS) for step in written.upstream)


def _reads(step: Expr, *members: str) -> bool:
    """Return whether it reads or calls one of these members of an object. A variable of such a name does not."""
    return step.function.is_attribute and step.spelling in members


def _printed_nan_loss(ctx: CellContext) -> bool:
    """Return whether a line with NaN in it came from a `print` in which nothing but a loss can be NaN."""
    lines = [line for line in ctx.printed.splitlines() if _NAN.search(line)]
    if not lines:
        return False
    for call in ctx.calls_run("builtins.print"):
        # The fixed text of a call tells which lines are its own. What that text says does not matter.
        texts = " ".join(part.text for part in call.parts if part.is_literal and part.text[-1] in "'\"")
        fixed = _LETTERS.findall(re.sub(r"\{.*?\}", " ", texts))
        unknown = [field for passed in call.positional for field in _fields(passed) if _may_be_nan(field, ctx)]
        is_its_line = any(all(piece in line for piece in fixed) for line in lines)
        if is_its_line and unknown and all(_is_loss(field, ctx) for field in unknown):
            return True
    return False


def _fields(printed: Expr) -> List[Expr]:
    """Return what is put into a template."""
    if printed.is_literal or printed.is_tuple:
        parts = [part for part in printed.parts if part.holder == printed]
    elif printed.is_method_call("format"):
        parts = printed.arguments
    elif printed.operator in ("%", "+"):
        parts = printed.operands
    else:
        return [printed]
    return [field for part in parts for field in _fields(part)]


def _may_be_nan(field: Expr, ctx: CellContext) -> bool:
    origin = field.origin
    if origin.operator in ("+", "-", "*"):
        return any(_may_be_nan(operand, ctx) for operand in origin.operands)
    is_counter = any(step.is_name and loops.looped_over(step) for step in field.trail)
    if is_counter or _reads(origin, *_OTHER_READINGS):
        return False
    return field.value is UNKNOWN or any(_nan_flags(field.value)) or _is_loss(field, ctx)


def arrays_fed(ctx: CellContext, *targets: str) -> List[Tuple[Expr, Any]]:
    """Return the float arrays behind what these methods were fed, each with the code that holds it."""
    found = {id(array): (holder, array) for _, data in data_fed(ctx, *targets) for holder, array in arrays_behind(data)}
    return [
        (holder, array)
        for holder, array in found.values()
        if array.dtype.kind == "f" and 0 < array.size <= MAX_VALUES_SEARCHED
    ]


def is_all_searched(ctx: CellContext) -> bool:
    """Return whether `arrays_fed` stands for all the training data, with nothing too large or out of reach."""
    behind = [[array for _, array in arrays_behind(data)] for _, data in data_fed(ctx, *roles.TRAINING)]
    return bool(behind) and all(arrays and all(map(_is_searchable, arrays)) for arrays in behind)


def _is_searchable(array: Any) -> bool:
    return bool(array.dtype.kind in "iub" or (array.dtype.kind == "f" and array.size <= MAX_VALUES_SEARCHED))


def with_new_weights(fix: FixDraft, ctx: CellContext) -> FixDraft:
    """Return the fix, with the cell that made the weights to be run again. They stay NaN until it is."""
    latest = islice(ctx.calls(roles.DENSE, *roles.PARAMETERS), 1)
    return fix._replace(also_rerun=[call.cell for call in latest if not call.enclosing_function])
