"""Build the fixes that declare an input with the shape of its data."""

from typing import Any, List, NamedTuple, Optional

from cntk_nbhelp.facts.fed_data import batch_size, data_shape
from cntk_nbhelp.facts.feed import Feed, FeedItem
from cntk_nbhelp.facts.inputs import declaration, declared_shape
from cntk_nbhelp.facts.layers import last_layer_sizes, output_layer, sizes_behind
from cntk_nbhelp.facts.made_up_data import is_reached, later_repeats
from cntk_nbhelp.facts.trainer import has_been_trained, used_trainers
from cntk_nbhelp.facts.written_shapes import size_in_data
from cntk_nbhelp.ruleapi import ErrorContext, Expr, FixDraft, edits, handovers, live, loops, roles, uses


def holds_labels(feed: Feed, item: FeedItem) -> bool:
    """Return whether the input is one that a Trainer's loss has, and its model has not."""
    model = feed.trained_model
    return model is not None and item.variable not in model.arguments


def counts_samples(item: FeedItem) -> bool:
    """Return whether the input's shape seems to include the batch axis. Three axes may be those of an image."""
    shape, declared = data_shape(item.data) or (), item.variable.shape
    is_alike = len(shape) == len(declared) and shape[1:] == declared[1:]
    return is_alike and len(declared) > 1 and (len(declared) != 3 or declared[0] > 4)


def without_batch_axis(ctx: ErrorContext, feed: Feed) -> Optional[FixDraft]:
    """Return the fix that removes the first size from each declared shape that counts the samples."""
    inputs, changes = [item.variable for item in feed.used if counts_samples(item)], []
    for variable in inputs:
        written = declared_shape(ctx, variable)
        if written is None:
            return None
        changes.append(edits.remove_item(written.items[0]) if written.items else edits.suffix(written, "[1:]"))
    return ctx.fix("without_batch_axis", changes, inputs=inputs)


def redeclared(ctx: ErrorContext, feed: Feed, item: FeedItem, shape: live.Shape) -> Optional[FixDraft]:
    """Return the fix that gives an input this shape."""
    written, old = _own_shape(ctx, item.variable), item.variable.shape
    if written is None:
        return None
    kept = fitting_sizes(ctx, feed)
    made = list(handovers.route(item.data_code)[-1].upstream) if item.data_code else []
    wanted = {(size.text, new) for size, new in zip(written.origin.items, shape)}

    def follows(other: Expr) -> bool:
        """Return whether another use of a size's constant may change with it.

        It may not if an input that fits has that constant, or if the constant stands for two sizes.
        """
        is_ambiguous = sum(text == other.text for text, _ in wanted) > 1
        return not is_ambiguous and not any(size.contains(other) or other in size.upstream for size in kept)

    changes = list(dict.fromkeys(edits.set_size(written, shape, follows)))
    if len(shape) == 1 and any(use in made for use in handovers.final_uses(written.origin)):
        # A new value for the setting would change the data too.
        changes = [edits.replace(uses.own_step(written), str(shape[0]))]
    if written.spelling == "shape" and written.owner and written.owner.is_cntk():
        changes = []  # It takes its shape from a node, and will follow that.
    weights = filter(None, (call["shape"] for call in ctx.calls(*roles.PARAMETERS)))
    is_labels = holds_labels(feed, item)
    if is_labels:
        outputs = sizes_bound_to(ctx, feed, item.variable) or _output_sizes(ctx, feed)
        sizes = [size for size in outputs if size.value in (old, old[0])]
        if not sizes:
            return None
        changes += [edit for size in sizes if not is_reached(size, changes) for edit in edits.set_size(size, shape)]
    elif any(
        type(size.value) is tuple and size.value[:1] == old[:1] and not is_reached(size, changes) for size in weights
    ):
        return None  # Hand-made weights have the old size written into them.
    if not changes:
        return None
    title = ctx.say("redeclare_labels" if is_labels else "redeclare", input=item.variable, shape=shape)
    if written.is_reference and written.spelling != "shape" and edits.replace(written, changes[0].text) != changes[0]:
        title += " " + ctx.say("by_constant", constant=written)
    size, declared = differing_size(ctx, item.variable, shape), declaration(ctx, item.variable)
    if declared:
        changes += later_repeats(ctx, declared, old, shape, changes)
    return FixDraft(title, changes, chain=(size.written if size else written).trail)


def is_shape_proven_by_training(ctx: ErrorContext, feed: Feed, variable: Any) -> bool:
    """Return whether training has borne out an input's shape: of this graph, or of one declared by the same size."""
    trained = [each for trainer in used_trainers(ctx) for each in trainer.loss_function.arguments]
    written = declared_shape(ctx, variable)
    if not trained:  # The Trainer may be gone, as when a function returns only the model.
        return live.is_cntk(feed.target, "Function") and any(
            each.current_value_time_stamp() for each in feed.target.parameters
        )
    if written is None or not written.origin.is_literal or has_been_trained(ctx, feed.target):
        return True
    return any(size and size.origin == written.origin for size in (declared_shape(ctx, each) for each in trained))


class WrongSize(NamedTuple):
    """A size in an input's declaration, and the value that the data needs it to have."""

    written: Expr
    wanted: int


def differing_size(ctx: ErrorContext, variable: Any, shape: live.Shape) -> Optional[WrongSize]:
    """Return the one size in an input's declaration that keeps it from having this shape."""
    written = declared_shape(ctx, variable)
    if written is None or len(shape) != len(variable.shape):
        return None
    sizes = written.origin.items or [written]
    wrong = [WrongSize(size, new) for size, old, new in zip(sizes, variable.shape, shape) if old != new]
    return wrong[0] if len(wrong) == 1 and len(sizes) == len(shape) else None


def fitting_sizes(ctx: ErrorContext, feed: Feed) -> List[Expr]:
    """Return the declared shapes of the inputs whose data fits."""
    fitting = (each.variable for each in feed.used if batch_size(each.data, each.variable))
    return list(filter(None, (declared_shape(ctx, variable) for variable in fitting)))


def sizes_borne_out(ctx: ErrorContext, feed: Feed) -> List[Expr]:
    """Return the fitting sizes, less those that the data was made with and so would fit whatever they were."""
    made = (size_in_data(each.data_code, each.variable.shape[-1]) for each in feed.used if each.variable.shape)
    settings = [size.origin for size in made if size]
    return [size for size in fitting_sizes(ctx, feed) if size.origin not in settings or not size.origin.is_literal]


def sizes_that_follow(ctx: ErrorContext, feed: Feed, item: FeedItem) -> List[Expr]:
    """Return the sizes that would change along with an input's: the last layer's, and those of other unfit inputs."""
    unfit = (declared_shape(ctx, each.variable) for each in feed.used if not batch_size(each.data, each.variable))
    is_target = holds_labels(feed, item) or (len(feed.wanted) == 1 and live.is_cntk(feed.target, "Trainer"))
    return [*filter(None, unfit), *(_output_sizes(ctx, feed) if is_target else ())]


def sizes_bound_to(ctx: ErrorContext, feed: Feed, variable: Any) -> List[Expr]:
    """Return the sizes of what the graph joins with an input element by element, such as the output for a target."""
    return [size for each in _joined_with(feed, variable) for size in sizes_behind(ctx, each)]


def is_size_fixed_by_graph(feed: Feed, variable: Any) -> bool:
    """Return whether the graph joins an input with a node that would keep its size if the input had another."""
    nodes = _joined_with(feed, variable) if live.element_count(variable.shape) > 1 else []
    return any(each.is_output and not live.depends_on(each, variable) for each in nodes)


def _joined_with(feed: Feed, variable: Any) -> List[Any]:
    """Return the nodes of the input's shape that are operands of the same element-wise operation as it."""
    graph = feed.target.loss_function if live.is_cntk(feed.target, "Trainer") else feed.target
    steps = live.operations(graph) if live.is_cntk(graph, "Function") else ()
    joined = (live.operands(step) for step in steps if step.op_name not in ("Splice", "Times", "Combine"))
    beside = (each for operands in joined if variable in operands for each in operands if each != variable)
    return [each for each in beside if each.shape == variable.shape]


def _output_sizes(ctx: ErrorContext, feed: Feed) -> List[Expr]:
    """Return the code for the size of the trained model's last layer."""
    model = feed.trained_model
    layer = output_layer(ctx, model) if model is not None else None
    return [layer.last_size] if layer and layer.last_size else last_layer_sizes(ctx)


def _own_shape(ctx: ErrorContext, variable: Any) -> Optional[Expr]:
    """Return the declared shape. In `[input_variable(n) for n in (4, 3)]`, that is the only item of its size."""
    written = declared_shape(ctx, variable)
    if written is None or not (written.binding and written.binding.iterable):
        return written
    own = [size for size in loops.items_taken_by(written) if size.value in (variable.shape, *variable.shape[:1])]
    return own[0] if len(own) == 1 else None
