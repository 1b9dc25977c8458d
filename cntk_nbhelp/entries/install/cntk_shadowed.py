import sys
from typing import Optional

from cntk_nbhelp.ruleapi import ErrorContext, Finding, live


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a file or folder named `cntk` that Python imports in the place of CNTK."""
    module = sys.modules.get("cntk")
    if "cntk_py" in live.attributes(module) or not ctx.is_cntk_error:
        return None
    # This rule is asked about every name that CNTK lacks, so the doctor is imported only when needed.
    from cntk_nbhelp.facts.installation import finding_from, import_problems

    problems = import_problems()
    if any(problem.id == ctx.entry.id for problem in problems):
        return finding_from(ctx, problems)
    if module is None:
        return None
    # The file has been renamed since, or it is a folder with no `__init__.py`, which imports as an empty package.
    return ctx.finding(evidence=[f"{each.title}. {each.cause}" for each in problems], fixes=[ctx.fix("rename")])
