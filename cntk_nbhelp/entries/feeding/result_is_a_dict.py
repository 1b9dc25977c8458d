from typing import Any, List, Optional

from cntk_nbhelp.ruleapi import UNKNOWN, ErrorContext, Expr, Finding, FixDraft, edits, live, uses

from ._results import UsedResult, used_result
from ._stray_keys import table_for


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the result of a model with several outputs, which is used as one array or indexed by a wrong key."""
    result = used_result(ctx, "cntk.Function.eval")
    if result is None or ctx.failing is None:
        return None
    use, index = result.use, ctx.failing.index
    own = list(result.owner.outputs) if live.is_cntk(result.owner, "Function") else []
    outputs = list(use.value) if type(use.value) is dict else own
    if len(outputs) < 2 or not all(live.is_cntk(output, "Variable") for output in outputs):
        return None
    labels = [ctx.say("output", output=output, shape=output.shape) for output in outputs]
    asked = ctx.value(index)
    is_key = type(asked) in (int, str) or live.is_cntk(asked)
    meant = [at for at, output in enumerate(outputs) if type(asked) in (int, str) and asked in (at, output.name)]
    is_variable = index is not None and bool(index.names()) and (is_key or asked is UNKNOWN)
    fixes = [_looked_up(ctx, result, outputs, index)] if index and is_variable else []
    # One fixed output in place of a key that varies would run, and give the wrong array in the other rounds.
    is_fixed = not (index and is_variable) or (not any(fixes) and uses.is_steady(index))
    offered = (meant or range(len(outputs))) if is_fixed else ()
    for at in offered:
        key = _output_code(ctx, outputs[at], result.owner, use)
        if key:
            change = edits.replace(index, key) if index and is_key else edits.replace(use, f"{use.operand}[{key}]")
            fixes.append(ctx.fix("take", change, output=labels[at]))
    return ctx.finding(at=use, fixes=fixes, result=use, count=len(outputs), call=result.call.function, outputs=labels)


def _looked_up(ctx: ErrorContext, result: UsedResult, outputs: List[Any], key: Expr) -> Optional[FixDraft]:
    """Return the fix that finds the output for whichever name or position the key holds."""
    asked, names = key.value, [output.name for output in outputs]
    found = table_for(ctx, key, [asked], outputs) if type(asked) in (int, str) else None
    is_whole = live.is_cntk(result.owner, "Function") and len(result.owner.outputs) == len(outputs)
    model = ctx.name_at(key, result.owner) if is_whole else None
    if found:
        ending = ".output" if live.is_cntk(dict.get(found[1], asked), "Function") else ""
        change = edits.replace(key, f"{found[0]}[{key.text}]{ending}")
    elif type(asked) is int and model and asked < len(outputs):
        change = edits.replace(key, f"{model}.outputs[{key.text}]")
    elif type(asked) is str and names.count(asked) == 1:
        change = edits.replace(result.use, f"{{out.name: array for out, array in {result.use.operand}.items()}}")
    else:
        return None
    return ctx.fix("look_up", change, asked=key)


def _output_code(ctx: ErrorContext, output: Any, model: Any, place: Expr) -> Optional[str]:
    """Return an expression for an output variable."""
    name = ctx.name_at(place, output)
    if name:
        return f"{name}.output" if ctx.expression(name).is_cntk("Function") else name
    model_name = ctx.name_at(place, model) if live.is_cntk(model, "Function") and output in model.outputs else None
    return model_name and f"{model_name}.outputs[{model.outputs.index(output)}]"
