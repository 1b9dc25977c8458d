from typing import Optional

from cntk_nbhelp.catalog.api_answers import ApiAnswer
from cntk_nbhelp.catalog.api_names import OldArgument
from cntk_nbhelp.catalog.signatures import last_name
from cntk_nbhelp.facts.upgrading import old_name_finding, plan_for, steps_at
from cntk_nbhelp.ruleapi import ErrorContext, Finding, roles


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a keyword, or a whole form of call, that an older CNTK took."""
    call = ctx.failing_call()
    if call is None or not ctx.is_cntk_error:
        return None
    for step in steps_at(plan_for(ctx), call):
        row, is_whole_form = step.row, step.code == call
        if not isinstance(row, OldArgument) or not (is_whole_form or step.code.holder == call):
            continue
        if row.function in (roles.TRAINER, "cntk.splice") and "keyword" not in ctx.message:
            return None  # Each has an entry of its own.
        title = ctx.say(
            "old_form" if is_whole_form else "old_keyword", function=last_name(row.function), keyword=row.old
        )
        cause = ctx.say("story", story=step.story)
        loss, metric = call.argument(1, "loss_function"), call.argument(2, "eval_function")
        if is_whole_form and row.function == roles.TRAINER and loss and metric:
            cause += " " + ctx.say("criterion", loss=loss, metric=metric)
        return old_name_finding(ctx, ApiAnswer(ctx.entry.id, row.old, title, cause, row.new))
    return None
