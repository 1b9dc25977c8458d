from typing import Any, Dict, List, Optional

from cntk_nbhelp.facts.feed import Feed, feed_of
from cntk_nbhelp.facts.inputs import is_input
from cntk_nbhelp.facts.rebuild import is_global_before, rebuilt_before
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, bindings_in, code, edits, live, roles

from ._stray_keys import StrayKey, expression_for, is_in_a_graph, rekeyed, stray_keys


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a key that is another input than the graph's, because the input was declared twice."""
    feed, call = feed_of(ctx), ctx.failing
    if feed is None or call is None:
        return None
    strays = [stray for stray in stray_keys(ctx, feed) if not _has_other_name(ctx, stray)]
    if not strays:
        return _built_on_both(ctx, feed, call)
    key, keys, graph = strays[0].fed, [stray.fed for stray in strays], ctx.label(feed.target, "the graph")
    first, new = ctx.first_name_of(strays[0].needed), ctx.origin_of(key)
    local = None if first else _local_declaration(ctx, key)
    slots: Dict[str, Any]
    if first and code(first.name) == ctx.label(key):
        stale = strays + _stale_siblings(ctx, strays)
        fixes = [_remove_later(ctx, stale), _point_back(ctx, stale, call)]
        variant = "again"
        slots = {
            "earlier": first.cell,
            "again": f" in {new.where}" if new else "",
            "was": "were" if len(keys) > 1 else "was",
        }
    elif local:
        fixes = [_remove_local(ctx, strays)]
        variant, slots = "local", {"local": local, "function": code(local.scope.name)}
    else:
        # In a loop over several models, or a function that is passed one, each model has its own inputs.
        is_one_graph = call.receiver and is_global_before(call.receiver, call.top_statement)
        fixes = [_point_back(ctx, strays, call)] if is_one_graph else []
        variant, slots = "other", {"others": ctx.say("others" if len(keys) > 1 else "another")}
    changes, rebuild = rekeyed(ctx, strays), rebuilt_before(call, feed.target, ctx)
    fixes.append(ctx.fix("rekey", changes, keys=keys) if changes else None)
    return ctx.finding(
        variant,
        at=strays[0].code,
        fixes=rebuild if _is_outdated(ctx, feed.trained_model) else [*fixes, *rebuild],
        excerpts=[line.excerpt(ctx.say(phrase)) for line, phrase in ((local, "in_graph"), (new, "fed")) if line],
        fed=key,
        keys=keys,
        graph=graph,
        why=ctx.say("why"),
        **slots,
    )


def _built_on_both(ctx: ErrorContext, feed: Feed, call: Expr) -> Optional[Finding]:
    """Return the finding for a model that was built again on a new input, while its loss was not."""
    for first in filter(None, map(ctx.first_name_of, feed.missing)):
        if any(ctx.name_of(item.variable) == first.name for item in feed.used):
            fixes, graph = rebuilt_before(call, feed.target, ctx), ctx.label(feed.target, "the graph")
            return ctx.finding("both", fixes=fixes, fed=code(first.name), graph=graph, earlier=first.cell)
    return None


def _has_other_name(ctx: ErrorContext, stray: StrayKey) -> bool:
    """Return whether the needed input has a name of its own, so that the user only wrote the wrong one of two."""
    name = ctx.name_of(stray.needed) or ""
    return name.isidentifier() and name != ctx.name_of(stray.fed)


def _is_outdated(ctx: ErrorContext, model: Any) -> bool:
    """Return whether the model has been rebuilt as well, so that feeding the old input would train the old model."""
    return model is not None and ctx.first_name_of(model) is not None and ctx.name_of(model) is None


def _stale_siblings(ctx: ErrorContext, strays: List[StrayKey]) -> List[StrayKey]:
    """Return the inputs of the loss that were declared again too, and would fail the next call."""
    known, siblings = [stray.needed for stray in strays], []
    losses = (trainer.loss_function for trainer in ctx.trainers)
    for old in (each for loss in losses if known[0] in loss.arguments for each in loss.arguments):
        first = ctx.first_name_of(old)
        new = ctx.namespace.get(first.name) if first else None
        if is_input(new) and not live.same(new, old) and old not in known:
            siblings.append(StrayKey(new, old))
            known.append(old)
    return siblings


def _point_back(ctx: ErrorContext, strays: List[StrayKey], call: Expr) -> Optional[FixDraft]:
    """Return the fix that gives the names their old inputs back, unless a graph has been built on the new ones."""
    lines = []
    for stray in strays:
        name, own = ctx.name_of(stray.fed) or "", expression_for(ctx, stray.needed, call.top_statement)
        if not own or not live.same(ctx.namespace.get(name), stray.fed) or is_in_a_graph(ctx, stray.fed):
            return None
        lines.append(f"{name} = {own}")
    change = edits.insert_before(call.top_statement, "\n".join(lines))
    return ctx.fix("point_back", change, keys=[stray.fed for stray in strays])


def _remove_later(ctx: ErrorContext, strays: List[StrayKey]) -> Optional[FixDraft]:
    """Return the fix that removes a second declaration, if the first is still in the notebook."""
    changes, earlier_cells, cells = [], [], [root.cell for root in ctx.cells_with()]
    for stray in strays:
        targets = [binding.target for binding in ctx.bindings(ctx.name_of(stray.fed) or "")]
        if len(targets) != 2 or not stray.is_alike:
            return None
        later, earlier = targets
        set_with_it = (each.key for each in bindings_in(later.root) if later.statement.contains(each.target))
        if earlier.cell not in cells or not all(_is_declared_twice(ctx, name) for name in set_with_it):
            return None
        changes.append(edits.remove_statement(later))
        earlier_cells.append(earlier.cell)
    return ctx.fix("remove_later", changes, keys=[stray.fed for stray in strays])._replace(also_rerun=earlier_cells)


def _is_declared_twice(ctx: ErrorContext, name: str) -> bool:
    values = filter(None, (binding.source for binding in ctx.bindings(name)))
    return sum(value.origin.is_call_of(*roles.INPUTS) for value in values) > 1


def _local_declaration(ctx: ErrorContext, key: Any) -> Optional[Expr]:
    """Return the call inside a function that gives a local variable the name of the fed one."""
    for call in ctx.calls(*roles.INPUTS):
        if call.enclosing_function and call.assigned_to and call.assigned_to.text == ctx.name_of(key):
            return call if call != ctx.origin_of(key) else None
    return None


def _remove_local(ctx: ErrorContext, strays: List[StrayKey]) -> Optional[FixDraft]:
    """Return the fix that removes local declarations, if the global inputs are there before the function runs."""
    changes = []
    for stray in strays:
        local, outer = _local_declaration(ctx, stray.fed), ctx.origin_of(stray.fed)
        if not (local and outer and stray.is_alike) or outer.enclosing_function:
            return None
        if any(call.precedes(outer) for call in local.scope.callers):
            return None
        changes.append(edits.remove_statement(local))
    return ctx.fix("remove_local", changes, keys=[stray.fed for stray in strays])
