from typing import Optional

from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, edits, live, ref


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report `learner.learning_rate` that is read without a call, or has been assigned to."""
    if not ctx.failing:
        return None
    for read in ctx.failing.statement.parts:
        learner, holder = read.owner, read.holder
        if not (read.spelling == "learning_rate" and learner and holder and learner.is_cntk("Learner")):
            continue
        if "learning_rate" in live.attributes(learner.value):
            binding = read.binding
            fix = _reset(learner, binding.value, ctx) if binding and binding.value else None
            return ctx.finding("assigned", at=binding.target if binding else read, fixes=[fix], read=read)
        if holder.function != read:
            is_target = holder == read.statement and holder.operands[:1] == [read]
            return ctx.finding(
                at=read, fixes=[] if is_target else [ctx.fix("call", edits.suffix(read, "()"))], read=read
            )
    return None


def _reset(learner: Expr, rate: Expr, ctx: ErrorContext) -> FixDraft:
    schedule = f"{ref('cntk.learning_parameter_schedule')}({rate.text})"
    return ctx.fix("reset", edits.replace(rate.statement, f"{learner.text}.reset_learning_rate({schedule})"))
