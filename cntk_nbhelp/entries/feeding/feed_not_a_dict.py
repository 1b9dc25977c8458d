from typing import Any, List, Optional

from cntk_nbhelp.facts.fed_data import sample_count
from cntk_nbhelp.facts.feed import MINIBATCH_STEPS, inputs_of
from cntk_nbhelp.facts.inputs import declaration_order
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, code, edits, live, roles

from ._describing import declared
from ._partners import partners
from ._stray_keys import expression_for


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report data that is passed as separate arguments, as keywords, in a list, or as one array for two inputs."""
    call = ctx.failing_call("cntk.Function.eval", *MINIBATCH_STEPS)
    if not (call and call.arguments and call.receiver and call.receiver.is_cntk("Function", "Trainer", "Evaluator")):
        return None
    target, first = call.receiver.value, call.arguments[0]
    has_sequence_starts = type(first.value) is tuple and dict in map(type, first.value)
    if first.is_a(dict) or has_sequence_starts or call.keyword("arguments"):
        return None
    wanted = sorted(inputs_of(target, call.name), key=declaration_order)
    if len(wanted) < 2 and call.positional and not call.is_call_of(*roles.TRAINING):
        return None
    is_alone = len(call.arguments) == 1 and len(wanted) > 1 and live.is_array(first.value)
    return ctx.finding(
        fixes=_as_dict(ctx, call, wanted),
        evidence=[declared(ctx, variable) for variable in wanted],
        method=call.name,
        graph=ctx.label(target, "the graph"),
        count=len(wanted),
        inputs=wanted,
        problem=ctx.say("alone" if is_alone else "unkeyed", data=first),
    )


def _as_dict(ctx: ErrorContext, call: Expr, wanted: List[Any]) -> List[FixDraft]:
    """Return the fix that gives each piece of data to the input that its keyword names, or that it fits."""
    keywords = {value: name for name, value in call.keywords.items()}
    passed = parts = call.arguments[: len(wanted)]
    if len(passed[0].items) == len(wanted):
        passed, parts = passed[:1], passed[0].items
    if len(parts) == 1 and len(wanted) == 2:
        return _with_partner(ctx, parts[0], wanted) if call.positional else []
    if len(parts) != len(wanted) or call.starred():
        return []
    pairs, free = [], list(wanted)
    for part in parts:
        named = [each for each in free if part in keywords and keywords[part] in (ctx.name_of(each), each.name)]
        candidates = named or [each for each in free if sample_count(part.value, each)] or free
        variable = candidates[0]
        free.remove(variable)
        key = ctx.name_at(part, variable) or expression_for(ctx, variable, part)
        if key is None:
            return []
        pairs.append(f"{key}: {part.text}")
    text = "{" + ", ".join(pairs) + "}"
    start = call.keyword(keywords.get(passed[0], "")) or passed[0]
    return [ctx.fix("pass", edits.replace_run(start, passed[-1], text), text=code(text))]


def _with_partner(ctx: ErrorContext, given: Expr, wanted: List[Any]) -> List[FixDraft]:
    """Return the fixes that give a lone array to the input that it fits, and find data for the other."""
    fitting, other = wanted if sample_count(given.value, wanted[0]) else wanted[::-1]
    keys = [ctx.name_at(given, variable) for variable in (fitting, other)]
    found = partners(ctx, given, other, given) if all(keys) and sample_count(given.value, fitting) else []
    texts = [f"{{{keys[0]}: {given.text}, {keys[1]}: {partner}}}" for partner in found[:2]]
    return [ctx.fix("pass", edits.replace(given, text), text=code(text)) for text in texts]
