from typing import Iterator, List, Optional, Tuple

from cntk_nbhelp.facts.readers import source_call
from cntk_nbhelp.ruleapi import CellContext, Expr, Finding, bindings_in, edits

_FETCH = "cntk.io.MinibatchSource.next_minibatch"
TRIGGER_NAMES = (_FETCH, "asarray", "as_sequences", "eval", "test_minibatch")

BUFFERS = 2  # A reader fills these in turn.


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report a minibatch that is collected, or used by name, after its reader has refilled the buffer."""
    is_read = ctx.run_mentions(_FETCH, "asarray", "as_sequences") or any(ctx.instances("MinibatchData"))
    if not is_read or not ctx.mentions("next_minibatch"):
        return
    for kept in (*_collected(ctx), *_used_after_refill(ctx)):
        copies = (
            f"{{stream: held.data.deep_clone() for stream, held in {kept.operand}.items()}}",
            f"{kept.operand}.data.deep_clone()",
            f"{kept.operand}.deep_clone()",
        )
        change = edits.replace(kept, copies[len(_way_to_fetch(kept, ctx)) - 1])
        yield ctx.finding(at=kept, fixes=[ctx.fix("clone", change), ctx.fix("array")], kept=kept)


def _way_to_fetch(item: Expr, ctx: CellContext, steps: int = 2) -> List[Expr]:
    """Return the steps back to the fetch: one for a minibatch, two for its stream, three for that `data`, else none."""
    origin = item.origin
    if origin.is_call_of(_FETCH):
        return [origin] if _reader_of(origin, ctx) else []
    whole = origin.owner or _dict_looped(origin)
    inner = _way_to_fetch(whole, ctx, steps - 1) if whole and steps else []
    fits = origin.spelling == "data" if len(inner) == 2 else not origin.is_attribute
    return [origin, *inner] if inner and fits else []


def _dict_looped(name: Expr) -> Optional[Expr]:
    """Return the dict whose `values()` or `items()` a name takes its value from."""
    binding = name.binding
    taken = binding and (binding.iterable or binding.value)
    if not binding or not taken:
        return None
    is_value = taken.is_method_call("values") or (taken.is_method_call("items") and binding.unpacked == (1,))
    return taken.receiver if is_value else None


def _reader_of(call: Expr, ctx: CellContext) -> Tuple[Expr, ...]:
    """Return the `MinibatchSource(...)` that a call or its function fetches from, and the calls that led to it."""
    if call.is_call_of(_FETCH):
        fetches = [call]
    elif call.definition:
        fetches = call.definition.calls(_FETCH)
    else:
        fetches = []
    source = source_call(fetches[0].receiver, ctx) if fetches else None
    return source.call_stack if source else ()


def _collected(ctx: CellContext) -> Iterator[Expr]:
    """Yield the minibatches that a loop keeps in a container, if it may have more rounds than there are buffers."""
    if not ctx.run_mentions(_FETCH):
        return
    for item, loop in (*_listed(ctx), *_stored(ctx)):
        parts = item.items or [value for _, value in item.pairs] or [item]
        kept = [part for part in parts if _way_to_fetch(part, ctx)]
        if loop is None or not kept:
            continue
        calls = (loop.holder if loop.holder and loop.holder.element else loop).calls()
        made = [each for call in calls for each in _reader_of(call, ctx)]
        rounds = ctx.items_of(loop.iterable) if loop.iterable else None
        # If the loop makes the reader, each round has its own.
        if made and not any(each in calls for each in made) and (rounds is None or len(rounds) > BUFFERS):
            yield from kept


def _listed(ctx: CellContext) -> Iterator[Tuple[Expr, Optional[Expr]]]:
    """Yield what a comprehension or a generator gives, if all of it is held at once; each with its loop."""
    for each in ctx.code_run:
        is_listed = each.holder is not None and each.holder.is_call_of("builtins.list", "builtins.tuple")
        if each.element and (is_listed or each.is_a(list) or (each.assigned_to and each.assigned_to.is_tuple)):
            yield each.element, each.element.enclosing_loop
        elif is_listed and each.is_call and each.definition:
            yield from ((item, item.enclosing_loop) for item in each.definition.yielded)


def _stored(ctx: CellContext) -> Iterator[Tuple[Expr, Optional[Expr]]]:
    """Yield what a loop adds to a list, or puts in a dict under its own variable; each with that loop."""
    for call in ctx.method_calls_run("append"):
        loop, log = call.enclosing_loop, call.receiver
        if loop is None and call.caller and log and log.origin.enclosing_function != log.enclosing_function:
            loop = call.caller.enclosing_loop
        if loop and loop.iterable and loop.iterable.is_method_call("items", "values"):
            loop = loop.enclosing_loop
        yield from ((item, loop) for item in call.positional)
    for store in ctx.assignments_run:
        target, value, loop = store.operands[0], store.operands[-1], store.enclosing_loop
        if store.operator == "+=" and value.is_list:
            yield from ((item, loop) for item in value.items)
        elif loop and loop.loop_variable and target.owner and target.index and target.owner.is_a(list, dict):
            is_keyed_by_round = target.index.names(loop.loop_variable.text)
            if is_keyed_by_round:
                yield value, loop


def _used_after_refill(ctx: CellContext) -> Iterator[Expr]:
    """Yield what was given a name, and is used after the same reader has gone on."""
    fetches = list(ctx.calls(_FETCH))
    helpers = dict.fromkeys(call.enclosing_function for call in fetches)
    fetches += [call for function in helpers if function for call in function.callers]
    named = {
        call.statement.operands[0].text for call in fetches if call.statement.is_assignment and not call.enclosing_loop
    }
    named.update(name for name, _ in ctx.instances("MinibatchData"))
    if len(fetches) < 2:
        return
    for use in (each for each in ctx.code_run if each.is_name and each.text in named):
        binding = use.binding if _reads_data(use) else None
        value = binding.source if binding and binding.value else None
        way = _way_to_fetch(value, ctx) if value else []
        own = next((call for call in reversed(way[-1].call_stack) if call in fetches), None) if way else None
        if value and own and not own.enclosing_loop and own.enclosing_function == use.enclosing_function:
            between = [call for call in fetches if _fetches_between(call, own, use)]
            is_refilled = len(between) >= BUFFERS or any(call.enclosing_loop for call in between)
            if is_refilled and all(_reader_of(call, ctx) == _reader_of(own, ctx) for call in between):
                yield value


def _reads_data(use: Expr) -> bool:
    """Return whether a use reads a minibatch's data, as opposed to setting the name or asking only for a size."""
    whole = use.holder.holder if use.holder and use.holder.is_subscript else use.holder
    is_size = whole is not None and whole.spelling in ("num_samples", "num_sequences", "shape", "end_of_sweep")
    return not is_size and not (use.statement.is_assignment and use.statement.operands[0] == use)


def _fetches_between(call: Expr, own: Expr, use: Expr) -> bool:
    """Return whether a like fetch surely runs between two places. In a loop, one after the use does so too."""
    if call.function.text != own.function.text or call.enclosing_function != own.enclosing_function:
        return False
    loop = use.enclosing_loop
    is_in_same_loop = (
        loop is not None and loop.contains(call) and all(each.key != use.text for each in bindings_in(loop))
    )
    return own.precedes(call) and not call.tests and (call.precedes(use) or is_in_same_loop)
