from typing import Any, List, Optional

from cntk_nbhelp.facts.mixups import other_object
from cntk_nbhelp.facts.sources import parameter_behind
from cntk_nbhelp.facts.strings import quoted
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, TextEdit, code, edits, live

from ._learners import NamedModel, likeliest_model, parameter_table, parameters_argument


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an empty list of parameters, from a frozen graph, a graph that has none, or a filter."""
    argument = parameters_argument(ctx)
    if not (argument and argument.code):
        return None
    given, made = argument.code, argument.code.origin
    owner = made.owner if made.is_attribute and made.owner and made.owner.is_cntk("Function") else None
    constants = list(owner.value.constants) if owner else []
    clone = next(filter(_freezes, ctx.calls("cntk.Function.clone")), None) if constants else None
    variant = _variant(clone, owner, made)
    slots: Any = {"at": given, "given": given, "owner": owner, "clone": clone}
    model = likeliest_model(given, ctx)
    whole = _whole_passed(owner) if owner and not (model and model.is_given_to_trainer) else None
    if whole:
        return ctx.finding(variant, fixes=whole, evidence=[ctx.say("part", owner=owner)], **slots)
    # The frozen graph may be only a part of the model, or a copy that is kept beside it.
    if clone and not (model and (model.is_given_to_trainer or live.depends_on(model.graph, constants[0]))):
        fixes = [ctx.fix("thaw", _unfrozen(clone)), ctx.fix("new_layer")]
        return ctx.finding(variant, fixes=fixes, excerpts=[clone.excerpt("frozen here")], **slots)
    if model is None:
        return ctx.finding(variant, **slots)
    everything = ctx.fix("everything", edits.replace(given, f"{model.name}.parameters"), model=model.name)
    return ctx.finding(
        variant,
        # Training everything would run, but is not what a filter was written for.
        fixes=[_by_layer(made, model, ctx) if made.element else everything],
        evidence=[ctx.say("count", model=code(model.name), count=len(model.graph.parameters))],
        tables=[parameter_table(model.name, model.graph.parameters, [])],
        **slots,
    )


def _variant(clone: Optional[Expr], owner: Optional[Expr], made: Expr) -> str:
    if clone:
        return "frozen"
    if owner:
        return "no_weights"
    return "filtered" if made.element else ""


def _whole_passed(part: Expr) -> List[FixDraft]:
    """Return the fixes for a function that is passed a part without weights, while a model built on it is at hand."""

    def fits(graph: Any) -> bool:
        is_trainable = live.is_cntk(graph, "Function") and graph.parameters and live.depends_on(graph, part.value)
        return bool(is_trainable) and set(graph.arguments) == set(part.value.arguments)  # A loss has one input more.

    choice = other_object(part, fits) if parameter_behind(part) else None
    return choice.fixes if choice else []


def _freezes(clone: Expr) -> bool:
    method = clone["method"]
    if method is None:
        return False
    is_member = method.origin.is_attribute and method.origin.spelling == "freeze"
    return is_member or (type(method.value) is str and method.value == "freeze")


def _unfrozen(clone: Expr) -> Optional[TextEdit]:
    method = (clone["method"] or clone).origin
    if method.is_attribute:
        return edits.rename(method, "clone")
    return edits.replace(method, quoted("clone", method)) if method.is_literal else None


def _by_layer(selection: Expr, model: NamedModel, ctx: ErrorContext) -> FixDraft:
    """Return the fix for a filter that looks for the name of a layer, which its parameters do not carry."""
    sought = [part.value for part in selection.parts if part.is_literal and type(part.value) is str]
    layers = [step for step in live.operations(model.graph) if step.is_block and [step.name] == sought]
    own = [each.name for layer in layers for each in layer.inputs if each.is_parameter]
    is_negated = any(part.operator in ("!=", "not in", "not") for part in selection.parts)
    if len(layers) != 1 or not own or is_negated or not all(map(str.isidentifier, (*own, *sought))):
        return ctx.fix("select", model=model.name)
    parameters = ", ".join(f"{model.name}.find_by_name({sought[0]!r}).{each}" for each in own)
    return ctx.fix("of_layer", edits.replace(selection, f"[{parameters}]"), layer=sought[0])
