"""Upgrade the code of a file: cells in, cells out, with what was left and why."""

import ast
import functools
import re
from typing import Dict, Iterator, List, NamedTuple, Sequence

from cntk_nbhelp.catalog.api_names import api_names
from cntk_nbhelp.catalog.signatures import last_name
from cntk_nbhelp.semantic.program import Program
from cntk_nbhelp.syntax.cells import Cell, History
from cntk_nbhelp.syntax.changes import TextEdit
from cntk_nbhelp.syntax.editing import BadEdit, edited, parses, spliced
from cntk_nbhelp.syntax.magics import masked
from cntk_nbhelp.syntax.tree import MAX_PARSED_CHARACTERS, is_within_limits

from . import python_2
from .era import UNKNOWN_ERA, Era
from .plan import make_plan
from .usage import Usage

MARK = "# Not converted (delete this line once it is settled): "

_LONE_RETURN = re.compile(r"\r(?!\n)")
_TABS = "Python 3 refuses tabs mixed with spaces; in Python 2 a tab reached the next multiple of eight columns."
_MEANT_TO_FAIL = "%%cntk_expect"
_PYTHON_IN_MAGIC = re.compile(r"^[ \t]*(?:\w+ *= *)?%(?:timeit|prun|debug)\b.*", re.M)


class Remark(NamedTuple):
    cell: int  # This is its place among the cells given.
    line: int
    text: str
    is_left: bool  # It was not converted. Otherwise it was, but is worth a look.
    code: str = ""  # This is the expression that it is about.


class Upgraded(NamedTuple):
    sources: Sequence[str]
    converted: int
    remarks: Sequence[Remark]
    oldest_release: str
    recent_names: Sequence[str] = ()  # These names need that release.
    unread: int = 0  # This many cells are not Python.
    reasons: Sequence[Remark] = ()  # There is one for each place that was converted.
    era: Era = UNKNOWN_ERA
    uses_cntk: bool = True


def upgrade_sources(sources: Sequence[str], related: Era = UNKNOWN_ERA) -> Upgraded:
    """Return the cells for CNTK 2.7. `related` is the era of the program's other files."""
    given, sources = sources, list(map(python_2.without_tabs, sources))
    untabbed = [Remark(cell, 1, _TABS, False) for cell, source in enumerate(sources) if source != given[cell]]
    history = History()
    for source in sources:
        history.add(Cell(python_2.readable(_LONE_RETURN.sub("\n", source)), cell_id=str(len(history.runs))))
    cells = [cell for cell in history.runs if is_within_limits(cell.source) and parses(cell.source)]
    usage = Usage(Program(history), [cell for cell in cells if not cell.source.lstrip().startswith(_MEANT_TO_FAIL)])
    has_old_syntax = any(cell.source != _LONE_RETURN.sub("\n", sources[cell.order]) for cell in cells)
    language = Era(is_python_2=has_old_syntax or python_2.has_signs(usage))
    # A cell that we cannot read may use the old names.
    plan = make_plan(usage, keep_names=len(cells) < len(sources), related=related.joined(language))
    remarks = [
        remark for cell in history.runs for remark in _text_remarks(cell, _LONE_RETURN.sub("\n", sources[cell.order]))
    ]
    by_cell: Dict[Cell, List[TextEdit]] = {}
    for change in plan.changes:
        by_cell.setdefault(change.cell, []).append(change)
    results = list(sources)
    for cell, changes in by_cell.items():
        try:
            edited(cell.source, changes)
        except BadEdit as reason:  # The other cells' changes may depend on this one's.
            remark = Remark(cell.order, 1, f"Nothing is converted, as the edit here is unsafe: {reason}.", True)
            return Upgraded(given, 0, [remark], plan.oldest_release)
        results[cell.order] = spliced(sources[cell.order], changes)
    for step in plan.steps:
        if step.doubt or not step.is_done:
            text = step.story if step.doubt in step.story else f"{step.story} {step.doubt}".strip()
            shown = step.code if step.code.children else (step.code.holder or step.code)
            while shown.parent and shown.parent.owner == shown:
                shown = shown.parent
            remarks.append(Remark(step.code.cell.order, step.code.line, text, not step.is_done, shown.text))
    converted = len(untabbed) + len({step.code for step in plan.steps if step.is_done and step.story})
    recent = [name for name, release in plan.needs.items() if release == plan.oldest_release]
    done = [step for step in plan.steps if step.is_done and step.story]
    reasons = sorted({*untabbed, *(Remark(step.code.cell.order, step.code.line, step.story, False) for step in done)})
    unread = len(sources) - len(cells)
    uses_cntk = any("cntk" in cell.words for cell in history.runs if cell not in cells) or bool(usage.cntk_items)
    era = plan.era.joined(language)
    return Upgraded(
        results,
        converted,
        sorted({each[:4]: each for each in remarks}.values()),
        plan.oldest_release,
        recent,
        unread,
        reasons,
        era,
        uses_cntk,
    )


def shared_era(programs: Sequence[Sequence[str]]) -> Era:
    """Return the era of files that are upgraded together: a helper module may be all that shows it."""
    eras = (upgrade_sources(sources).era for sources in programs if len(programs) > 1)
    return functools.reduce(Era.joined, eras, UNKNOWN_ERA)


def _text_remarks(cell: Cell, source: str) -> Iterator[Remark]:
    """Yield the remarks that need no plan: unread code, Python 2's syntax, earlier marks and old names in magics."""
    if not is_within_limits(cell.source):
        text = f"This is over {MAX_PARSED_CHARACTERS:,} characters long or nested too deeply, so it was not read."
        yield Remark(cell.order, 1, text, True)
    elif not parses(cell.source):
        yield _syntax_error(cell)
    elif cell.source != source:
        at = next(index for index, (one, other) in enumerate(zip(source, cell.source)) if one != other)
        text = "This is Python 2's syntax, which is kept; `cntk-nbhelp repair` rewrites it."
        yield Remark(cell.order, source.count("\n", 0, at) + 1, text, True)
    for number, line in enumerate(source.split("\n"), 1):
        if line.lstrip().startswith(MARK):
            yield Remark(cell.order, number, line.strip()[len(MARK) :], True)
    table = api_names()
    gone = {
        last_name(row.old) for row in table.names if not table.home(last_name(row.old)) and "_" in last_name(row.old)
    }
    for magic in _PYTHON_IN_MAGIC.finditer(source):
        for name in sorted(gone & set(re.findall(r"\w+", magic.group()))):
            text = f"`{name}` is an old name, but the line of a magic is not rewritten."
            yield Remark(cell.order, source.count("\n", 0, magic.start()) + 1, text, True)


def _syntax_error(cell: Cell) -> Remark:
    line, reason = 1, ""
    try:
        ast.parse(masked(cell.source))
    except TabError as error:
        line, reason = error.lineno or 1, " (it mixes tabs and spaces in its indentation; use spaces only)"
    except SyntaxError as error:
        line, reason = error.lineno or 1, f" ({error.msg})"
    except (ValueError, RecursionError, MemoryError):
        pass
    return Remark(cell.order, line, f"This is not valid Python 3{reason}, so it was not read.", True)
