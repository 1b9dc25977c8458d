import re
from typing import Optional

from cntk_nbhelp.catalog.api_others import other_libraries
from cntk_nbhelp.facts.surroundings import missing_module, without_unused_import
from cntk_nbhelp.ruleapi import ErrorContext, Finding

# Without `google`, the error does not say which of its packages was wanted.
_IMPORTS_COLAB = re.compile(r"\bgoogle(\.|\s+import[\s(]+)colab\b")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a missing package that CNTK's tutorials and courses import, by the name that pip knows."""
    module = missing_module(ctx)
    requirement = other_libraries().packages.get(module)
    if ctx.failing is None:
        return None
    unused = without_unused_import(ctx, module) if module else []
    removal = ctx.fix("remove", unused) if unused else None
    if module == "google.colab" or (module == "google" and _IMPORTS_COLAB.search(ctx.failing.statement.text)):
        return ctx.finding("colab", fixes=[removal, ctx.fix("local")])
    if requirement is None:
        return None
    return ctx.finding(
        fixes=[ctx.fix("install", requirement=requirement), removal], module=module, requirement=requirement
    )
