import re
from functools import partial
from typing import Any, Dict, List, Optional

from cntk_nbhelp.facts.inputs import declaration, declared_shape, is_input, named_inputs
from cntk_nbhelp.facts.layer_shapes import steps_of, window_output
from cntk_nbhelp.facts.layer_table import application_of, layer_tables
from cntk_nbhelp.facts.layers import (
    Layer,
    handwritten_sizes,
    layers_of,
    output_layer,
    size_argument,
    sizes_behind,
    unpadded_among_padded,
)
from cntk_nbhelp.facts.mixups import (
    BESIDE,
    Choice,
    is_unused,
    likely_choices,
    other_object,
    own_choice,
    ranked,
    size_mixups,
    swap_with_fitting,
)
from cntk_nbhelp.facts.operands import Operand, declaration_facts, operands_of
from cntk_nbhelp.facts.sizes import is_sample_count, sample_shapes
from cntk_nbhelp.ruleapi import (
    ErrorContext,
    Expr,
    Finding,
    FixDraft,
    TextEdit,
    bindings_at_hand,
    edits,
    handovers,
    live,
    ref,
    roles,
    uses,
)

# These are CNTK's own names for the functions and operations that compare two tensors.
_COMPARING = re.compile(r".*(entropy|error|distance|loss).*|minus|__r?sub__|__r?mul__|element_times", re.IGNORECASE)


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a loss whose output and target differ in size, and offer to resize either."""
    is_direct = ctx.entry_frame and _COMPARING.fullmatch(ctx.entry_frame.function)
    pair = operands_of(ctx) if is_direct else _compared_in_criterion(ctx)
    if len(pair) != 2 or not all(each.is_data for each in pair):
        return None
    target, output = sorted(pair, key=lambda operand: (operand.is_learned, _has_layers(operand, ctx)))
    if target.is_learned:
        return None
    is_model = output.is_learned or (_has_layers(output, ctx) and is_input(target.value))
    if not is_model or output.shape == target.shape:
        return None
    if live.element_count(target.shape) < 2:
        return None  # A target of one value holds class numbers, which is another mistake.
    layer = output_layer(ctx, output.value, output.code)
    call = layer.call if layer else None
    indexed = _indexed_model(output, target, ctx)
    if indexed:
        return indexed
    has_other_map = len(output.shape) == len(target.shape) == 3 and output.shape[0] == target.shape[0]
    return ctx.finding(
        "map" if has_other_map and layer and layer.kind != "ConvolutionTranspose" else "",
        evidence=declaration_facts(ctx, target.value),
        fixes=_fixes(output, target, layer, ctx),
        excerpts=[call.excerpt(ctx.say("gives", shape=output.shape))] if call else [],
        comparisons=[live.compare_shapes("One sample", (output.label, output.shape), (target.label, target.shape))],
        tables=layer_tables(ctx, output.value, output.code),
        output=output.label,
        target=target.label,
        shapes=[output.fact, target.fact],
        call=call,
        unseen=layer.label if layer and not call else None,
    )


def _compared_in_criterion(ctx: ErrorContext) -> List[Operand]:
    """Return the output and the target of the loss inside a `Function` that was being applied."""
    criterion, pairs = application_of(ctx)
    steps = steps_of(criterion, [(old, live.shape_of(new)) for old, new in pairs]) if pairs else []
    results = {step.operation.outputs[0].uid: step.result for step in steps}
    given = {old.uid: new for old, new in pairs}
    for step in steps:
        variables = live.operands(step.operation) if _COMPARING.fullmatch(step.operation.op_name) else []
        output = next((each for each in variables if results.get(each.uid)), None)
        target = next((given[each.uid] for each in variables if each.uid in given), None)
        if output is not None and target is not None and ctx.failing:
            label = ctx.say("inner_model", criterion=ctx.label(criterion, "the criterion"))
            return [
                Operand(output, ctx.failing.function, label, results[output.uid] or ()),
                Operand(target, None, ctx.label(target), live.shape_of(target) or ()),
            ]
    return []


def _indexed_model(output: Operand, target: Operand, ctx: ErrorContext) -> Optional[Finding]:
    """Report `net[0]`, which takes the first value of the output where the whole output has the target's size."""
    made = output.code.origin if output.code else None
    model = made.owner if made and made.index and type(made.index.value) is int else None
    if not (made and model and model.is_cntk("Function")) or live.shape_of(model.value) != target.shape:
        return None
    alike = [part for part in made.scope.parts if part.text == made.text]
    changes = [edits.replace(part, model.text) for part in alike]
    own_shapes = [each.shape for each in model.value.arguments if not ctx.name_of(each)]
    spare = [each for each in _spare_inputs(ctx) if [each.shape] == own_shapes and not live.same(each, target.value)]
    name = ctx.name_at(made, spare[0]) if len(spare) == 1 else None
    fix = ctx.fix("whole", changes, model=model)
    if name and model.is_name and model.binding and model.binding.target.cell is made.cell:
        applying = edits.insert_before(alike[0], f"{model.text} = {model.text}({name})")
        fix = ctx.fix("whole_applied", changes, applying, model=model, input=spare[0])
    return ctx.finding("indexed", at=made, fixes=[fix], made=made, model=model, target=target.label, shape=target.shape)


def _spare_inputs(ctx: ErrorContext) -> List[Any]:
    """Return the named inputs that no graph has taken."""
    graphs = [*(graph for _, graph in ctx.instances("Function")), *(each.value for each in ctx.arguments)]
    taken = {each.uid for graph in graphs if live.is_cntk(graph, "Function") for each in graph.arguments}
    return [each for each in named_inputs(ctx) if each.uid not in taken]


def _fixes(output: Operand, target: Operand, layer: Optional[Layer], ctx: ErrorContext) -> List[FixDraft]:
    """Return the fixes for the output and for the target. The shapes in the data decide first."""
    size, declared = next(iter(sizes_behind(ctx, output.value)), None), declared_shape(ctx, target.value)
    size = layer.last_size if layer else size
    heads = _heads_on(output, ctx)
    resized = None if heads else own_choice(_resize_output(output, target, layer, ctx))
    for_output, for_target = [resized], [own_choice(_resize_target(output, target, ctx))]
    if len(output.shape) == len(target.shape) == 1:
        if layer and not heads and not _is_hidden(layer):
            for_output += likely_choices(size_mixups(size, target.shape[0], declared))
        mixups = likely_choices(size_mixups(declared, output.shape[0], size))
        if mixups and declared and is_sample_count(declared):  # No model should have an output for each sample.
            return ranked(*mixups)
        for_target += mixups
    fitting = [head for head in heads if live.shape_of(head) == target.shape]
    for_output.append(other_object(output.code, partial(_is_among, fitting)))
    if not heads:
        for_output.append(_dropped_head(output, target, ctx))
        is_sibling = partial(_is_other_output, output, target, ctx)
        repeated = output.code if output.code and _is_compared_elsewhere(output.code, ctx) else None
        sibling = other_object(repeated, is_sibling) or swap_with_fitting(output.code, is_sibling)
        if sibling:  # The model has a head of the right size, so no size is wrong.
            return sibling.fixes
    else:
        for_output.append(own_choice(ctx.fix("built_on", output=output.label, head=heads[0])))
    spare = _spare_inputs(ctx)
    if not any(live.same(each, target.value) for each in spare):  # The target serves another part of the graph.
        unused = [each for each in spare if each.shape == output.shape]
        is_spare = partial(_is_among, unused)
        for_output.append(swap_with_fitting(target.code, is_spare) or other_object(target.code, is_spare, BESIDE))
    data_shapes = sample_shapes(ctx, target.value)
    # A new size would break the other loss, so only the data can speak for it.
    if (output.shape not in data_shapes or target.shape in data_shapes) and _fits_another_output(target, ctx):
        for_target = []
    if layer and _is_hidden(layer) and output.shape not in data_shapes:
        return [*ranked(*for_output), *ranked(*for_target)]
    if (output.shape in data_shapes) != (target.shape in data_shapes):
        first, second = (for_target, for_output) if output.shape in data_shapes else (for_output, for_target)
        return [*ranked(*first), *ranked(*second)]
    return ranked(*for_target, *for_output) if _borrows_size(output, target, ctx) else ranked(*for_output, *for_target)


def _is_other_output(output: Operand, target: Operand, ctx: ErrorContext, node: Any) -> bool:
    """Return whether it is another head of the model, and has the target's shape."""
    is_alike = live.is_cntk(node, "Function") and live.shape_of(node) == target.shape and not node.placeholders
    return is_alike and bool(node.parameters) and not live.depends_on(output.value, node) and is_unused(node, ctx)


def _is_compared_elsewhere(output: Expr, ctx: ErrorContext) -> bool:
    losses = (call for call in output.scope.calls(*roles.LOSSES) if not call.contains(output))
    return any(each.text == output.text for call in losses for each in call.arguments)


def _fits_another_output(target: Operand, ctx: ErrorContext) -> bool:
    """Return whether the notebook, in a graph or in code that is yet to run, compares it with an output of its size."""

    def fits(node: Any) -> bool:
        variable = live.as_variable(node)
        is_alike = variable is not None and variable.is_output and variable.shape == target.shape
        return is_alike and not live.depends_on(node, target.value)

    declared = declaration(ctx, target.value)
    holders = (use.holder for use in handovers.final_uses(declared)) if declared else ()
    sides = (side for each in holders if each and _is_comparison(each) for side in each.operands or each.arguments)
    if any(fits(side.value) and uses.is_current(side) for side in sides):
        return True
    for _, graph in ctx.instances("Function"):
        ctx.check_deadline()
        pairs = (live.operands(step) for step in live.operations(graph) if _COMPARING.fullmatch(step.op_name))
        if any(_is_among(pair, target.value) and any(map(fits, pair)) for pair in pairs):
            made = ctx.assignment_of(graph)
            cells = ctx.cells_with(*(name.spelling for name in made.names()[:1])) if made else ()
            if made and any(root.cell is made.cell for root in cells):  # Otherwise it is left from before an edit.
                return True
    return False


def _is_comparison(written: Expr) -> bool:
    if written.is_call:
        return written.target.startswith("cntk.") and bool(_COMPARING.fullmatch(written.name))
    return written.operator in ("-", "*")


def _has_layers(operand: Operand, ctx: ErrorContext) -> bool:
    """Return whether it comes out of layers, even if their weights are frozen."""
    return live.as_variable(operand.value) is not None and bool(layers_of(ctx, operand.value))


def _dropped_head(output: Operand, target: Operand, ctx: ErrorContext) -> Optional[Choice]:
    """Return the fix for a function that makes a last layer of the right size, and hands on what went into it."""
    trail = output.code.trail if output.code else []
    for step in (each for each in trail if each.is_name and each.enclosing_function):
        for head in bindings_at_hand(step):
            size = size_argument(head.value.function.origin) if head.value and head.value.names(step.text) else None
            if size and (size.value,) == target.shape and step.scope.names(head.key) == [head.target]:
                return Choice(ctx.fix("use_head", edits.replace(step, head.key), head=head.target, step=step), BESIDE)
    return None


def _is_among(nodes: List[Any], node: Any) -> bool:
    return any(live.same(node, each) for each in nodes)


def _heads_on(output: Operand, ctx: ErrorContext) -> List[Any]:
    """Return the user's models that put further layers on this output."""
    graphs = (graph for _, graph in ctx.instances("Function") if live.as_variable(graph) is not None)
    later = (graph for graph in graphs if graph.shape != output.shape and live.depends_on(graph, output.value))
    return [graph for graph in later if output_layer(ctx, graph) or sizes_behind(ctx, graph)]


def _borrows_size(output: Operand, target: Operand, ctx: ErrorContext) -> bool:
    """Return whether the target is declared with the size of another part of the model."""
    declared = declared_shape(ctx, target.value)
    inputs = [each for step in live.operations(output.value) for each in step.inputs if each.is_input]
    others = [declared_shape(ctx, each) for each in inputs if not live.same(each, target.value)]
    others += [layer.size for layer in layers_of(ctx, output.value, output.code)[:-1]]
    if declared and declared.owner and any(live.same(declared.owner.value, each) for each in inputs):
        return True  # It is written as the shape of the features.
    return declared is not None and any(other and other.origin == declared.origin for other in others)


def _resize_target(output: Operand, target: Operand, ctx: ErrorContext) -> Optional[FixDraft]:
    declared = declared_shape(ctx, target.value)
    if not declared or len(output.shape) != 1 or len(target.shape) != 1 or output.shape == (1,):
        return None
    if live.depends_on(output.value, target.value):
        return None  # An autoencoder's target is its input.
    if uses.is_computed_for_callers(uses.unshared_definition(declared)):
        return None
    return ctx.fix("relabel", edits.set_size(declared, output.shape), target=target.label, count=output.shape[0])


def _resize_output(output: Operand, target: Operand, layer: Optional[Layer], ctx: ErrorContext) -> Optional[FixDraft]:
    trail = output.code.trail if output.code and live.shape_of(output.value) == output.shape else []
    made = next((step for step in trail if step.is_call), None)
    if made and made.enclosing_loop:  # There, a new layer would join every round.
        made = next((step for step in reversed(trail[: trail.index(made)]) if not step.enclosing_loop), made)
    count, is_alike = target.shape[0], output.shape[1:] == target.shape[1:]
    unpadded = unpadded_among_padded(ctx, output.value) if output.shape[1:] < target.shape[1:] else []
    if unpadded and len(output.shape) == len(target.shape):
        return ctx.fix("pad", [edits.set_argument(call, "pad", "True") for call in unpadded], layers=unpadded)
    if layer and layer.kind == "ConvolutionTranspose" and not is_alike:
        return ctx.fix("output_shape", _output_shapes(output, target, ctx), shape=target.shape)
    is_either_flat = len(output.shape) == 1 or len(target.shape) == 1
    if is_either_flat and live.element_count(output.shape) == live.element_count(target.shape):
        change = edits.wrap(made, ref("cntk.reshape"), str(target.shape)) if made else None
        return ctx.fix("reshape", change, output=output.label, shape=target.shape)
    sizes = handwritten_sizes(output.code) if output.code and not layer else []
    if layer and not _is_hidden(layer):
        if layer.kind == "Dense" and not layer.call:
            return ctx.fix("new_head", count=count)
        sizes = list(filter(None, [layer.last_size]))
    if sizes and is_alike:
        places = dict.fromkeys(map(uses.unshared_definition, sizes))
        return ctx.fix("resize", [edits.replace(each, _size_text(target, each, ctx)) for each in places], count=count)
    if made and len(target.shape) == 1:
        head = f"{ref('cntk.layers.Dense')}({_size_text(target, made, ctx)}, activation=None)"
        return ctx.fix("add_layer", edits.wrap(made, head), count=count)._replace(chain=trail)
    return None


def _is_hidden(layer: Layer) -> bool:
    """Return whether it was written as a hidden layer, so that the output layer is missing rather than wrong."""
    call, last = layer.call, live.innermost_producer(layer.block)
    if call and (call.enclosing_loop or any(each.contains(call) for each in call.statement.calls("cntk.layers.For"))):
        # A loop over all the sizes makes the output layer too, and leaves out its activation.
        chosen = call["activation"]
        return not (chosen and chosen.origin.test and last is not None and last.op_name in ("Plus", "Softmax"))
    return layer.kind in ("LSTM", "GRU", "RNNStep") or (last is not None and last.op_name == "ReLU")


def _size_text(target: Operand, place: Expr, ctx: ErrorContext) -> str:
    """Return the name of the target's size if it can be written at this place, or else the number."""
    declared, count = declared_shape(ctx, target.value), target.shape[0]
    is_constant = place.assigned_to and place.is_literal
    names = declared.names()[:1] if declared and not is_constant else []
    usable = (name for name in names if type(name.value) is int and name.value == count)
    return next((name.text for name in usable if uses.is_set_before(name, place)), str(count))


def _output_shapes(output: Operand, target: Operand, ctx: ErrorContext) -> List[TextEdit]:
    """Return the edits that set `output_shape` from the last transposed convolution back, until one's input fits."""
    wanted = target.shape[1:]
    changes: Dict[Expr, TextEdit] = {}
    for layer in reversed(layers_of(ctx, output.value, output.code)):
        inner = layer.sliding if layer.kind == "ConvolutionTranspose" else None
        if inner is None:
            continue
        needed = window_output(wanted, inner.inputs[0].shape[2:], live.settings(inner))
        if not layer.call or layer.call in changes or not needed:
            break
        changes[layer.call] = edits.set_argument(layer.call, "output_shape", str(wanted))
        if needed == live.operands(layer.block)[0].shape[1:]:
            return list(changes.values())
        wanted = needed
    return []
