"""Put the doctor's findings on the card of a failed `import cntk`, whose own message names only the first cause."""

from typing import List, Sequence

from cntk_nbhelp.context.error import ErrorContext
from cntk_nbhelp.context.finding import Finding, FixDraft
from cntk_nbhelp.diagnosis import Diagnosis, Fix
from cntk_nbhelp.edits import new_cell_before
from cntk_nbhelp.environment.doctor import report, target


def import_problems() -> Sequence[Diagnosis]:
    """Return all that keeps CNTK from importing in this kernel."""
    return report.import_problems(target.this_process())


def import_findings() -> Sequence[Diagnosis]:
    """Return all that keeps CNTK from importing, and what keeps only a part of it from loading."""
    return report.import_findings(target.this_process())


def finding_from(ctx: ErrorContext, problems: Sequence[Diagnosis]) -> Finding:
    """Return one finding that tells of all the problems."""
    fixes = [*_links_in_one_click(problems, ctx), *map(_advice, _best_of_each_first(problems))]
    if len(problems) == 1:
        return Finding(problems[0].title, problems[0].cause, problems[0].evidence, fixes, is_tried=True)
    return Finding(
        title=f"CNTK does not import, for {len(problems)} reasons",
        cause="The error names only the first, so mend them all before trying again.",
        evidence=[f"{problem.title}. {problem.cause}" for problem in problems],
        fixes=fixes,
        is_tried=True,
    )


def _best_of_each_first(problems: Sequence[Diagnosis]) -> List[Fix]:
    ranked = [(rank, fix) for problem in problems for rank, fix in enumerate(problem.fixes)]
    return list(dict.fromkeys(fix for _, fix in sorted(ranked, key=lambda pair: pair[0])))


def _advice(fix: Fix) -> FixDraft:
    return FixDraft(
        fix.title,
        snippet=fix.snippet and f"# In a terminal, then restart the kernel:\n{fix.snippet}",
        language=fix.language,
    )


def _links_in_one_click(problems: Sequence[Diagnosis], ctx: ErrorContext) -> List[FixDraft]:
    """Return the fix that makes the links, if only those are missing: they need no restart and do no harm."""
    commands = [problem.fixes[0].snippet for problem in problems if problem.fixes]
    if not ctx.history.runs or len(commands) < len(problems) or not all(line.startswith("ln ") for line in commands):
        return []
    cell = new_cell_before(ctx.history.runs[-1], "\n".join(["%%sh", *commands]))
    return [FixDraft("Link the missing libraries where CNTK looks for them", [cell])]
