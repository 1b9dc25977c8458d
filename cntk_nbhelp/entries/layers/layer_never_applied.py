from typing import Any, Dict, List, Optional

from cntk_nbhelp.facts.feed import feed_of
from cntk_nbhelp.facts.inputs import declaration_order, is_input, named_inputs, type_code
from cntk_nbhelp.facts.mixups import is_unused
from cntk_nbhelp.facts.trainer import call_that_made
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, code, edits, live, ref, roles

from ._unapplied import layers_used_as_data, unapplied_functions

MAX_INPUTS = 3


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a criterion or a whole model that is used before it was called on the input variables."""
    models = (_whole_model(function, written, ctx) for function, written in unapplied_functions(ctx))
    return _criterion(ctx) or _without_signature(ctx) or next(filter(None, models), None)


def _criterion(ctx: ErrorContext) -> Optional[Finding]:
    """Return the finding for a `@Function` of the features and the labels, which a Trainer was given unapplied."""
    feed = feed_of(ctx)
    call = call_that_made(feed.target, ctx) if feed and live.is_cntk(feed.target, "Trainer") else None
    passed = call["criterion"] if call else None
    if not (feed and passed and passed.is_cntk("Function")) or len(passed.value.placeholders) < 2:
        return None
    inputs = sorted((item.key for item in feed.unused if is_input(item.key)), key=declaration_order)
    names = [ctx.name_at(passed, each) or "" for each in inputs]
    parameters = [each.name for each in passed.value.signature]
    applied = f"{passed.operand}({', '.join(parameters if sorted(names) == sorted(parameters) else names)})"
    fix = ctx.fix("pass", edits.replace(passed, applied), applied=code(applied))
    fixes = [fix] if all(names) and len(names) == len(parameters) else []
    return ctx.finding("criterion", at=passed, fixes=fixes, criterion=passed, parameters=list(map(code, parameters)))


def _without_signature(ctx: ErrorContext) -> Optional[Finding]:
    """Return the finding for a `@Function` with no types for its arguments, which is given arrays to train on."""
    weights = {each.uid for function, _ in unapplied_functions(ctx) for each in function.parameters}
    if not weights:
        return None
    for call in ctx.calls("cntk.Function.train"):
        criterion, data = call.receiver, call["minibatch_source"]
        binding = criterion.origin.binding if criterion else None
        decorators = [each for each in binding.target.decorators if each.refers_to("cntk.Function")] if binding else []
        if not (criterion and binding and decorators):
            continue
        if not (criterion.is_cntk("Function") and criterion.value.placeholders):
            continue
        if weights.isdisjoint(each.uid for each in criterion.value.parameters):
            continue
        arrays = data.value if data and type(data.value) is tuple else ()
        shapes = [
            live.shape_of(each) if live.is_any_array(each) or live.is_sparse_matrix(each) else () for each in arrays
        ]
        types = [type_code(shape[1:], live.is_sparse_matrix(each)) for each, shape in zip(arrays, shapes) if shape]
        # More axes could be a sequence or an image.
        is_plain = all(len(shape or ()) == 2 for shape in shapes) and len(types) == len(binding.target.parameters)
        change = edits.suffix(decorators[0], f".with_signature({', '.join(types)})") if is_plain else None
        function = code(binding.target.spelling)
        fix = ctx.fix("signature", change, function=function)
        return ctx.finding("no_signature", at=decorators[0], fixes=[fix], function=function)
    return None


def _whole_model(function: Any, written: Optional[Expr], ctx: ErrorContext) -> Optional[Finding]:
    """Return the finding for a model that is used although it was never applied to an input."""
    layer = next((use.origin for use in layers_used_as_data(written)), None) if written else None
    named = [each for _, each in ctx.instances("Function") if layer and ctx.origin_of(each) == layer]
    model, place = (named[0], _definition(named[0], ctx)) if named else (function, layer)
    if not layer and not model.parameters:
        return None
    inputs = _free_inputs(function, ctx)[:MAX_INPUTS]
    fixes = [_apply(model, place, each, ctx) for each in inputs] if place else []
    if place and not inputs and len(model.placeholders) == 1:
        fixes = [_declare_from_data(place, ctx)]
    return ctx.finding(
        at=place or (written if written and written.cell.order >= 0 else None),
        evidence=[
            ctx.say("free", input=each, description=live.describe(each)) for each in inputs if is_unused(each, ctx)
        ],
        fixes=fixes,
        model=ctx.label(model, code(layer.text) if layer else "The model"),
        input=inputs[0] if len(inputs) == 1 else "an input",
    )


def _declare_from_data(place: Expr, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix for `model.eval(X)` in a notebook without an input variable.

    `X` must have two axes, as more could be a sequence or an image.
    """
    call = ctx.failing_call("cntk.Function.eval")
    rows = ctx.value(call["arguments"] if call else None)
    if not live.is_array(rows) or rows.ndim != 2 or named_inputs(ctx) or place.calls(*roles.RECURRENCES):
        return None
    declared = f"{ref('cntk.input_variable')}({rows.shape[1]})"
    return ctx.fix("declare", edits.suffix(place, f"({declared})"), declared=declared)


def _definition(node: Any, ctx: ErrorContext) -> Optional[Expr]:
    """Return what a global was assigned, or what made a local of a running function."""
    if ctx.first_name_of(node):
        return ctx.assignment_of(node)
    name = ctx.name_of(node) or ""
    if live.same(ctx.namespace.get(name), node):  # It was set in the cell that failed.
        binding = next(ctx.bindings(name), None)
        return binding.source if binding else None
    members = (use for use in ctx.failing.parts if use.is_attribute and use.text == name) if ctx.failing else ()
    return ctx.origin_of(node) or next((each.origin for each in members), None)


def _free_inputs(function: Any, ctx: ErrorContext) -> List[Any]:
    """Return the user's inputs that no graph has taken and no loss has as its target, in the order of declaration."""
    graphs = [function, *(each for _, each in ctx.instances("Function") if each.placeholders)]
    targets = {live.identity(ctx.value(call.argument(1))) for call in ctx.calls(*roles.CRITERIA)}
    untaken = [each for each in named_inputs(ctx) if not any(live.depends_on(graph, each) for graph in graphs)]
    free = [each for each in untaken if live.identity(each) not in targets]
    in_call = {live.identity(name.value) for name in ctx.failing.names()} if ctx.failing else set()
    free = [each for each in free if live.identity(each) in in_call] or free
    outputs = [parameter.shape[-1:] for parameter in function.parameters[:1]]  # The last layer's come first.
    return sorted([each for each in free if each.shape not in outputs] or free, key=declaration_order)


def _apply(model: Any, place: Expr, variable: Any, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix that applies the model where it is made.

    It is only advice if the notebook calls the model on something else too.
    """
    name, model_name, declared = ctx.name_of(variable), ctx.name_of(model), _definition(variable, ctx)
    if place.enclosing_function:  # There it may go by another name, or by none.
        name = ctx.name_at(place, variable)
        if name is None:
            return None
    calls = ctx.calls_spelled(model_name) if model_name else ()
    has_other_uses = any([each.text for each in call.positional] != [name] for call in calls)
    slots: Dict[str, Any] = {"model": code(model_name or place.text), "input": name}
    if has_other_uses or not declared or len(model.placeholders) != 1:
        return ctx.fix("advise", function=model_name or place.operand, **slots)
    if declared.position < place.position:
        return ctx.fix("apply", edits.suffix(place, f"({name})"), **slots)
    after_input = edits.insert_after(declared, f"{model_name} = {model_name}({name})")
    return ctx.fix("apply", after_input, **slots) if model_name else None
