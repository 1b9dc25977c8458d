from typing import Optional

from cntk_nbhelp.ruleapi import ErrorContext, Finding, live

from ._classes import add_methods, class_source, method_in
from ._constructor import constructor_of
from ._hidden import failed_callback


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a user function whose constructor does not fit the `clone` that it inherits."""
    hidden = failed_callback(ctx)
    if hidden is None or hidden.caller != "clone" or not hidden.is_before_user_code:
        return None
    name, fixes = live.type_name(hidden.owner), []
    source, constructor = class_source(ctx, name), constructor_of(ctx, type(hidden.owner))
    if source and constructor:
        settings = {parameter: f"self.{attribute}" for parameter, attribute in constructor.settings.items()}
        clone = (
            f"def clone(self, cloned_inputs):\n    return {constructor.call('cloned_inputs', 'self.name', settings)}"
        )
        fixes = [ctx.fix("add_clone", constructor.additions, add_methods(source, clone), name=name)]
    return ctx.finding(at=method_in(source, "__init__"), fixes=fixes, evidence=[hidden.sentence], name=name)
