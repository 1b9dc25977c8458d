from typing import Optional

from cntk_nbhelp.facts.readers import HTK
from cntk_nbhelp.ruleapi import ErrorContext, Finding, edits


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a list of deserializers that does not start with the features, and move those to the front."""
    passed = ctx.argument("deserializers")
    items = passed.code.origin.items if passed and passed.code else []
    features = next((item for item in items if item.origin.is_call_of(HTK)), None)
    return ctx.finding(at=items[0], fixes=[ctx.fix("swap", edits.swap(items[0], features))]) if features else None
