from typing import Any, List, Optional

from cntk_nbhelp.facts.fed_data import sample_count
from cntk_nbhelp.facts.feed import inputs_of, sets_and_dicts
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, code, edits, live

from ._overwritten import keyed_by, with_renaming
from ._stray_keys import expression_for


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a feed that Python cannot build, because an array stands where a key should."""
    if not ctx.failing or ctx.cntk_frames:
        return None
    for literal, pairs in sets_and_dicts(ctx.failing.statement):
        if not literal.is_dict and all(key.is_cntk("Variable") for key, _ in pairs):
            text = "{" + ", ".join(f"{key.text}: {data.text}" for key, data in pairs) + "}"
            fix = ctx.fix("colons", edits.replace(literal, text), text=code(text))
            return ctx.finding("set", at=literal, fixes=[fix], feed=literal)
        wrong = [(key, data) for key, data in literal.pairs if live.is_array(key.value)]
        keys, call = [key for key, _ in wrong], literal.holder
        if wrong and all(data.is_cntk("Variable") for _, data in wrong):
            fix = ctx.fix("swap", *(edits.swap(key, data) for key, data in wrong))
            return ctx.finding("swapped", at=keys[0], fixes=[fix], keys=keys)
        if wrong and call and call.receiver and call.receiver.is_cntk("Function", "Trainer"):
            fixes = _own_inputs(ctx, keys, inputs_of(call.receiver.value, call.name))
            setting = keys[0].binding and keys[0].binding.target
            return ctx.finding("overwritten", at=keys[0], fixes=fixes, first=keys[0], keys=keys, setting=setting)
    return None


def _own_inputs(ctx: ErrorContext, keys: List[Expr], inputs: List[Any]) -> List[Optional[FixDraft]]:
    """Return the fixes, if each key stands for one input: the one that had its name, or that its array fits."""
    meant, changes = [], []
    for key in keys:
        firsts = zip(inputs, map(ctx.first_name_of, inputs))
        suited = [each for each, first in firsts if first and first.name == key.text]
        suited = suited or [each for each in inputs if sample_count(key.value, each)]
        if len(suited) != 1:
            return []
        meant.append((key, suited[0]))
        text = expression_for(ctx, suited[0], key)
        changes.append(keyed_by(key, text) if text and text != key.text else [])
    return with_renaming(ctx, ctx.fix("rekey", *changes) if all(changes) else None, meant, "_data")
