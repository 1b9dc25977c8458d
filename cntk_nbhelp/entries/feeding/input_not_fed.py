from functools import partial
from typing import Any, List, Optional

from cntk_nbhelp.facts.fed_data import batch_size, data_shape
from cntk_nbhelp.facts.feed import Feed, feed_argument, feed_of, inputs_of
from cntk_nbhelp.facts.mixups import BESIDE, other_object, ranked, swap_with_fitting
from cntk_nbhelp.facts.sources import parameter_behind
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, code, containers, edits, live, roles

from ._additions import additions
from ._describing import declaration_excerpts, declared
from ._stray_keys import narrowed, stray_keys


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the inputs of the graph that the feed leaves out."""
    feed = feed_of(ctx)
    if feed is None or not feed.missing or any(item.key is None for item in feed.unused):
        return None
    if not feed.items and feed.argument and not feed.argument.is_dict:
        return None  # The minibatch is empty.
    evidence = [declared(ctx, variable) for variable in feed.missing]
    evidence += [ctx.say("stray", stray=ctx.label(item.key)) for item in feed.unused]
    narrowing = narrowed(ctx, feed, feed.missing)
    if narrowing and len(feed.target.outputs) > 1:
        is_checkpoint = any(output.name == "aggregateLoss" for output in feed.target.outputs)
        model, count = ctx.label(feed.target, "the function"), len(feed.target.outputs)
        evidence.append(ctx.say("checkpoint" if is_checkpoint else "outputs", model=model, count=count))
    fed = [item.variable for item in feed.used]
    only_fixes = _passed_otherwise(ctx, feed) or _rekeyed(ctx, feed) or _merged(ctx, feed) or _other_graph(ctx, feed)
    fixes = only_fixes or [*([ctx.fix("narrow", narrowing)] if narrowing else []), *_completed(ctx, feed)]
    if feed.used:
        fed_phrase = "only"
    elif feed.items:
        fed_phrase = "others"
    else:
        fed_phrase = "nothing"
    return ctx.finding(
        at=feed.input_map or feed.argument,
        fixes=fixes if fixes or not feed.items else [ctx.fix("give", missing=feed.missing)],
        evidence=evidence,
        excerpts=declaration_excerpts(ctx, feed.missing[0]),
        missing=feed.missing,
        graph=ctx.label(feed.target, "the call"),
        wanted=feed.wanted,
        feeder=ctx.say("input_map" if feed.input_map else "call"),
        fed=ctx.say(fed_phrase, inputs=fed),
    )


def _passed_otherwise(ctx: ErrorContext, feed: Feed) -> List[FixDraft]:
    """Return the fixes for a function that was passed the inputs of another graph, and feeds those."""
    strays = [stray for stray in stray_keys(ctx, feed) if stray.code and parameter_behind(stray.code)]
    choices = list(filter(None, (other_object(stray.code, partial(live.same, stray.needed)) for stray in strays)))
    if len(choices) != len(feed.missing):
        return []
    count = max(len(choice.fixes) for choice in choices)
    if count == 1:
        return [ctx.fix("pass_own", *(each.fix.changes for each in choices), inputs=[each.needed for each in strays])]
    # Each fix mends all the keys, and between them they show every way to mend each.
    readings = ([choice.fixes[at % len(choice.fixes)] for choice in choices] for at in range(count))
    return [
        FixDraft("; ".join(fix.title for fix in fixes), [change for fix in fixes for change in fix.changes])
        for fixes in readings
    ]


def _other_graph(ctx: ErrorContext, feed: Feed) -> List[FixDraft]:
    """Return the fixes that call the Trainer which takes just what is fed, if its other calls allow that."""
    if feed.unused or not live.is_cntk(feed.target, "Trainer"):
        return []
    receiver, fed = ctx.failing and ctx.failing.receiver, {item.variable.uid for item in feed.used}
    others = [call for call in ctx.calls(*roles.FEEDING) if call != ctx.failing]

    def calls_of(trainer: Any) -> List[Expr]:
        return [call for call in others if ctx.value(call.receiver) is trainer]

    def fits(other: Any) -> bool:
        return live.is_cntk(other, "Trainer") and {each.uid for each in inputs_of(other, "train")} == fed

    def has_changed_places(other: Any) -> bool:
        """Return whether every call of either Trainer feeds what the other takes."""
        pairs = ((other, feed.target), (feed.target, other))
        return fits(other) and all(_feeds(call, meant) for called, meant in pairs for call in calls_of(called))

    idle = other_object(receiver, lambda other: fits(other) and not calls_of(other))
    return ranked(idle and idle._replace(grounds=BESIDE), swap_with_fitting(receiver, has_changed_places))


def _feeds(call: Expr, trainer: Any) -> bool:
    """Return whether a call is known to feed every input of a Trainer."""
    given = feed_argument(call)
    if given is None:
        return False
    keys = list(given.value) if type(given.value) is dict else [key.value for key, _ in containers.written_pairs(given)]
    return all(any(live.same(key, each) for key in keys) for each in inputs_of(trainer, "train"))


def _rekeyed(ctx: ErrorContext, feed: Feed) -> List[FixDraft]:
    """Return the fix for data that is there, under the key of another variable, or of the same one twice."""
    keys = [key for key, _ in feed.dict_literal.pairs] if feed.dict_literal else []
    repeated = [key for place, key in enumerate(keys) if key.text in [earlier.text for earlier in keys[:place]]]
    wrong = repeated + [item.key_code for item in feed.unused if item.key_code]
    is_unfit = any(data_shape(item.data) and not batch_size(item.data, feed.missing[0]) for item in feed.unused)
    name = ctx.name_at(wrong[0], feed.missing[0]) if len(wrong) == len(feed.missing) == 1 and not is_unfit else None
    return [ctx.fix("rekey", edits.replace(wrong[0], name), input=code(name), given=wrong[0])] if name else []


def _merged(ctx: ErrorContext, feed: Feed) -> List[FixDraft]:
    """Return the fix that moves the items of a second dict, passed as the next argument, into the feed."""
    second = ctx.failing and ctx.failing.argument(1)
    if not (second and second.pairs and feed.dict_literal):
        return []
    pairs = ", ".join(f"{key.text}: {data.text}" for key, data in second.pairs)
    return [ctx.fix("merge", edits.append_item(feed.dict_literal, pairs), edits.remove_item(second))]


def _completed(ctx: ErrorContext, feed: Feed) -> List[FixDraft]:
    """Return the fixes that add data, and one for a loss that may stand where the model was meant."""
    fixes, call = additions(ctx, feed), ctx.failing_call("cntk.Function.eval")
    loss = call and call.receiver
    model = ctx.value(loss.origin.argument(0)) if loss and loss.origin.is_call_of(*roles.CRITERIA) else None
    name = ctx.name_at(call, model) if call and live.is_cntk(model, "Function") else None
    if not (call and loss and name) or any(live.depends_on(model, each) for each in feed.missing):
        return fixes
    predict = ctx.fix("predict", edits.replace(loss, name), model=code(name))
    user = call.holder
    wants_classes = user and (user.is_call_of("numpy.argmax") or (user.is_attribute and user.spelling == "argmax"))
    return [predict, *fixes] if wants_classes else [*fixes, predict]
