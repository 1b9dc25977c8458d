from typing import Optional

from cntk_nbhelp.facts.node_values import cntk_equivalent
from cntk_nbhelp.ruleapi import ErrorContext, Finding, code, edits, live, ref

_PROPERTIES = {"get_shape": "{}.shape", "ndim": "len({}.shape)", "dim": "len({}.shape)", "weights": "{}.parameters"}


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report `x.reshape(...)`, `x.T` and the like on a graph node."""
    failed = ctx.failing
    if not (failed and failed.is_attribute and failed.owner):
        return None
    node, member, whole = failed.owner, failed.spelling, failed.call or failed
    if member in _PROPERTIES:
        meant = _PROPERTIES[member].format(node.operand)
        fix = ctx.fix("write", edits.replace(whole, meant), meant=code(meant))
        return ctx.finding("property", fixes=[fix], node=node, member=member, meant=code(meant))
    operation = cntk_equivalent("transpose" if member == "T" else member)
    if not operation:
        return None
    arguments = [each.text for each in whole.positional]
    if member in ("reshape", "view", "transpose") and len(arguments) > 1:
        arguments = [f"({', '.join(arguments)})"]
    arguments += [f"*{each.operand}" for each in whole.starred("*")]
    arguments += [f"{name}={value.text}" for name, value in whole.keywords.items()]
    if member == "flatten":
        operation, arguments = "cntk.reshape", ["(-1,)"]
    is_transposed_matrix = member == "T" and len(live.shape_of(node.value) or ()) == 2
    if is_transposed_matrix:
        arguments = ["(1, 0)"]
    change = edits.wrap(node, ref(operation), *arguments)
    fix = ctx.fix(
        "call",
        edits.replace(whole, change.text) if whole.is_call or is_transposed_matrix else None,
        operation=ref(operation),
    )
    return ctx.finding(fixes=[fix], node=node, member=member, operation=ref(operation))
