from typing import Any, Optional

from cntk_nbhelp.ruleapi import ErrorContext, Finding, code, live

from ._minibatches import fetch_behind, minibatch_in_failure


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a minibatch that its reader cleared when it gave the next one."""
    use, minibatch = minibatch_in_failure(ctx)
    if use is None or type(minibatch) is not dict or minibatch:
        return None
    fetch = fetch_behind(use, minibatch)
    for name, source in ctx.instances("MinibatchSource"):
        latest = live.attributes(source).get("_last_mb_data")  # This is empty too if the reader has run out.
        if fetch:
            is_own = fetch.source.value is source and fetch.input_map is not None
        else:
            is_own = _kept_together(minibatch, latest, ctx)
        if latest and is_own:
            fixes = [ctx.fix("copy"), ctx.fix("use_first")]
            return ctx.finding(
                at=fetch.call if fetch else use, fixes=fixes, use=use, call=code(f"{name}.next_minibatch")
            )
    return None


def _kept_together(earlier: Any, latest: Any, ctx: ErrorContext) -> bool:
    """Return whether one of the user's lists holds the earlier minibatch and ends in the latest."""
    lists = (value for _, value in ctx.variables if type(value) is list and value and value[-1] is latest)
    return any(item is earlier for items in lists for item in items)
