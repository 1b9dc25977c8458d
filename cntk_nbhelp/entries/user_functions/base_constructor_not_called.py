from typing import List, Optional

from cntk_nbhelp.ruleapi import ErrorContext, Finding, edits, live

from ._classes import class_source, cntk_bases, method_in
from ._constructor import base_call

BASES = ("UserFunction", "UserLearner", "UserDeserializer", "UserMinibatchSource", "ProgressWriter")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an `__init__` that leaves out the constructor of its base class in CNTK."""
    for name, cls in list(ctx.namespace.items()):
        base = next((base for base in cntk_bases(cls) if base in BASES), None)
        init = method_in(class_source(ctx, name), "__init__") if base else None
        if base is None or init is None or base_call(init) or not _is_involved(cls, ctx):
            continue
        arguments = _arguments_for(base, [parameter.spelling for parameter in init.parameters[1:]])
        call = f"super({name}, self).__init__({'...' if arguments is None else arguments})"
        # A minibatch source asks for its streams at once, so they must be set by then.
        add = edits.append_to_body if base == "UserMinibatchSource" else edits.prepend_to_body
        change = add(init, call) if arguments is not None and init.has_block else None
        return ctx.finding(at=init, fixes=[ctx.fix("call_base", change, call=call)], name=name, base=base)
    return None


def _is_involved(cls: type, ctx: ErrorContext) -> bool:
    """Return whether the failing call was given an instance, or the reader that it names holds one."""
    passed = [argument.value for argument in ctx.arguments]
    items = [item for value in passed for item in live.as_list(value)]
    return any(type(item) is cls for item in items) or "DataDeserializerPtr" in ctx.message


def _arguments_for(base: str, parameters: List[str]) -> Optional[str]:
    """Return what to pass on to the base class, or None if the parameters leave that open."""
    operands = [parameter for parameter in parameters if parameter != "name"]
    if base == "UserFunction" and len(operands) == 1:
        return f"[{operands[0]}], name=name" if "name" in parameters else f"[{operands[0]}]"
    if base == "UserLearner" and len(parameters) == 2:
        return ", ".join(parameters)
    return "" if base in ("UserDeserializer", "UserMinibatchSource") else None
