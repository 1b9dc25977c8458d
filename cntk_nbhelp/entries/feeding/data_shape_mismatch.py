from typing import Any, List, Optional

from cntk_nbhelp.facts.fed_data import (
    batch_size,
    classes_needed,
    data_shape,
    fits,
    is_stream_for,
    leading_values,
    step_shape,
)
from cntk_nbhelp.facts.feed import Feed, FeedItem, feed_of, inputs_fed
from cntk_nbhelp.facts.made_up_data import resized
from cntk_nbhelp.facts.mixups import (
    BORROWED,
    Choice,
    has_other_uses,
    likely_choices,
    other_object,
    own_choice,
    ranked,
    size_mixups,
)
from cntk_nbhelp.facts.sources import parameter_behind, row_counter
from cntk_nbhelp.facts.trainer import used_trainers
from cntk_nbhelp.facts.written_shapes import is_cut_into_windows, size_in_data
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, edits, handovers, live, ref

from ._data_side import axis_order_for, broadcast_vector, stray_column, without_column, without_slice
from ._declaring import (
    counts_samples,
    differing_size,
    holds_labels,
    is_shape_proven_by_training,
    is_size_fixed_by_graph,
    redeclared,
    sizes_borne_out,
    sizes_bound_to,
    sizes_that_follow,
    without_batch_axis,
)
from ._describing import shape_finding

MAX_SAMPLES_READ = 1000

_COUNTERS = ("builtins.max", "builtins.set", "numpy.max", "numpy.amax", "numpy.unique")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report data, or one sample in a list, whose shape no conversion would make fit."""
    feed = feed_of(ctx)
    for item in inputs_fed(ctx):
        if feed is None or item.variable.is_placeholder:  # A placeholder belongs to a layer that was never applied.
            return None
        shape = data_shape(item.data)
        if shape and not _fits(shape, item.variable):
            return _mismatch(ctx, feed, item, shape)
        steps = None if shape else step_shape(item.data, item.variable)
        if steps and steps != item.variable.shape:
            fixes = resizings_for(ctx, feed, item, steps)
            return shape_finding(
                ctx,
                item,
                "steps",
                fixes or [ctx.fix("either", input=item.variable, sample=item.variable.shape)],
                shape=steps,
            )
        if _has_ragged_steps_last(item):
            return _transposed_sequences(ctx, item)
        samples = item.data[:MAX_SAMPLES_READ] if type(item.data) is list else []
        for place, odd in enumerate(map(data_shape, samples)):
            if odd and not _fits((1, *odd), item.variable):
                return shape_finding(ctx, item, "odd_sample", ranked(_other_batch(item)), shape=odd, place=place)
    return None


def _fits(shape: live.Shape, variable: Any) -> bool:
    has_steps = live.has_sequence_axis(variable) and len(shape) > len(variable.shape)
    return fits(shape[1:] if has_steps else shape, variable.shape)


def _has_ragged_steps_last(item: FeedItem) -> bool:
    """Return whether the sequences differ in their last size, and all start with the size of a step."""
    if type(item.data) is not list or not live.has_sequence_axis(item.variable):
        return False
    shapes = {data_shape(each) or () for each in item.data[:MAX_SAMPLES_READ]}
    return len(shapes) > 1 and all(len(shape) == 2 and shape[:1] == item.variable.shape for shape in shapes)


def _transposed_sequences(ctx: ErrorContext, item: FeedItem) -> Finding:
    """Return the finding for sequences that have their steps last.

    It has no edit, since whatever else is cut from the sequences must be transposed with them.
    """
    shapes = (data_shape(each) or () for each in item.data)
    place, shape = next((at, each) for at, each in enumerate(shapes) if each[1:] != item.variable.shape)
    return shape_finding(ctx, item, "ragged_steps_last", [ctx.fix("transpose_each")], shape=shape, place=place)


def _swapped_reshape(ctx: ErrorContext, item: FeedItem, shape: live.Shape) -> Optional[FixDraft]:
    """Return the fix for `rows.reshape(-1, len(rows))`, which has the number of samples last."""
    made = item.data_code.origin if item.data_code else None
    if not (made and made.is_method_call("reshape")) or shape[:-1] != item.variable.shape:
        return None
    sizes = made.positional[0].items if len(made.positional) == 1 else made.positional
    if len(sizes) != 2 or not any(row_counter(part) == sizes[1].origin for part in sizes[1].origin.parts):
        return None
    return ctx.fix("swap_sizes", edits.swap(sizes[0], sizes[1]))


def _mismatch(ctx: ErrorContext, feed: Feed, item: FeedItem, shape: live.Shape) -> Finding:
    """Return the finding for data of this shape, with its likeliest cause and the fixes in order of likelihood."""
    rank, written = len(item.variable.shape), item.data_code
    is_batch = len(shape) > rank and (shape[1:-rank] in ((), (1,)) or live.has_sequence_axis(item.variable))
    given = shape[-rank:] if is_batch else ()
    flat = broadcast_vector(item)
    if flat:
        place = flat.origin if flat.is_local and not flat.origin.is_name else flat
        fix = ctx.fix("column", edits.suffix(place, ".reshape(-1, 1)"), vector=flat)
        return shape_finding(ctx, item, fixes=[fix], likely=ctx.say("broadcast", vector=flat))
    order = axis_order_for(item)
    if order:
        return shape_finding(ctx, item, fixes=[ctx.fix("reorder", order)], likely=ctx.say("transposed"))
    reordered = _swapped_reshape(ctx, item, shape)
    if reordered:
        return shape_finding(ctx, item, fixes=[reordered], likely=ctx.say("count_last"))
    fixes: List[Optional[FixDraft]] = []
    stray, cause = stray_column(feed, item), _likely_cause(ctx, feed, item, shape)
    if stray:
        fixes.append(ctx.fix("drop", without_column(ctx, item, stray), place=stray.place))
    swap = None
    if written and cause in ("steps_last", "steps_or_length"):
        swapped = f"{ref('numpy.ascontiguousarray')}({ref('numpy.swapaxes')}({written.text}, 1, 2))"
        swap = ctx.fix("swap_steps", edits.replace(written, swapped))
    if counts_samples(item):
        fixes.append(without_batch_axis(ctx, feed))
    if written and rank == 1 and shape[-1] < item.variable.shape[0]:
        fixes.append(_widened_one_hot(ctx, written, item.variable.shape[0]))
    resizings, unsliced = resizings_for(ctx, feed, item, given), without_slice(item)
    whole = [ctx.fix("whole", unsliced)] if unsliced else []
    # A slice in the feed serves this one call. One that has a name was more likely chosen.
    fixes += [*whole, *resizings] if written and written.is_subscript else [*resizings, *whole]
    if swap:  # Where nothing else tells, the longer axis is likelier to count the steps.
        fixes.insert(len(fixes) if shape[1] > shape[2] else 0, swap)
    if not any(fixes) and cause != "sequences":
        fixes = [ctx.fix("either", input=item.variable, sample=item.variable.shape)]
    reason = ctx.say(stray.reason, place=stray.place) if stray else ctx.say(cause)
    if len(given) == rank == 1:
        return shape_finding(ctx, item, "width", fixes, likely=reason, given=given[0], wanted=item.variable.shape[0])
    return shape_finding(ctx, item, fixes=fixes, likely=reason)


def resizings_for(
    ctx: ErrorContext, feed: Feed, item: FeedItem, given: live.Shape, encoding: Optional[FixDraft] = None
) -> List[FixDraft]:
    """Return the fixes that resize the declaration or the data, the likeliest first.

    `encoding` is a fix that only encodes the same data otherwise, and so is likelier than a new declaration.
    """
    sample, is_trained = item.variable.shape, bool(used_trainers(ctx))
    declared = differing_size(ctx, item.variable, given)
    made = size_in_data(item.data_code, given[-1]) if given and given[:-1] == sample[:-1] else None
    # A size that is written into the data's own code is a fact about the data, until training has shown otherwise.
    is_doubtful = made and (is_trained or not all(step.is_literal or parameter_behind(step) for step in made.trail))
    for_data = size_mixups(made, sample[-1], declared and declared.written) if is_doubtful else []
    needed = classes_needed(item.data) if len(sample) == 1 else 0
    if made and needed and needed > sample[0]:
        for_data = [each for each in for_data if not _changes_only(each, made)]
    is_overwide = bool(needed and given) and needed <= sample[0] < given[-1] and not live.is_cntk(item.data, "Value")
    if encoding or is_overwide:
        for_data = [each._replace(grounds=max(each.grounds, BORROWED)) for each in for_data]
    if encoding:
        for_data.append(Choice(encoding))
    elif (
        made
        and made.origin.is_literal
        and handovers.values_passed_beside(made.origin)
        and not has_other_uses(made.origin, made)
    ):
        change = edits.replace(made.origin, str(sample[-1]))
        for_data.append(Choice(ctx.fix("remake", change, count=sample[-1])._replace(chain=made.trail)))
    if (
        is_trained
        or live.is_cntk(item.data, "MinibatchData")
        or any(other.data is item.data for other in feed.used if other is not item)
    ):
        for_data += filter(None, [_other_batch(item)])
    made_up = resized(item.data_code, given, sample) if given and item.data_code else []
    remade = ranked(*for_data) or ([ctx.fix("resize", made_up, sample=sample)] if made_up else [])
    if not given or is_shape_proven_by_training(ctx, feed, item.variable):
        return remade
    for_input = [own_choice(redeclared(ctx, feed, item, given))]
    if declared:
        along, kept = sizes_that_follow(ctx, feed, item), sizes_borne_out(ctx, feed)
        bound = sizes_bound_to(ctx, feed, item.variable)
        for_input += likely_choices(size_mixups(declared.written, declared.wanted, made, along, kept, bound))
        if is_size_fixed_by_graph(feed, item.variable):
            for_input = [each for each in for_input if each and not _changes_only(each, declared.written)]
            if made_up and not holds_labels(feed, item):  # The graph has a reason for its size, and noise has none.
                return [*remade, *ranked(*for_input)]
    return ranked(*for_data, *for_input) if encoding or is_overwide else ranked(*for_input, *for_data)


def _changes_only(choice: Choice, size: Expr) -> bool:
    """Return whether a fix rewrites a size where it stands, so that nothing else changes with it."""
    return all(change == edits.replace(size, change.text) for change in choice.fix.changes)


def _other_batch(item: FeedItem) -> Optional[Choice]:
    """Return the choice that feeds another of the user's streams or arrays, one that fits the input."""
    if live.is_cntk(item.data, "MinibatchData") and item.data_code:
        return other_object(item.data_code.origin.index, lambda stream: is_stream_for(stream, item.variable))
    return other_object(item.data_code, lambda data: _is_batch_for(data, item.variable))


def _is_batch_for(data: Any, variable: Any) -> bool:
    return (live.is_any_array(data) or type(data) is list) and batch_size(data, variable) > 1


def _has_steps_last(variable: Any, shape: live.Shape) -> bool:
    return live.has_sequence_axis(variable) and len(shape) == 3 and shape[1:2] == variable.shape


def _widened_one_hot(ctx: ErrorContext, labels: Expr, classes: int) -> Optional[FixDraft]:
    """Return the fix for labels that count their classes from data which lacks the last one."""
    size = next((call.argument(0, "N") for call in labels.origin.calls("numpy.eye", "scipy.sparse.eye")), None)
    calls = size.origin.calls() if size else []
    if size and any(call.is_call_of(*_COUNTERS) or call.is_method_call("max", "unique") for call in calls):
        return ctx.fix("widen", edits.replace(size, str(classes)), classes=classes)
    return None


def _likely_cause(ctx: ErrorContext, feed: Feed, item: FeedItem, shape: live.Shape) -> str:
    """Return the key of the phrase that names the likeliest cause of the mismatch."""
    sample = item.variable.shape
    if _has_steps_last(item.variable, shape):
        declared = differing_size(ctx, item.variable, shape[2:])
        uses = handovers.final_uses(declared.written.origin) if declared else []
        made = list(handovers.route(item.data_code)[-1].upstream) if item.data_code else []
        if is_shape_proven_by_training(ctx, feed, item.variable):
            return "steps_last"
        is_window = any(use in made for use in uses) or is_cut_into_windows(item.data_code, shape[1])
        return "window_length" if is_window else "steps_or_length"
    if counts_samples(item):
        return "counts_samples"
    if len(shape) == len(sample) + 2 and shape[2:] == sample:
        return "sequences"
    if len(sample) == 3 and len(shape) >= 3:
        if shape[-3:] == (sample[2], *sample[:2]):
            return "declared_channels_last"
        return "channels_last" if shape[-1] in (1, 3, 4) and shape[-3] > 4 else "image_size"
    if not holds_labels(feed, item):
        return "columns"
    return "classes" if live.is_array(item.data) and set(leading_values(item.data)) == {0, 1} else "targets"
