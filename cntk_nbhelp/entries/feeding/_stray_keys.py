"""Find the variables that were fed in place of the graph's own inputs, and build the edits that feed those."""

from typing import Any, Dict, List, NamedTuple, Optional, Tuple

from cntk_nbhelp.facts.feed import Feed, pending_feeds
from cntk_nbhelp.facts.inputs import declaration_order, is_input
from cntk_nbhelp.ruleapi import ErrorContext, Expr, TextEdit, edits, live


class StrayKey(NamedTuple):
    """A variable that was fed, and the input of the graph that it probably stands for."""

    fed: Any  # This input is not in the graph.
    needed: Any
    code: Optional[Expr] = None

    @property
    def is_alike(self) -> bool:
        properties = ("shape", "dtype", "is_sparse", "dynamic_axes")
        return all(getattr(self.fed, name) == getattr(self.needed, name) for name in properties)


def stray_keys(ctx: ErrorContext, feed: Feed) -> List[StrayKey]:
    """Return each missing input paired with the unused key that is most like it. Ties go by order of declaration."""

    def likeness(pair: StrayKey) -> Tuple[bool, bool]:
        """Return whether the two have the same name, which counts for more, and whether the same shape."""
        first = ctx.first_name_of(pair.needed)
        took_its_name = first is not None and first.name == ctx.name_of(pair.fed)
        has_same_name = took_its_name or (pair.fed.name != "" and pair.fed.name == pair.needed.name)
        return has_same_name, pair.fed.shape == pair.needed.shape

    unused = sorted((item for item in feed.unused if is_input(item.key)), key=lambda item: declaration_order(item.key))
    missing = sorted(feed.missing, key=declaration_order)
    pairs = [StrayKey(item.key, needed, item.key_code) for needed in missing for item in unused]
    strays: List[StrayKey] = []
    alike = [pair for pair in pairs if any(likeness(pair))]
    for pair in sorted(alike, key=likeness, reverse=True):
        if not any(stray.fed is pair.fed or stray.needed is pair.needed for stray in strays):
            strays.append(pair)
    return strays


def rekeyed(ctx: ErrorContext, strays: List[StrayKey]) -> List[TextEdit]:
    """Return the edits that key the data by the graph's own inputs, here and in the calls still to come."""
    needed = [stray.needed for stray in strays]
    later = [each for feed in pending_feeds(ctx) for each in stray_keys(ctx, feed) if each.needed in needed]
    keys: Dict[Optional[Expr], Optional[str]] = {}
    for stray in (*strays, *later):
        keys.setdefault(stray.code, expression_for(ctx, stray.needed, stray.code) if stray.code else None)
    if not all(keys[stray.code] for stray in strays):
        return []
    return [edits.replace(key, text) for key, text in keys.items() if key and text]


def expression_for(ctx: ErrorContext, variable: Any, place: Expr) -> Optional[str]:
    """Return how to write an input at this place, even if no name holds it."""
    call = place.holder
    while call and not call.is_call:
        call = call.holder
    receiver = call and call.receiver
    if receiver and receiver.is_cntk("Function") and variable in receiver.value.arguments:
        return as_argument(variable, receiver.value, receiver.operand)
    named = [(ctx.name_at(place, value), value) for _, value in ctx.instances("Function", "Trainer")]
    graphs = [(name, value) for name, value in named if name and live.is_cntk(value, "Function")]
    trainers = [(name, value) for name, value in named if name and live.is_cntk(value, "Trainer")]
    graphs += [(f"{name}.loss_function", trainer.loss_function) for name, trainer in trainers]
    graphs.sort(key=lambda pair: len(pair[1].arguments))
    members = (as_argument(variable, graph, name) for name, graph in graphs if variable in graph.arguments)
    return ctx.name_at(place, variable) or next(members, None)


def table_for(ctx: ErrorContext, place: Expr, keys: List[Any], variables: List[Any]) -> Optional[Tuple[str, Any]]:
    """Return the name and value of a dict of the user's that has one of these variables under each of the keys."""
    wanted = set(map(live.identity, variables))
    for _, table in ctx.variables:
        if live.is_a(table, dict) and all(live.identity(dict.get(table, each)) in wanted for each in keys):
            name = ctx.name_at(place, table)
            if name:
                return name, table
    return None


def as_argument(variable: Any, function: Any, name: str) -> str:
    """Return an expression such as `model.arguments[0]`."""
    return f"{name}.arguments[{function.arguments.index(variable)}]"


def is_in_a_graph(ctx: ErrorContext, variable: Any) -> bool:
    return any(variable in graph.arguments for _, graph in ctx.instances("Function"))


def narrowed(ctx: ErrorContext, feed: Feed, lacking: List[Any]) -> Optional[TextEdit]:
    """Return the edit that asks `eval` for the one output that needs none of these inputs, such as a prediction."""
    call = ctx.failing_call("cntk.Function.eval")
    if call is None or call.receiver is None or call["outputs"]:
        return None
    outputs = enumerate(feed.target.outputs)
    free = [place for place, output in outputs if not any(live.depends_on(output, each) for each in lacking)]
    if len(free) != 1:
        return None
    return edits.set_argument(call, "outputs", f"[{call.receiver.operand}.outputs[{free[0]}]]")
