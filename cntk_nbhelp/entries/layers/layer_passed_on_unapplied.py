from typing import Iterator, List, NamedTuple, Optional, Tuple

from cntk_nbhelp.facts.layer_calls import layer_calls
from cntk_nbhelp.ruleapi import (
    Binding,
    ErrorContext,
    Expr,
    Finding,
    bindings_at_hand,
    code,
    edits,
    handovers,
    live,
    roles,
    uses,
)

from ._unapplied import is_layer, layers_used_as_data, unapplied_functions

MAX_CHOICES = 3


class ApplicationGap(NamedTuple):
    """A place where a layer stands for its own result, and a value that it could be applied to there."""

    place: Expr
    value: Binding


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report `h = Dropout(0.5)` between two layers that are applied to `h`, wherever the layer was made."""
    starts = [each for function, written in unapplied_functions(ctx) for each in (written, ctx.origin_of(function))]
    layers = [use for start in starts if start for use in layers_used_as_data(start) if not use.call]
    gaps = next(filter(None, map(_application_gaps, layers)), None)
    if gaps is None:
        return next(filter(None, (_in_place_of_result(use, ctx) for use in layers if use not in starts)), None)
    layer, name = gaps[0].place, gaps[0].value.key
    alike = (call for call in layer.scope.calls() if call != layer and is_layer(call) and _is_taken_for_a_value(call))
    likeliest = (found[0] for found in map(_application_gaps, alike) if found)
    others = [edits.suffix(gap.place, f"({gap.value.key})") for gap in likeliest]
    applied = [(gap.place, f"({gap.value.key})") for gap in gaps]
    fixes = [
        ctx.fix("apply", edits.suffix(at, text), others, applied=code(at.operand + text, 80)) for at, text in applied
    ]
    place = f"In {code(layer.enclosing_function.name)}," if layer.enclosing_function else "Here"
    variant = "" if is_layer(layer) else "held"
    return ctx.finding(variant, at=layer, fixes=fixes, layer=layer, input=name, place=place, name=layer.assigned_to)


def _in_place_of_result(use: Expr, ctx: ErrorContext) -> Optional[Finding]:
    """Return the finding for a graph that is built on a layer, where what the layer gave has a name."""
    layer = next(
        (step for step in use.trail if step.is_reference and any(each.call for each in uses.other_uses(step))), use
    )
    names = [call.assigned_to for call in _applications(use) if call.assigned_to]
    if len(names) != 1:
        return None
    is_at_hand = names[0].scope == layer.scope and names[0].precedes(layer)
    text = names[0].text if is_at_hand else live.is_cntk(names[0].value) and ctx.name_at(layer, names[0].value)
    if not text:
        return None
    fix = ctx.fix("use_result", edits.replace(layer, text), result=code(text), layer=layer)
    return ctx.finding("applied", at=layer, fixes=[fix], layer=layer, result=code(text), name=None)


def _applications(use: Expr) -> List[Expr]:
    """Return the calls that do apply the layer."""
    others = (other for step in use.trail if step.is_reference for other in uses.other_uses(step))
    return list(dict.fromkeys(filter(None, (other.call for other in others))))


def _is_taken_for_a_value(layer: Expr) -> bool:
    """Return whether the layer's name held a value before, or is only ever passed to other layers."""
    name = layer.assigned_to
    if name is None:
        return False
    later = [use for use in layer.scope.names(name.text) if use.binding and use.binding.target == name and use != name]
    is_passed = all(use.holder and not use.call and is_layer(use.holder.function.origin) for use in later)
    if later and is_passed:
        return True
    gaps = _application_gaps(layer)
    return bool(gaps) and gaps[0].value.key == name.text


def _application_gaps(use: Expr) -> List[ApplicationGap]:
    """Return the ways to apply a layer that is used as a value, the likeliest first.

    The value that it was meant for is usually one that nothing reads. If all are read, the layer is one of two
    branches.
    """
    gaps = [ApplicationGap(place, value) for place in _places_to_apply(use) for value in _values_at_hand(place)]
    applied = _applications(use)
    unread = [gap for gap in gaps if not _is_read(gap.value) and gap.value.value not in applied]
    if not all(gap.place.enclosing_function for gap in gaps):  # An input of the whole notebook has another card.
        gaps = [gap for gap in gaps if gap.place.enclosing_function]
        unread = [gap for gap in unread if gap in gaps or not _is_declaration(gap.value)]
    ordered = sorted(unread, key=_rank) or sorted([] if applied else gaps, key=lambda gap: not _feeds_a_layer(gap))
    return [gap for gap in ordered if gap.place == ordered[0].place][:MAX_CHOICES]


def _rank(gap: ApplicationGap) -> Tuple[bool, bool, Tuple[int, ...]]:
    """Return a sort key that puts first the value that the layer overwrites, then the latest result, then inputs."""
    name, is_declaration = gap.place.assigned_to, _is_declaration(gap.value)
    order = gap.value.target.position if is_declaration else ()
    return not (name and name.text == gap.value.key), is_declaration, order


def _places_to_apply(use: Expr) -> List[Expr]:
    """Return where a layer could be applied on its way to a use: best where it is named, and nearest the use."""
    places = []
    for step in use.trail:
        name = step.assigned_to
        if name and any(each.call for each in uses.other_uses(name)):
            break  # From here back it rightly is a layer, since other code applies it.
        places.append(step)
    return sorted(places, key=lambda step: (not step.assigned_to, not step.is_returned))


def _values_at_hand(place: Expr) -> Iterator[Binding]:
    """Yield the bindings in reach of a place that may hold a graph node."""
    for binding in bindings_at_hand(place):
        made = binding.source.origin if binding.source else None
        if made is None:  # The function is called by CNTK, or has not been called.
            is_plain = binding.target.is_parameter and binding.target.spelling == binding.key
            if is_plain and not place.enclosing_class and not place.scope.names(binding.key):
                yield binding
        elif _is_node(made) and not binding.target.is_subscript:
            yield binding


def _is_node(made: Expr) -> bool:
    """Return whether an expression computes a graph node from inputs or layers, and is no criterion."""
    if is_layer(made) or made.is_call_of(*roles.CRITERIA, *roles.LEARNERS, roles.TRAINER, *roles.FEEDING):
        return False
    is_operation = made.is_call and (not made.target or made.target.startswith("cntk."))
    is_layered = bool(layer_calls(made)) and not made.is_call_of("cntk.Function.clone")
    return (is_operation or bool(made.operator)) and (is_layered or bool(made.calls_behind(*roles.INPUTS)))


def _is_declaration(value: Binding) -> bool:
    """Return whether a binding declares an input, and is not just another name for one."""
    is_alias = value.target.is_parameter or (value.value is not None and value.value.is_reference)
    return not is_alias and value.source is not None and value.source.origin.is_call_of(*roles.INPUTS)


def _reads(value: Binding) -> List[Expr]:
    target = value.target
    if target.is_attribute:
        return list(handovers.reads_of(target, target.spelling))
    return [use for use in target.scope.names(value.key) if use != target and use.binding == value]


def _is_read(value: Binding) -> bool:
    """Return whether something reads a value. An input is also fed and handed on, so for it only the graph counts."""
    if not _is_declaration(value):
        return bool(_reads(value))
    takers = (end.holder for read in _reads(value) for end in handovers.final_uses(read) if not end.call)
    return any(each and (each.operands or each.is_call) and _builds_on_it(each) for each in takers)


def _builds_on_it(taker: Expr) -> bool:
    return not taker.target or taker.target.startswith("cntk.")


def _feeds_a_layer(gap: ApplicationGap) -> bool:
    """Return whether a layer is applied to the gap's value before the gap."""
    takers = (read.holder for read in _reads(gap.value) if read.precedes(gap.place))
    return any(each and each.is_call and is_layer(each.function.origin) for each in takers)
