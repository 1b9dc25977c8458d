from typing import Optional

from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, edits, live, reachable


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an argument of `pickle.dump`, `copy.deepcopy` or the like that is or holds an object of CNTK's."""
    call = ctx.failing_call()
    if call is None:
        return None
    for given in call.positional:
        cntk_object = next((item for _, item in reachable({"value": given.value}) if live.is_cntk(item)), None)
        if cntk_object is not None:
            is_copied = call.is_call_of("copy.deepcopy")
            return ctx.finding(
                "copied" if is_copied else "",
                at=given,
                fixes=[_copy(call, given, ctx) if is_copied else _save(call, given, ctx)],
                given=given,
                verb="is" if given.value is cntk_object else "holds",
                type=live.type_name(cntk_object),
                function=call.function,
            )
    return None


def _copy(call: Expr, given: Expr, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix that clones a Function, or copies the values of parameters, in place of a `deepcopy`."""
    if given.is_cntk("Function"):
        same_inputs = f"{{arg: arg for arg in {given.operand}.arguments}}"
        return ctx.fix("clone", edits.replace(call, f"{given.operand}.clone('clone', {same_inputs})"))
    if type(given.value) in (list, tuple) and all(live.is_cntk(item, "Parameter") for item in given.value):
        return ctx.fix("copy_values", edits.replace(call, f"[p.value for p in {given.operand}]"))
    return None


def _save(call: Expr, given: Expr, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return CNTK's own way to save in place of a `dump` to a path or to an opened file."""
    file = call.argument(1, "file", "filename", "fp")
    if not (file and call.target.endswith(".dump") and given.is_cntk("Function", "Trainer")):
        return None
    opened = file.origin if file.origin.is_call_of("builtins.open") else None
    path = opened.argument(0, "file") if opened else file
    if path is None or not (opened or file.is_a(str)):
        return None
    method = "save" if given.is_cntk("Function") else "save_checkpoint"
    save = f"{given.operand}.{method}({path.text})"
    if opened is None or opened == file:
        return ctx.fix(method, edits.replace(call, save))
    block = opened.statement  # A `with` that holds nothing else goes too.
    is_alone = block.body == [call] and block.calls("builtins.open") == [opened]
    return ctx.fix(method, edits.replace_statement(block, save)) if is_alone else None
