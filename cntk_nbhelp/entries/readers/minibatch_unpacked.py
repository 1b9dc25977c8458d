from typing import Optional

from cntk_nbhelp.ruleapi import ErrorContext, Finding, edits


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report `features, labels = source.next_minibatch(...)`, which takes the dict's keys."""
    if ctx.failing is None:
        return None
    for use in ctx.failing.names():
        binding = use.binding if use.is_cntk("Variable", "StreamInformation") else None
        fetch = binding.value if binding and binding.unpacked else None
        if not (fetch and fetch.is_method_call("next_minibatch") and fetch.assigned_to):
            continue
        if fetch["input_map"]:
            keys, fix = ctx.say("inputs"), ctx.fix("values", edits.suffix(fetch, ".values()"))
        else:
            keys, fix = ctx.say("streams"), ctx.fix("whole")
        return ctx.finding(at=fetch, fixes=[fix], names=fetch.assigned_to.names(), keys=keys)
    return None
