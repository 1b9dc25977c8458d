from typing import Optional

from cntk_nbhelp.facts.upgrading import old_name_finding, usage_of
from cntk_nbhelp.ruleapi import ErrorContext, Finding

from ._names import table_answer


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a module or name from the betas of 2.0."""
    answer = table_answer(ctx)
    if answer is None:
        return None
    # An undefined name is CNTK's only if an `import *` provided it in the betas.
    if type(ctx.exception) is NameError and all(use.root != ctx.failing for use in usage_of(ctx).uses.values()):
        return None
    return old_name_finding(ctx, answer)
