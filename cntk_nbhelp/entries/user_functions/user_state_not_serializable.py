from typing import Optional

from cntk_nbhelp.ruleapi import ErrorContext, Finding

from ._classes import function_label, function_source, own_method
from ._hidden import failed_callback

METHOD_CALLED_BY = {"_serialize_impl": "serialize", "_get_checkpoint_state": "get_checkpoint_state"}


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the method whose result CNTK was saving."""
    hidden = failed_callback(ctx)
    if hidden is None or hidden.caller not in METHOD_CALLED_BY or not hidden.is_before_user_code:
        return None
    method = own_method(type(hidden.owner), METHOD_CALLED_BY[hidden.caller])
    if method is None:
        return None
    source = function_source(ctx, method)
    place = source.results[0].statement if source and source.results else source
    return ctx.finding(at=place, method=function_label(method))
