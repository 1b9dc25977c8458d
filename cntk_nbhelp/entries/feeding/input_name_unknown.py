import difflib
from typing import Any, List, Optional, Tuple

from cntk_nbhelp.facts.fed_data import sample_count
from cntk_nbhelp.facts.feed import Feed, FeedItem, feed_of, pending_feeds
from cntk_nbhelp.facts.inputs import declaration, own_declaration
from cntk_nbhelp.facts.strings import quoted
from cntk_nbhelp.facts.trainer import has_trained
from cntk_nbhelp.ruleapi import (
    ErrorContext,
    Expr,
    Finding,
    FixDraft,
    TextEdit,
    bindings_in,
    code,
    containers,
    edits,
    handovers,
    listed,
    live,
    uses,
)

from ._stray_keys import expression_for, table_for

MeantInputs = List[Tuple[FeedItem, Any]]  # Each unknown name is paired with the input that it stands for.


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report string keys that are not the `name=` of any input."""
    feed = feed_of(ctx)
    unknown = [item for item in feed.unused if type(item.key) is str] if feed else []
    if feed is None or not unknown:
        return None
    meant, changes = _meant_inputs(ctx, feed), _keyed_by_variables(ctx, feed)
    look_up = _looked_up(ctx, feed)
    fixes = [look_up, _respelled(ctx, meant)]
    if changes and not look_up:
        fixes.append(ctx.fix("rekey", changes, *(_keyed_by_variables(ctx, other) for other in pending_feeds(ctx))))
    # Naming the inputs mends later cells too, but the model must then be built again.
    fixes.insert(len(fixes) if has_trained(ctx) else 0, _name_inputs(ctx, meant))
    return ctx.finding(
        at=unknown[0].key_code or _varying_key(feed),
        fixes=fixes,
        evidence=[_name_note(ctx, variable) for variable in feed.wanted],
        keys=listed((code(repr(item.key)) for item in unknown), "or"),
    )


def _name_note(ctx: ErrorContext, variable: Any) -> str:
    """Return a sentence on the `name=` that an input has, or lacks."""
    call = declaration(ctx, variable)
    subject = ctx.say("declared", input=variable, call=call) or ctx.label(variable)
    return ctx.say("has_name" if variable.name else "has_no_name", input=subject, name=code(repr(variable.name)))


def _name_inputs(ctx: ErrorContext, meant: MeantInputs) -> Optional[FixDraft]:
    """Return the fix that gives unnamed inputs the names that the feed uses."""
    changes = []
    for item, variable in meant:
        call = declaration(ctx, variable)
        if call is None or variable.name:
            return None
        # In `inputs = {key: input_variable(1) for key in columns}`, the feed may have the same keys.
        key = call.holder and call.holder.element
        if key and key != call and (ctx.name_of(variable) or "").endswith(f"[{item.key!r}]"):
            changes.append(edits.set_argument(call, "name", key.text))
        elif own_declaration(ctx, variable) and uses.runs_once(call):
            changes.append(edits.set_argument(call, "name", repr(item.key)))
        else:
            return None
    names = [code(f"name={item.key!r}") for item, _ in meant]
    return ctx.fix("name_several" if len(meant) > 1 else "name_one", changes, names=names) if meant else None


def _respelled(ctx: ErrorContext, meant: MeantInputs) -> Optional[FixDraft]:
    """Return the fix that corrects keys which are kept in constants, and so serves every feed."""
    changes = []
    for item, variable in meant:
        origin = item.key_code and item.key_code.origin
        if not (origin and origin.is_literal and variable.name) or origin == item.key_code:
            return None
        changes.append(edits.replace(origin, quoted(variable.name, origin)))
    return ctx.fix("respell", changes, names=[code(change.text) for change in changes]) if changes else None


def _varying_key(feed: Feed) -> Optional[Expr]:
    """Return the one key that a comprehension or a loop gives the feed in each round."""
    if feed.argument is None:
        return None
    made = handovers.route(feed.argument)[-1]
    assigned = (key for key, _ in containers.written_pairs(made) if not uses.is_steady(key))
    keys = [*filter(None, [made.element]), *(key for key in assigned if not live.is_cntk(key.value))]
    return keys[0] if len(keys) == 1 and not keys[0].is_tuple else None


def _looked_up(ctx: ErrorContext, feed: Feed) -> Optional[FixDraft]:
    """Return the fix for keys that vary, and under which a dict of the user's holds the inputs."""
    key, names = _varying_key(feed), [item.key for item in feed.items if type(item.key) is str]
    found = key and table_for(ctx, key, names, feed.wanted)
    if not (key and found) or not _is_set_before(ctx, found[0], key):
        return None
    table, inputs_by_key = found
    changes = [edits.replace(key, f"{table}[{key.text}]")]
    for other in pending_feeds(ctx):
        later = _varying_key(other)
        if later is None:
            changes += _keyed_by_variables(ctx, other)
        elif later != key and _loop_texts(later) == _loop_texts(key) and ctx.name_at(later, inputs_by_key) == table:
            changes.append(edits.replace(later, f"{table}[{later.text}]"))
    return ctx.fix("look_up", dict.fromkeys(changes), table=code(table))


def _loop_texts(key: Expr) -> List[str]:
    """Return a key and the head of its loop, as they are written."""
    loop = key.enclosing_loop
    return [part.text for part in (key, loop and loop.loop_variable, loop and loop.iterable) if part]


def _keyed_by_variables(ctx: ErrorContext, feed: Feed) -> List[TextEdit]:
    """Return the edits that replace a feed's string keys by the input variables that they stand for."""
    if feed.argument is None:
        return []
    made, keys = handovers.route(feed.argument)[-1], {}
    for item, variable in _meant_inputs(ctx, feed):
        text = ctx.name_at(made, variable) or expression_for(ctx, variable, item.key_code or made)
        is_apart = made.enclosing_function not in (None, feed.argument.enclosing_function)
        if is_apart and not ctx.name_at(made, variable):
            return _keyed_in_feed(ctx, feed)
        if text is None or not _is_set_before(ctx, text, made):
            return []
        keys[item.key] = text
    if keys and made.is_call_of("builtins.dict") and len(made.keywords) == len(made.arguments):
        pairs = (f"{keys.get(name, repr(name))}: {data.text}" for name, data in made.keywords.items())
        return [edits.replace(made, "{" + ", ".join(pairs) + "}")]
    changes = [edits.replace(item.key_code, keys[item.key]) for item in feed.unused if keys and item.key_code]
    return changes if len(changes) == len(keys) else []


def _keyed_in_feed(ctx: ErrorContext, feed: Feed) -> List[TextEdit]:
    """Return the edit for a dict that is made where the inputs are out of reach: its items are picked in the feed."""
    given, meant = feed.argument, _meant_inputs(ctx, feed)
    keys = [ctx.name_at(given, variable) for _, variable in meant] if given and given.is_name else []
    if not (given and keys and all(keys)) or feed.used:
        return []
    pairs = (f"{key}: {given.text}[{item.key!r}]" for key, (item, _) in zip(keys, meant))
    return [edits.replace(given, "{" + ", ".join(pairs) + "}")]


def _is_set_before(ctx: ErrorContext, key: str, feed: Expr) -> bool:
    """Return whether the name that `key` starts with is set before the feed's dict is made.

    A name that is never set in that scope counts as set.
    """
    name, function = ctx.expression(key).names()[0].text, feed.enclosing_function
    bindings = bindings_in(function) if function else ctx.bindings(name)
    targets = [each.target for each in bindings if each.key == name]
    return not targets or any(target.precedes(feed) for target in targets)


def _meant_inputs(ctx: ErrorContext, feed: Feed) -> MeantInputs:
    """Return each unknown name with the input that it stands for, or nothing unless all of them can be told."""
    pairs, free = [], feed.missing
    for item in feed.unused:
        variable = _input_for(ctx, item, free) if type(item.key) is str else None
        if variable is None:
            return []
        free.remove(variable)
        pairs.append((item, variable))
    return pairs


def _input_for(ctx: ErrorContext, item: FeedItem, free: List[Any]) -> Optional[Any]:
    """Return the input whose Python name is the key, or else that the data fits, or whose `name=` is spelled alike."""
    readings = (
        [each for each in free if ctx.name_of(each) == item.key],
        [each for each in free if (ctx.name_of(each) or "").endswith((f".{item.key}", f"[{item.key!r}]"))],
        [each for each in free if len(free) == 1 or sample_count(item.data, each)],
        [each for each in free if difflib.get_close_matches(item.key.lower(), [each.name.lower()], cutoff=0.75)],
    )
    return next((found[0] for found in readings if len(found) == 1), None)
