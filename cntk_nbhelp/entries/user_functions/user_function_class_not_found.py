from typing import Optional

from cntk_nbhelp.ruleapi import ErrorContext, Finding, code

from ._hidden import failed_callback


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the import that fails while a model with a user function is loaded."""
    hidden = failed_callback(ctx)
    if hidden is None or hidden.caller != "__call__" or not hidden.is_a(ImportError):
        return None
    name, module, operation = map(hidden.variables.get, ("cls", "module", "op_name"))
    if type(name) is not str or type(module) is not str:
        return None
    fixes = [
        ctx.fix("define" if module == "__main__" else "put_on_path", name=code(name), module=code(module)),
        ctx.fix("register", operation=repr(operation)),
    ]
    statement = code(f"from {module} import {name}", 120)
    return ctx.finding(fixes=fixes, evidence=[hidden.sentence], name=code(name), statement=statement)
