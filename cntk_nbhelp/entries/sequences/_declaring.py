"""Change the axes of an input, however it was declared: by a call, by a helper function, or by a type."""

from typing import Any, List, Optional, Sequence

from cntk_nbhelp.facts.inputs import declaration, inline_declaration, named_inputs, own_declaration
from cntk_nbhelp.ruleapi import ErrorContext, Expr, TextEdit, edits, live, ref, roles

from ._axes import DEFAULT_AXIS, sequence_axis
from ._batches import holds_steps_for


def made_plain(ctx: ErrorContext, variable: Any) -> List[TextEdit]:
    """Return the edits that take an input's sequence axis away."""
    call = _own_call(ctx, variable)
    if call:
        return [edits.replace(call.function, ref("cntk.input_variable")), *_without_axes(call)]
    return _in_place_of_helper(ctx, variable, "cntk.input_variable") or retyped(ctx, variable, None)


def made_sequence(ctx: ErrorContext, variable: Any, like: Any = None, along_with: Sequence[Any] = ()) -> List[TextEdit]:
    """Return the edits that put an input on the axis of the node `like`, or else on the default sequence axis."""
    call = _own_call(ctx, variable, along_with)
    if call:
        return on_axis(call, _axis_code(ctx, call, like))
    afresh = _in_place_of_helper(ctx, variable, "cntk.sequence.input_variable", like)
    return afresh or (retyped(ctx, variable, "") if sequence_axis(like) in (None, DEFAULT_AXIS) else [])


def all_made_sequences(ctx: ErrorContext, inputs: Sequence[Any]) -> List[TextEdit]:
    """Return the edits that give each of these plain inputs a sequence axis, or none if one cannot be changed."""
    changes: List[TextEdit] = []
    for variable in inputs:
        own = [] if live.has_sequence_axis(variable) else made_sequence(ctx, variable, along_with=inputs)
        if own and has_steps_in_shape(ctx, variable):
            call = own_declaration(ctx, variable, inputs)
            shape = call and call["shape"]
            own = [*own, _without_steps(shape)] if shape else []
        if not own:
            return []
        changes += own
    return changes


def has_steps_in_shape(ctx: ErrorContext, variable: Any) -> bool:
    """Return whether the input is declared as in Keras, with the shape (steps, features)."""
    return len(variable.shape) == 2 and not any(holds_steps_for(value, variable) for _, value in ctx.variables)


def _without_steps(shape: Expr) -> TextEdit:
    return edits.replace(shape, shape.items[1].text) if shape.items else edits.suffix(shape, "[1:]")


def on_axis(call: Expr, axis: str) -> List[TextEdit]:
    """Return the edits that make a call declare a sequence on the axis that this code gives, or on the default."""
    is_sequence = call.is_call_of(*roles.SEQUENCE_INPUTS)
    changes = [] if is_sequence else [edits.replace(call.function, ref("cntk.sequence.input_variable"))]
    if not axis:
        return [*changes, *_without_axes(call)]
    passed = call["dynamic_axes"] or call["sequence_axis"]
    if passed is None:
        return [*changes, edits.append_item(call, f"sequence_axis={axis}")]
    keyword = call.keyword("dynamic_axes")
    return [*changes, edits.replace(keyword, f"sequence_axis={axis}") if keyword else edits.replace(passed, axis)]


def _without_axes(call: Expr) -> List[TextEdit]:
    return [*edits.remove_argument(call, "dynamic_axes"), *edits.remove_argument(call, "sequence_axis")]


def _axis_code(ctx: ErrorContext, place: Expr, node: Any) -> str:
    """Return code for the node's sequence axis that is valid at a place, or nothing for the default axis."""
    axis = sequence_axis(node)
    if axis in (None, DEFAULT_AXIS):
        return ""
    holders = [(holder, "") for _, holder in ctx.instances("Axis") if holder.name == axis]
    holders += [(other, ".dynamic_axes[1]") for other in named_inputs(ctx) if sequence_axis(other) == axis]
    for holder, suffix in holders:
        assignment, name = ctx.assignment_of(holder), ctx.name_at(place, holder)
        if name and assignment and assignment.precedes(place.statement):
            return name + suffix
    return f"{ref('cntk.Axis')}({axis!r})"


def _own_call(ctx: ErrorContext, variable: Any, along_with: Sequence[Any] = ()) -> Optional[Expr]:
    """Return the call that declares only this input. One with no name may be declared in the call that failed."""
    if declaration(ctx, variable) or ctx.name_of(variable):
        return own_declaration(ctx, variable, along_with)
    return inline_declaration(ctx.failing)


def _in_place_of_helper(ctx: ErrorContext, variable: Any, declarer: str, like: Any = None) -> List[TextEdit]:
    """Return the edit that writes a declaration in place of one call of a helper, which serves other inputs too."""
    inner = declaration(ctx, variable)
    call, shape = inner and inner.caller, inner and inner["shape"]
    if call is None or shape is None or call.origin != inner:
        return []
    axis, dtype = _axis_code(ctx, call, like), live.dtype_text(variable)
    arguments = [
        next((step.text for step in shape.trail if step in call.arguments), str(variable.shape)),
        f"dtype={ref('numpy.' + dtype)}" if dtype != "float32" else "",
        "is_sparse=True" if variable.is_sparse else "",
        f"sequence_axis={axis}" if axis else "",
        f"name={variable.name!r}" if variable.name else "",
    ]
    return [edits.replace(call, f"{ref(declarer)}({', '.join(filter(None, arguments))})")]


def retyped(ctx: ErrorContext, variable: Any, axis: Optional[str]) -> List[TextEdit]:
    """Return the edit to the annotation of a `@Function`'s parameter, which gives its input the name and the axes.

    `axis` is code for the new sequence axis. It is empty for the default one, and None for no sequence axis.
    """
    cells = ctx.cells_with(variable.name) if variable.name and not declaration(ctx, variable) else ()
    annotations = (part.annotation for cell in cells for part in cell.parts if part.spelling == variable.name)
    annotation = next((each for each in annotations if each and each.is_subscript), None)
    step = annotation.index if annotation and live.has_sequence_axis(variable) else annotation
    if annotation is None or step is None:
        return []
    sequence = f"{ref('cntk.layers.typing.SequenceOver')}[{axis}]" if axis else ref("cntk.layers.typing.Sequence")
    return [edits.replace(annotation, step.text if axis is None else f"{sequence}[{step.text}]")]
