"""Prove one example: it draws its entry's card, and every edit on that card works."""

import os
from typing import List, Optional, Sequence

from cntk_nbhelp.catalog.entry import Entry, Example
from cntk_nbhelp.catalog.store import ENTRIES_FOLDER
from cntk_nbhelp.catalog.versions import release_key

from .runner import CELL_ID, NO_FILES, Files, Json, Run, Runner, apply_fix, apply_to_files

_PRELUDES_FOLDER = os.path.join(os.path.dirname(ENTRIES_FOLDER), "catalog", "preludes")


class Disproved(AssertionError):
    """The example does not bear its entry out."""


def applies_to(example: Example, version: str) -> bool:
    release = release_key(version)
    is_too_old = example.since and release < release_key(example.since)
    is_too_new = example.before and release >= release_key(example.before)
    return not (is_too_old or is_too_new)


def prove(entry: Entry, example: Example, runner: Runner) -> Run:
    """Return the run that drew the card. Raises Disproved."""
    run = run_example(example, runner)
    if example.look_alike:
        _prove_silence(example, run)
        return run
    card = card_of(entry, run)
    _prove_mentions(example, card)
    fixes = fixes_with_edits(card)
    if fixes and (example.repair or example.no_edit):
        raise Disproved(f"it has {'a `repair`' if example.repair else '`no_edit`'} although the card has an edit")
    if fixes:
        prove_repair(
            apply_fix(fixes[0], notebook_of(example)), example.check, runner, apply_to_files(fixes[0], example.files)
        )
    elif example.repair:
        prove_repair(_repaired_as_told(example), example.check, runner, example.files)
    elif not example.no_edit:
        unfound = "; `find` fits no code near the error, or `put` does not fit there"
        raise Disproved("it needs an edit or a `repair`" + (unfound if any(fix.edits for fix in entry.fixes) else ""))
    for fix in fixes[1:]:
        _prove_other_reading(entry, fix, _cells_that_ran(example, run), runner, example.files)
    return run


def with_prelude(example: Example) -> Example:
    """Return the example with its prelude as its first cell, and with an id for each cell."""
    ids = example.cell_ids or [str(index) for index in range(len(example.cells))]
    if not example.prelude:
        return example._replace(cell_ids=ids)
    cells = [_read_prelude(example.prelude), *example.cells]
    return example._replace(prelude="", cells=cells, cell_ids=["the prelude", *ids])


def notebook_of(example: Example) -> List[str]:
    """Return the cells as they stand once all have run: of those that share an id, the last one's text."""
    whole = with_prelude(example)
    return list(dict(zip(whole.cell_ids, whole.cells)).values())


def run_example(example: Example, runner: Runner) -> Run:
    whole = with_prelude(example)
    places = list(dict.fromkeys(whole.cell_ids))
    return runner.run(whole.cells, [CELL_ID.format(places.index(cell_id)) for cell_id in whole.cell_ids], example.files)


def card_of(entry: Entry, run: Run) -> Json:
    """Return the run's last card. Raises Disproved unless it is the entry's."""
    if run.fault or not run.cards or run.cards[-1]["id"] != entry.id:
        raise Disproved(f"it should draw the card {entry.id}, but {outcome(run)}")
    return run.cards[-1]


def fixes_with_edits(card: Json) -> List[Json]:
    return [fix for fix in card["fixes"] if fix["edits"]]


def prove_repair(cells: Sequence[str], check: str, runner: Runner, files: Files = NO_FILES) -> None:
    """Raise Disproved unless the cells and the check run to the end with no card."""
    run = runner.run([*cells, check], files=files)
    if run.failed_at is not None or _alarms(run) or run.fault:
        raise Disproved(f"once repaired, it {outcome(run)}:\n{listing(cells)}")


def outcome(run: Run) -> str:
    """Return how a run ended, in words that follow "it"."""
    if run.fault:
        return f"met a fault in cntk_nbhelp:\n{run.fault}"
    ending = "killed the process" if run.died else f"raised {run.error or 'nothing'}"
    return f"{ending}, and drew {[card['id'] for card in run.cards] or 'no card'}"


def exception_type(run: Run) -> Optional[str]:
    return run.error.partition(":")[0] or None


def listing(cells: Sequence[str]) -> str:
    return "\n# ---\n".join(cells)


def _read_prelude(prelude: str) -> str:
    known = sorted(name[: -len(".py")] for name in os.listdir(_PRELUDES_FOLDER) if name.endswith(".py"))
    if prelude not in known:
        raise Disproved(f"there is no prelude {prelude!r}; the preludes are {', '.join(known)}")
    with open(os.path.join(_PRELUDES_FOLDER, prelude + ".py"), encoding="utf-8") as stream:
        return stream.read()


def _alarms(run: Run) -> List[Json]:
    """Return the cards, without that of an inspection which found nothing wrong."""
    return [card for card in run.cards if card["severity"] != "info"]


def _prove_silence(example: Example, run: Run) -> None:
    if _alarms(run) or run.fault or run.died or exception_type(run) != (example.raises or None):
        raise Disproved(f"it should raise {example.raises or 'nothing'} and draw no card, but {outcome(run)}")
    if example.raises and run.failed_at != len(with_prelude(example).cells) - 1:
        raise Disproved(f"it stopped before its last cell: it {outcome(run)}")


def _prove_mentions(example: Example, card: Json) -> None:
    prose = "\n".join([card["title"], card["cause"], *card["evidence"], *(fix["title"] for fix in card["fixes"])])
    unsaid = [text for text in example.mentions if text not in prose]
    if unsaid:
        raise Disproved(f"the card does not mention {unsaid}:\n{prose}")


def _cells_that_ran(example: Example, run: Run) -> List[str]:
    whole = with_prelude(example)
    count = len(whole.cells) if run.failed_at is None else run.failed_at + 1
    return notebook_of(whole._replace(cells=whole.cells[:count], cell_ids=whole.cell_ids[:count]))


def _prove_other_reading(entry: Entry, fix: Json, cells: Sequence[str], runner: Runner, files: Files) -> None:
    """Raise Disproved unless the cells run, and no longer draw the entry's card, after a fix that is not the first.

    Such a fix reads the mistake in another way, so the check and the cells yet to run need not hold for it.
    """
    repaired = apply_fix(fix, cells)
    run = runner.run(repaired, files=apply_to_files(fix, files))
    if run.failed_at is not None or run.fault or any(card["id"] == entry.id for card in run.cards):
        raise Disproved(f'after the later fix "{fix["title"]}", it {outcome(run)}:\n{listing(repaired)}')


def _repaired_as_told(example: Example) -> List[str]:
    """Return the cells after the replacements in the example's `repair`."""
    cells = notebook_of(example)
    for old, new in example.repair:
        if not any(old in cell for cell in cells):
            raise Disproved(f"the text to repair, {old!r}, is in no cell")
        cells = [cell.replace(old, new) for cell in cells]
    return cells
