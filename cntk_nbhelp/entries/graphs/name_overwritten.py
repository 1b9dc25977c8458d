import sys
from itertools import takewhile
from typing import List, Optional

from cntk_nbhelp.ruleapi import Binding, ErrorContext, Expr, Finding, FixDraft, code, edits, live, roles, uses

from ._operands import MODEL_ATTRIBUTES, inputs_of_failure

_GRAPH_MODULES = ("cntk.ops", "cntk.losses", "cntk.metrics", "cntk.layers")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a name that holds a number or an array, and held what the failing code needs before that."""
    failed = ctx.failing
    if failed is None or not (failed.is_attribute or ctx.cntk_frames):
        return None
    for use, value in inputs_of_failure(ctx):
        is_data = use.is_name and (live.is_number(value) or live.is_array(value))
        bindings = list(ctx.bindings(use.spelling)) if is_data else []
        if not bindings or use.binding != bindings[0]:
            continue
        for before in bindings[1:]:
            held = _earlier_meaning(before, failed, ctx)
            if held:
                later = [each.target for each in takewhile(before.__ne__, bindings)]
                fix = _rename(use, before.target, later, ctx)
                return ctx.finding(
                    at=later[0],
                    fixes=[fix],
                    name=use,
                    held=held,
                    before=before.target,
                    latest=later[0],
                    now=live.describe(value),
                )
    return None


def _earlier_meaning(binding: Binding, failed: Expr, ctx: ErrorContext) -> str:
    """Return words for what an earlier binding gave the name, if the failing code would have worked with that."""
    if binding.target.is_import:
        module = binding.target.target
        has_it = module.split(".")[0] == "cntk" and failed.spelling in live.attributes(sys.modules.get(module))
        return code(module) if has_it else ""
    made = binding.value and binding.value.origin
    if not (made and made.is_call) or (failed.is_attribute and failed.spelling not in MODEL_ATTRIBUTES):
        return ""
    maker = made.function.origin.function  # This is `Dense` for `Dense(3)(x)`.
    builds = maker.target.startswith("cntk.") and str(maker.value.__module__).startswith(_GRAPH_MODULES)
    return ctx.say("node", made=made) if builds and not made.is_call_of(*roles.EVALUATING) else ""


def _rename(use: Expr, before: Expr, later: List[Expr], ctx: ErrorContext) -> FixDraft:
    """Return the fix that gives the later value a new name, in all that has run with it."""
    new, failed = f"{use.spelling}_value", use.top_statement
    ran = [place for place in uses.places_meaning(later) if place.cell is not failed.cell or place.precedes(failed)]
    is_plain = all(target.is_name and target.statement.operator in ("", "=") and target in ran for target in later)
    if not is_plain or new in ctx.namespace or any(place.enclosing_function for place in ran):
        return ctx.fix("by_hand", latest=later[0], cell=before.cell.where)
    return ctx.fix("rename", [edits.replace(place, new) for place in ran], new=new)._replace(also_rerun=[before.cell])
