"""The upgrade of the cells that the kernel knows, as findings and fixes for a card."""

from typing import List, Optional, Sequence, Tuple

from cntk_nbhelp.catalog.api_answers import ApiAnswer
from cntk_nbhelp.catalog.api_names import OldName
from cntk_nbhelp.catalog.signatures import last_name
from cntk_nbhelp.context.error import ErrorContext
from cntk_nbhelp.context.finding import Finding, FixDraft
from cntk_nbhelp.notebook.clicks import cells_to_plan_on
from cntk_nbhelp.prose import counted
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.program import OutOfTime, asked_once
from cntk_nbhelp.syntax.cells import Cell
from cntk_nbhelp.syntax.changes import TextEdit
from cntk_nbhelp.upgrade import results
from cntk_nbhelp.upgrade.kinds import NODE, kind_of
from cntk_nbhelp.upgrade.layers import LAYERS_STORY as LAYERS_STORY
from cntk_nbhelp.upgrade.layers import STEP_STORY as STEP_STORY
from cntk_nbhelp.upgrade.plan import UpgradePlan, UpgradeStep, make_plan
from cntk_nbhelp.upgrade.statements import Imported as Imported
from cntk_nbhelp.upgrade.statements import grouped as grouped
from cntk_nbhelp.upgrade.usage import Usage

MAX_OTHER_STORIES = 6

_WHOLE_NOTEBOOK = FixDraft(
    "Upgrade the cells that have not run too: save the notebook, run `cntk-nbhelp upgrade` on it, and reload it",
    snippet="cntk-nbhelp upgrade NOTEBOOK.ipynb           # shows a diff\ncntk-nbhelp upgrade --write NOTEBOOK.ipynb",
    language="shell",
)


def cells_in_use(ctx: ErrorContext) -> List[Cell]:
    """Return the notebook as it stands, or the script that failed."""
    failed = ctx.failing.cell if ctx.failing else None
    if failed and failed.file:
        return [failed]
    notebook = ctx.history
    return [notebook.texts[cell.id] for cell in cells_to_plan_on(notebook) if cell.editable]


def namesakes(ctx: ErrorContext, code: Expr) -> List[Expr]:
    """Return the names or attributes in the cells in use that are spelled as this one is, itself included."""
    roots = (ctx.root(cell) for cell in cells_in_use(ctx) if code.spelling in cell.words)
    return [each for root in roots for each in root.find(code.kind, code.spelling)]


@asked_once
def usage_of(ctx: ErrorContext) -> Usage:
    """Return what the cells in use take from CNTK."""
    return Usage(ctx, cells_in_use(ctx))


def is_graph_node(ctx: ErrorContext, code: Expr) -> bool:
    """Return whether an expression holds a graph node, or would if it ran."""
    return kind_of(code, usage_of(ctx)) == NODE


@asked_once
def plan_for(ctx: ErrorContext) -> UpgradePlan:
    """Return the upgrade of the cells in use, which are the whole notebook if a front end has sent it."""
    return make_plan(usage_of(ctx), keep_names=not ctx.history.is_from_front_end, deprecated=False)


def without_extra_index(ctx: ErrorContext, failed: Expr) -> Optional[Tuple[Expr, List[TextEdit]]]:
    """Return the call of `eval` whose result is read with an axis too many, and the change that drops that axis."""
    found = results.eval_at_fault(failed, usage_of(ctx))
    return (found[0], [change for meaning in found[1] for change in meaning.changes]) if found else None


def steps_at(plan: UpgradePlan, failed: Expr) -> List[UpgradeStep]:
    """Return the steps for the expression or statement that failed."""
    start, end = failed.node.start, failed.node.end
    return [
        step
        for step in plan.steps
        if step.story and step.code.cell.source == failed.cell.source
        if step.code.node.start < end and start < step.code.node.end
    ]


def with_the_rest(fix: FixDraft, ctx: ErrorContext, plan: Optional[UpgradePlan] = None) -> FixDraft:
    """Return a fix for one old form, widened to all in the cells in use, as the next would only fail in its turn."""
    plan = plan or plan_for(ctx)
    own = steps_at(plan, ctx.failing) if ctx.failing else []
    if not own or not all(step.is_done for step in own) or (fix.changes and len(plan.steps) == 1):
        return fix
    others = {step.story for step in plan.steps if step.is_done and step.story} - {own[0].story}
    title = f"{fix.title}, and update {counted(len(others), 'other name')}" if others else fix.title
    return FixDraft(title, plan.changes)


def old_name_finding(ctx: ErrorContext, answer: ApiAnswer) -> Finding:
    """Return the answer about code for an older CNTK, with the edit that upgrades all the cells in use."""
    try:
        plan = plan_for(ctx)
    except OutOfTime:  # A very long notebook still gets the explanation.
        return Finding(answer.title, answer.cause, fixes=[*_advice(answer), _WHOLE_NOTEBOOK])
    finding = _finding(ctx, answer, plan)
    fixes = finding.fixes if ctx.history.is_from_front_end else [*finding.fixes, _WHOLE_NOTEBOOK]
    own = steps_at(plan, ctx.failing) if ctx.failing else []
    stories = [step.story for step in (*own, *plan.steps) if step.row and not _is_about(step, answer)]
    doubts = [step.doubt for step in plan.steps if step.row and step.is_done]
    evidence = [text for text in dict.fromkeys([*stories, *doubts]) if text not in answer.cause]
    return finding._replace(evidence=evidence[:MAX_OTHER_STORIES], fixes=fixes)


def wrong_name_finding(ctx: ErrorContext, answer: ApiAnswer, renames: Sequence[OldName]) -> Finding:
    """Return the answer about a name that CNTK never had there, with the edit that makes these renames everywhere."""
    try:
        return _finding(ctx, answer, make_plan(Usage(ctx, cells_in_use(ctx), renames), deprecated=False))
    except OutOfTime:
        return Finding(answer.title, answer.cause, fixes=_advice(answer))


def _finding(ctx: ErrorContext, answer: ApiAnswer, plan: UpgradePlan) -> Finding:
    advice = _advice(answer)
    fix = with_the_rest(advice[0] if advice else FixDraft(f"Take `{answer.name}` out"), ctx, plan)
    own = steps_at(plan, ctx.failing) if ctx.failing else []
    fault = next((step.code for step in own if step.code.name == answer.name), None)
    return Finding(answer.title, answer.cause, fixes=[fix] if fix.changes else advice, fault=fault)


def _advice(answer: ApiAnswer) -> List[FixDraft]:
    return [FixDraft(f"Use `{answer.successor}`")] if answer.successor else []


def _is_about(step: UpgradeStep, answer: ApiAnswer) -> bool:
    return step.row is not None and step.is_done and last_name(step.row.old) == answer.name
