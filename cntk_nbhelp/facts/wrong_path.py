"""The Finding for a path that leads to no readable file, with edits that lead it to the nearest ones."""

import os
from typing import Callable, Iterable, List, Optional, Sequence, Tuple

from cntk_nbhelp.context.base import Context
from cntk_nbhelp.context.finding import Finding, FixDraft
from cntk_nbhelp.edits import replace
from cntk_nbhelp.facts.mixups import with_exchange
from cntk_nbhelp.facts.strings import rewrite, text_of
from cntk_nbhelp.files.makers import notebooks_naming
from cntk_nbhelp.files.nearest import Nearby, as_typed, nearest_files
from cntk_nbhelp.files.opening import FOLDER, MISSING, FileLine, obstacle
from cntk_nbhelp.prose import code as code_span
from cntk_nbhelp.prose import listed
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.loops import items_taken_by
from cntk_nbhelp.semantic.uses import other_uses
from cntk_nbhelp.syntax.changes import TextEdit, overlap

MAX_PATH_CHARACTERS = 100


def path_span(path: str) -> str:
    """Return a path as a code span. A long one keeps its end."""
    text = as_typed(path)
    return code_span(text if len(text) <= MAX_PATH_CHARACTERS else "…" + text[-MAX_PATH_CHARACTERS:], 200)


def line_span(line: FileLine) -> str:
    """Return words that start a sentence about a line of a file: "Line 3 of `train.ctf`"."""
    return f"{line.where.capitalize()} of {path_span(line.path)}"


def wrong_path(
    path: str, written: Optional[Expr], ctx: Context, fits: Callable[[str], bool] = lambda path: True
) -> Optional[Finding]:
    """Return the finding for a path, or None if it is readable. `written` is its code; `fits` filters suggestions."""
    problem = obstacle(path)
    if not problem:
        return None
    trail = written.trail if written else []
    names = [step for step in trail[:-1] if not step.is_call and not step.enclosing_function]
    source = f", which {code_span(names[-1].text)} stands for," if names else ""
    cause = f"{path_span(path)}{source} {problem}."
    found: Sequence[Nearby] = []
    if problem in (MISSING, FOLDER):
        found = [nearby for nearby in _candidates(path, problem) if fits(nearby.path)]
    if found:
        if problem == FOLDER:
            kind = "It holds"
        else:
            kind = "The file is at" if found[0].is_same_name else "The nearest existing file is"
        cause += f" {kind} {listed((path_span(nearby.path) for nearby in found), 'or')}. {found[0].reason}".rstrip()
    makers = notebooks_naming(path) if problem == MISSING and not found else []
    if makers:
        cause += f" It is named in {listed(map(path_span, makers[:3]))}, which may make it: run that first."
    is_relative = problem == MISSING and not os.path.isabs(path)

    def is_file(other: object) -> bool:
        return type(other) is str and not obstacle(other) and fits(other)

    return Finding(
        title=f"The file {path_span(path)} {problem}" if problem != FOLDER else f"{path_span(path)} is a folder",
        cause=cause,
        evidence=[_working_directory(ctx)] if is_relative else [],
        fixes=with_exchange((read_proposal(written, each.path, ctx) for each in found if written), written, is_file),
        fault=written and written.origin,
        fault_label=problem,
    )


def change_path(written: Expr, path: str, ctx: Context) -> TextEdit:
    """Return the edit to a path where it is written, but not in a constant that also leads to something that exists.

    Where a loop takes several missing paths, mending one item would leave the next to fail, so its variable is adapted.
    """
    whole = written.origin
    items = (text_of(item, ctx) for item in items_taken_by(whole))
    is_repeated = sum(not _exists(item) for item in items) > 1

    def must_stay(use: Expr) -> bool:
        return (is_repeated and use == whole) or _serves_existing_path(use, ctx)

    return rewrite(written, path, ctx, must_stay)


def read_proposal(written: Expr, path: str, ctx: Context) -> FixDraft:
    """Return the fix that reads this file. It is only advice if it would tie a helper or a loop to that one file."""
    change = change_path(written, path, ctx)
    steps = (part for step in written.trail for part in (step, *step.names()))
    replaced = next((step for step in steps if replace(step, change.text) == change), None)
    is_tied = replaced is not None and replaced.text not in change.text and _varies(replaced)
    return FixDraft(f"Read {path_span(path)}", [] if is_tied else [change])


def with_other_paths(fix: FixDraft, others: Iterable[Tuple[str, Expr]], ctx: Context) -> FixDraft:
    """Return the fix, also mending each other path that has one likely file. A wrong folder or ending often repeats."""
    changes = list(fix.changes)
    if not changes:
        return fix
    for path, written in others:
        ctx.check_deadline()
        found = nearest_files(path) if obstacle(path) == MISSING else []
        alike = [nearby.path for nearby in found if _stem(nearby.path) == _stem(path)]
        if len(alike) != 1:
            continue
        for change in read_proposal(written, alike[0], ctx).changes:
            if not any(overlap(change, other) for other in changes):
                changes.append(change)
    return fix._replace(changes=changes)


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0].lower()


def _varies(code: Expr) -> bool:
    """Return whether it is built from a parameter, or from the variable of a loop that it stands in."""
    holders = list(map(code.at, code.node.ancestors()))
    for binding in filter(None, (each.binding for each in code.find("name"))):
        loop = binding.target.enclosing("for") if binding.value is None else None
        is_looped = loop is not None and (loop in holders or loop.enclosing("comprehension") in holders)
        if is_looped or (binding.target.is_parameter and not code.is_name):
            return True
    return False


def _working_directory(ctx: Context) -> str:
    moved = next(ctx.calls("os.chdir"), None)
    since = f", since {code_span(moved.text)} in {moved.where}" if moved else ""
    return f"A relative path starts from the working directory, which is {path_span(os.getcwd())}{since}."


def _candidates(path: str, problem: str) -> List[Nearby]:
    if problem == MISSING:
        return nearest_files(path)
    with os.scandir(path) as entries:
        inside = [entry.path for entry, _ in zip(entries, range(4)) if entry.is_file()]
    return [Nearby(file, is_same_name=False) for file in sorted(inside)] if len(inside) < 4 else []


def _serves_existing_path(use: Expr, ctx: Context) -> bool:
    binding = use.binding
    if binding and binding.target.is_parameter:
        return False  # Each call passes its own.
    if _exists(text_of(use, ctx)):
        return True
    return any(_exists(_whole_path(each, ctx)) for each in (use, *other_uses(use)))


def _whole_path(part: Expr, ctx: Context) -> Optional[str]:
    """Return the longest string that is built from an expression where it stands."""
    holders = [part.at(node) for node in part.node.ancestors() if node.kind in ("binary", "call", "literal")]
    return next(filter(None, (text_of(holder, ctx) for holder in reversed(holders))), None)


def _exists(path: Optional[str]) -> bool:
    return bool(path) and obstacle(path or "") != MISSING
