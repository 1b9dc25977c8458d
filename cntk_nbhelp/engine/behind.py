"""The card for a failure that rests on a value which the notebook, run from the top, would not give."""

import builtins
from typing import Iterator, Optional

from cntk_nbhelp.context.base import Context
from cntk_nbhelp.diagnosis import Diagnosis, Fix
from cntk_nbhelp.notebook.clicks import cells_to_plan_on, with_plan
from cntk_nbhelp.notebook.effects import statements_of
from cntk_nbhelp.notebook.selection import Selection
from cntk_nbhelp.notebook.stale_values import LOST_CODE, MADE_TWICE, SHAPED, StaleValue, Use, stale_values
from cntk_nbhelp.notebook.state import KernelState
from cntk_nbhelp.prose import code, listed
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.cells import Cell


def stale_value_card(card: Diagnosis, failing: Optional[Expr], ctx: Context) -> Optional[Diagnosis]:
    """Return the card to show instead if the failure rests on a stale value, or else None."""
    notebook = ctx.history
    if not notebook.is_from_front_end and not _has_lost_code(ctx):
        return None
    run = notebook.runs[-1]
    state = KernelState(notebook, cells_to_plan_on(notebook), ctx.namespace)
    stale = stale_values(_uses(run, failing, state), state)
    # Unless the front end tells it, the order of the cells is a guess.
    stale = [
        each for each in stale if notebook.is_from_front_end or (each.kind == LOST_CODE and each.maker.run.cell_id)
    ]
    if not stale:
        return None
    lost = [each for each in stale if each.kind == LOST_CODE]
    unbound = {name for step in state.steps.all for name in step.unbound}
    statements = (statement for each in lost for statement in statements_of(each.maker.run.source))
    is_missing = any(each.source is None and each.name in unbound for each in lost)
    missing = sorted(unbound.intersection(name for each in statements for name in each.effects.sets))
    to_run = Selection(state, [run.key], set(), is_thorough=True).cells - {run.key}
    cause = _how_stale((lost or stale)[0], ctx)
    if is_missing and missing:
        names = listed(map(code, missing))
        cause += f" No cell above this one sets {names} any more, so a run from the top would fail too."
        fix = Fix(f"Set {names} in a cell above the first that uses it, and run the notebook from there")
    elif to_run:
        cause += " The notebook may be right as it stands, so nothing needs editing until its cells have run again."
        outdated = [cell.ref for id, cell in notebook.texts.items() if id in to_run]
        fix = with_plan(Fix("Run the cells that are out of date", also_run=outdated), notebook, ctx.namespace)
    else:
        return None
    return card._replace(
        title="The kernel is behind the notebook",
        cause=cause,
        evidence=[f"With what the kernel holds: {card.title}."],
        fixes=[fix],
        excerpts=[line for line in card.excerpts if line.where == run.where],
        comparisons=(),
        tables=(),
        version_hints=(),
    )


def _has_lost_code(ctx: Context) -> bool:
    """Return whether a cell that ran has since been edited or deleted."""
    notebook = ctx.history
    return bool(notebook.deleted) or any(notebook.latest(run).source != run.source for run in notebook.runs)


def _uses(run: Cell, failing: Optional[Expr], state: KernelState) -> Iterator[Use]:
    """Yield what the failure rests on: the expression that raised, else its statement, or for a warning the cell."""
    steps = state.steps.by_cell.get(run.key, [])
    if run.failed_line is not None:
        steps = [step for step in steps if step.statement.line <= run.failed_line][-1:]
    for step in steps:
        has_begun = step in state.last and state.last[step].run is run
        given = state.last[step].given if has_begun else step.given_from(state.held)
        is_in_step = failing and failing.cell is run and not failing.enclosing_function
        if failing and is_in_step:
            for statement in statements_of(f"({failing.text})"):
                names = state.steps.stray(statement).unbound
                # A name that the statement sets itself, as a loop does, may come from anything else that it reads.
                is_own = (step.statement.is_compound and names & step.writes) or names.difference(
                    step.reads, step.unbound, vars(builtins)
                )
                given = {name: maker for name, maker in given.items() if is_own or name in names}
        yield step, given


def _how_stale(value: StaleValue, ctx: Context) -> str:
    """Return a sentence that says why the value is stale."""
    name, run, texts = code(value.name), value.maker.run, ctx.history.texts
    present_cell = texts.get(run.key)
    where = (present_cell or run).where
    if value.kind == LOST_CODE:
        change = f"that {where} had before it was edited" if present_cell else "of a cell that has been deleted"
        return f"{name} was made by the code {change}."
    if value.kind == MADE_TWICE:
        return f"{name} has been made anew by {where}, and what was built on the earlier one is still in use."
    if value.kind == SHAPED:
        return f"The layers of {name} keep the size of the input that they first met, in an earlier run."
    assert value.source
    above = texts[value.source.cell].where
    return f"{name} came from {where}, but a run from the top would take it from {above}."
