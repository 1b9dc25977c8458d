"""Run some cells on real CNTK, and show the card that they draw today: `python -m tools.card_for "CELL" ...`."""

import sys

from cntk_nbhelp.proof.examples import outcome
from cntk_nbhelp.proof.runner import Runner


def describe(cells: list[str]) -> str:
    """Return how the cells ended, and the title, cause and fixes of each card."""
    with Runner("cntk-2.7") as runner:
        run = runner.run(cells)
    lines = [f"It {outcome(run)}."]
    for card in run.cards:
        lines += ["", card["title"], card["cause"]]
        lines += [f"{'Edit' if fix['edits'] else 'Advice'}: {fix['title']}" for fix in card["fixes"]]
    return "\n".join(lines)


if __name__ == "__main__":
    print(describe(sys.argv[1:]))
