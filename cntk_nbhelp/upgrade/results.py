"""Take the betas' sequence axis out of the code that reads a result of `eval`.

A batch of N rows came back as (1, N, k) in the early betas and as (N, 1, k) in the later ones. Today it is (N, k).
"""

from typing import Iterator, List, Optional, Sequence, Tuple

from cntk_nbhelp.edits import prefix, remove_item, replace, suffix
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.changes import TextEdit

from . import batches, inputs
from .era import Era
from .kinds import NODE, RIVAL, kind_of
from .meaning import Meaning
from .result_uses import ALONG_AXIS, EITHER, LEADING, MIDDLE, SAME_SHAPE, ResultPart, ResultUses, axis_of
from .usage import Usage

MAX_DEPTH = 8

STORY = "In the betas a result of `eval` had one more axis, (1, N, k) or later (N, 1, k); now it is (N, k)."
DOUBT = f"{STORY} This code may be as old; if this place counts on that axis, take it out."
_UNCLEAR = "If `[0]` stands for the whole batch, leave it out: it now keeps only the first sample."
_UNFOLLOWED = "Check that this does not count on that axis; `[None]` or `[:, None]` after the call puts it back."
_SEQUENCES = "In the betas `eval` gave sequences of one length as one array; now it gives a list of them."
_REDUCTIONS = (*(f"cntk.sequence.{name}" for name in ("last", "first", "reduce_sum")), "cntk.layers.Fold")
_WHOLE_AXIS = ("0", "-1", ":")  # An axis of one step allows no other index.


def meanings(usage: Usage, era: Era, keeps_sequences: bool) -> Iterator[Meaning]:
    """Yield the changes for a program of the betas. Each use of a result is either mended or reported."""
    for result, call in _results(usage):
        model = call.receiver if call.is_method_call("eval", "forward") and call.receiver else call.function
        is_sequence = inputs.gives_sequence(model, usage, keeps_sequences)
        if is_sequence and not _is_reduced(model):
            yield from _as_one_array(result, usage)
        elif is_sequence is not None:
            uses = ResultUses(result, usage)
            yield from _for_uses(result, uses, MIDDLE if is_sequence else _extra_axis(call, uses.indexed, era, usage))


def _results(usage: Usage) -> Iterator[Tuple[Expr, Expr]]:
    """Yield each expression that holds one output of a model for some data, with the call that computes it."""
    for call in usage.find("call"):
        if call.is_method_call("eval", "forward") and call.receiver and call.arguments:
            if kind_of(call.receiver, usage) == RIVAL:
                continue
            model = call.receiver.origin
            outputs = model.arguments[0].origin.items if model.spelling == "combine" and model.arguments else []
            if call.spelling == "eval" and len(outputs) < 2:
                yield call, call
            else:
                yield from ((each, call) for each in usage.find("subscript") if _is_output(each, call))
        elif len(call.arguments) == 1 and call.function.is_name and call.function not in usage.uses:
            function, data = call.function, call.arguments[0]
            is_model = kind_of(function, usage) == NODE and bool(inputs.inputs_behind(function, usage))
            is_data = is_model and any(step.target.startswith("numpy.") for step in data.upstream)
            if is_data and kind_of(data, usage) != NODE and not inputs.inputs_behind(data, usage):
                yield call, call


def _is_output(subscript: Expr, call: Expr) -> bool:
    """Return whether it is `outputs[key]` or `list(outputs.values())[i]`, of the dict that a call gives."""
    container = subscript.children[0].origin
    if container.spelling == "list" and container.arguments:
        container = container.arguments[0]
    container = container.receiver.origin if container.receiver and container.spelling == "values" else container
    if call.spelling == "eval":
        return container == call
    whole = container.binding.value if container.binding and container.binding.unpacked else container.owner
    return whole is not None and whole.origin == call


def _as_one_array(result: Expr, usage: Usage) -> Iterator[Meaning]:
    """Yield the change for a list of sequences that is used as only an array can be."""
    holders = (each.holder for each in ResultUses(result, usage).whole if each.holder)
    if any(each.is_attribute or (each.index and each.index.items) or _is_arithmetic(each) for each in holders):
        numpy = (item.imported for item in usage.items.values() if item.code.precedes(result))
        name = next((each.local for each in numpy if (each.module, each.name) == ("numpy", "")), None)
        yield Meaning(result, _SEQUENCES, [prefix(result, f"{name}.asarray("), suffix(result, ")")] if name else [])


def _is_arithmetic(code: Expr) -> bool:
    return not code.is_assignment and code.operator in ("+", "-", "*", "/", "**", "<", ">", "<=", ">=")


def _for_uses(result: Expr, uses: ResultUses, place: Optional[int]) -> List[Meaning]:
    """Return the changes and remarks for a result whose extra axis was at `place`, which is None if unknown."""
    found = [*_indices_without(place, uses.indexed), *filter(None, (_axis_without(place, each) for each in uses.axes))]
    places = EITHER if place is None else [place]
    others = [code for each in places for code in uses.others(each)]
    is_counted_on = any(each.changes for each in found)
    if is_counted_on and (others or any(map(uses.is_shared, places))):
        # Edits where it is used would not be enough, or would hit other values too.
        if place is None:
            return [Meaning(result, f"{STORY} {_UNFOLLOWED}")]
        return [Meaning(result, STORY, [suffix(result, "[None]" if place == LEADING else "[:, None]")])]
    if others:
        found.append(Meaning(others[0], f"{STORY} {_UNFOLLOWED}"))
    return found


def eval_at_fault(failed: Expr, usage: Usage) -> Optional[Tuple[Expr, List[Meaning]]]:
    """Return the call of `eval` behind a subscript or a reduction that found too few axes, and the change for it."""
    if failed.is_assignment:
        failed = failed.operands[0]
    axis = axis_of(failed) if failed.is_call and failed.spelling in ALONG_AXIS else None
    found = result_part_of(_operand_of(failed) if axis else failed, usage)
    if found is None or not (axis or len(found.indices) > 1):
        return None
    if axis:
        is_extra = not found.indices and type(axis.value) is int and (axis.value > 1 or failed.spelling == "squeeze")
        return (found.code, list(filter(None, [_axis_without(None, axis)]))) if is_extra else None
    place = LEADING if found.written(0) == "0" and found.written(1) not in ("0", "-1") else MIDDLE
    others = (result_part_of(code, usage) for code in usage.find("subscript"))
    alike = [each for each in others if each and each.code == found.code and len(each.indices) > 1]
    same_axis = [each for each in alike if each.written(place) == found.written(place)]
    return found.code, list(_indices_without(place, [found, *same_axis]))


def result_part_of(code: Optional[Expr], usage: Usage, depth: int = MAX_DEPTH) -> Optional[ResultPart]:
    """Return which part of a result an expression holds, if it holds one. Its `code` is the call of `eval`."""
    if code is None or not depth:
        return None
    origin = code if code.is_subscript else code.origin  # An item that is being set has no origin of its own.
    if origin.is_method_call("eval") and origin.receiver and origin.arguments:
        return None if kind_of(origin.receiver, usage) == RIVAL else ResultPart(origin)
    if origin.is_call:
        axis = axis_of(origin) if origin.spelling in ALONG_AXIS else None
        keeps_axes = origin.spelling in SAME_SHAPE or (axis is not None and axis.text in ("-1", "2"))
        return result_part_of(_operand_of(origin), usage, depth - 1) if keeps_axes else None
    if origin.operands:
        others = [operand for operand in origin.operands if not operand.is_a(int, float)]
        return result_part_of(others[0], usage, depth - 1) if len(others) == 1 else None
    binding = origin.binding if origin.is_name else None
    whole = result_part_of(binding.iterable if binding and not binding.unpacked else origin.owner, usage, depth - 1)
    if whole is None or origin.is_attribute:
        return None
    if origin.index is None:
        return whole._replace(indices=[*whole.indices, None])
    if any(index and index.bounds for index in whole.indices):  # The next index is for the same axis again.
        return None
    return whole._replace(indices=[*whole.indices, *(origin.index.items or [origin.index])])


def without_index(index: Expr) -> TextEdit:
    """Return the edit that takes an index out of its subscript, and the brackets too if no other selects anything."""
    subscript = index.enclosing("subscript") or index
    written = subscript.children[1]
    if any(other.text != ":" for other in written.items if other != index):
        return remove_item(index)
    opening = subscript.cell.source.rindex("[", 0, written.node.start)
    return TextEdit(index.cell, opening, subscript.node.end, "")


def _operand_of(call: Expr) -> Optional[Expr]:
    return call.receiver if call.is_method_call(call.spelling) else call.argument(0)


def _is_reduced(model: Expr) -> bool:
    """Return whether the output has lost its sequence axis, of which the betas kept one step."""
    operations = (step.target for step in model.upstream if step.target.startswith(("cntk.sequence.", *_REDUCTIONS)))
    return next(operations, "") in _REDUCTIONS


def _extra_axis(call: Expr, readings: Sequence[ResultPart], era: Era, usage: Usage) -> Optional[int]:
    """Return where the extra axis was, by how the result is indexed, then by the data, and last by the era."""
    if any(each.written(0) in _WHOLE_AXIS and each.written(1) not in ("", *_WHOLE_AXIS) for each in readings):
        return LEADING if any(each.written(0) != ":" or len(each.indices) > 2 for each in readings) else MIDDLE
    if any(
        each.written(0) not in ("0", "-1") and (each.written(0), each.written(1)) != (":", ":") for each in readings
    ):
        return MIDDLE
    feed = call.arguments[0].origin
    data = [value.origin for _, value in feed.pairs] or [feed]
    is_one_sequence = any(len(each.items) == 1 for each in data)
    if is_one_sequence or any((each.written(0), each.written(1)) == ("0", ":") for each in readings):
        return LEADING
    if any(batch and batches.is_one_sequence(batch) for batch in (batches.batch_of(each, usage) for each in data)):
        return LEADING
    if era.is_since("2.0.beta11"):
        return MIDDLE
    return LEADING if era.is_before("2.0.beta11") else None


def _indices_without(place: Optional[int], readings: Sequence[ResultPart]) -> Iterator[Meaning]:
    """Yield the changes that take out each index for the extra axis, or remarks where that is unclear."""
    if place is None:  # Each starts with `[0]`, and `[0][0]` is the first sample either way.
        continued = {each.indices[0] for each in readings if len(each.indices) > 1}
        lone = (each.indices[0] for each in readings if each.indices[0] not in continued)
        yield from (Meaning(index, f"{STORY} {_UNCLEAR}") for index in lone if index)
        place = MIDDLE
    indices = dict.fromkeys(filter(None, (each.indices[place] for each in readings if len(each.indices) > place)))
    misfit = next((index for index in indices if index.text not in _WHOLE_AXIS), None)
    if misfit:
        yield Meaning(misfit, f"{STORY} Check which axis is meant here.")
    else:
        yield from (Meaning(index, STORY, [without_index(index)]) for index in indices)


def _axis_without(place: Optional[int], axis: Expr) -> Optional[Meaning]:
    """Return the change or remark for an axis number once the extra axis is gone, or None if it stays right."""
    call = axis.holder or axis
    if axis.value > 1 or (axis.value == 1 and place == LEADING and call.spelling != "squeeze"):
        return Meaning(axis, STORY, [replace(axis, str(axis.value - 1))])
    if call.spelling == "squeeze":
        return Meaning(axis, STORY, [remove_item(axis)])
    return None if axis.value == 0 and place == MIDDLE else Meaning(axis, f"{STORY} Check which axis is meant here.")
