from typing import Any, List, Optional

from cntk_nbhelp.facts.rebuild import rebuilt_before
from cntk_nbhelp.facts.trainer import learner_calls, learners_in
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, code, edits, live

from ._learners import parameter_table


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a learner that holds parameters which neither the Trainer's model nor its loss has."""
    passed, built = ctx.argument("parameter_learners"), ctx.locals_of("__init__")
    graphs = [built[name] for name in ("model", "loss_function") if live.is_cntk(built.get(name), "Function")]
    learners = learners_in(passed.value) if passed else []
    own = {each.uid: each for graph in graphs for each in graph.parameters}
    owned = set(map(live.identity, own.values()))
    foreign = [each for learner in learners for each in learner.parameters if live.identity(each) not in owned]
    if not (foreign and graphs and ctx.failing):
        return None
    named = ctx.argument("model")
    model = named.code.text if named and named.code and named.value is not None else ctx.name_of(graphs[0]) or "model"
    call = next(iter(learner_calls(ctx.failing)), None) if len(learners) == 1 else None
    owner = _owner(foreign[0], ctx)
    return ctx.finding(
        at=call and call["parameters"],
        fixes=_fixes(call, learners[0], model, graphs[0], ctx) if call and built.get("model") is not None else [],
        tables=[parameter_table(model, list(own.values()), learners)],
        learner=ctx.label(learners[0], "The learner"),
        count=len(foreign),
        model=code(model),
        whose=ctx.say("another" if owner else "earlier", owner=code(owner), model=code(model)),
        call=call,
    )


def _owner(parameter: Any, ctx: ErrorContext) -> str:
    """Return the name of a model, and not of a loss, that has the parameter."""
    for name, graph in ctx.instances("Function"):
        ctx.check_deadline()
        is_criterion = graph.root_function.outputs[0].shape in ((), (1,)) and len(graph.arguments) > 1
        if not is_criterion and any(live.same(parameter, each) for each in graph.parameters):
            return name
    return ""


def _fixes(call: Expr, learner: Any, model: str, graph: Any, ctx: ErrorContext) -> List[FixDraft]:
    given = call["parameters"]
    if given is None or ctx.failing is None:
        return []
    name, value = ctx.name_at(given, graph), given.value
    # If the learner's code names the right parameters, it is the model that has been built again since.
    if type(value) in (list, tuple) and list(map(live.identity, value)) == list(map(live.identity, graph.parameters)):
        rebuilt = rebuilt_before(ctx.failing, learner, ctx)
        if rebuilt:
            return rebuilt
    elif name and _exists_at(name, call, ctx):
        place = next((step for step in reversed(given.trail) if step.is_attribute), given)
        change = edits.replace(place if _exists_at(name, place, ctx) else given, f"{name}.parameters")
        return [ctx.fix("give", change, parameters=code(change.text))]
    use = next((use for use in ctx.failing.names() if use.value is learner), None)
    if use is None or call.enclosing_function or not call.contains(given):
        return []
    right = f"{model}.parameters"
    return [ctx.fix("create", edits.replace(use, call.text_with({given: right})), parameters=code(right))]


def _exists_at(name: str, place: Expr, ctx: ErrorContext) -> bool:
    """Return whether the name already held its present value when this code ran."""
    if place.enclosing_function:
        return ctx.live_locals(place.enclosing_function) is not None
    latest = next(ctx.bindings(name), None)
    return latest is not None and (latest.value or latest.target).precedes(place)
