"""Measure how the cost of an error grows with the notebook: `python -m benchmarks.scaling`.

Each size runs in a real CNTK kernel, and the figure is the median time from request to idle with the extension
loaded, less that in the same kernel with it unloaded.
"""

import statistics
from typing import Callable, Dict, NamedTuple

from benchmarks.kernels import ERRORS, MODEL, cntk_kernel, milliseconds
from tests.kernel import Kernel

REPEATS = 7


class Dimension(NamedTuple):
    large: int
    prepare: Callable[[Kernel, int], str]  # It makes a notebook of this size, and returns the cell that fails.


def _graph(kernel: Kernel, size: int) -> str:
    kernel.run(
        f"parts = [C.tanh(z) for _ in range({size // 2})]\n"
        "while len(parts) > 1:\n"
        "    parts = [a + b for a, b in zip(parts[::2], parts[1::2])] + parts[len(parts) // 2 * 2 :]\n"
        "wide = parts[0] * labels"
    )
    return "wide.eval({features: X})"


def _names(kernel: Kernel, size: int) -> str:
    kernel.run(f"globals().update(('name%d' % n, [n, 'a', 0.5, (n,)][n % 4]) for n in range({size}))")
    return ERRORS[0]


def _history(kernel: Kernel, size: int) -> str:
    for number in range(size):
        kernel.run(f"rows{number} = len(X) + {number}")
    return ERRORS[0]


def _long_cell(kernel: Kernel, size: int) -> str:
    return "".join(f"rows{number} = len(X) + {number}\n" for number in range(size)) + ERRORS[0]


def _message(kernel: Kernel, size: int) -> str:
    kernel.run(f"long = C.input_variable(7, name='n' * {size})")
    return "features + long"


def _catalog(kernel: Kernel, size: int) -> str:
    kernel.run(
        "import cntk_nbhelp.catalog.authored as authored\n"
        "copies = [entry._replace(id=f'{entry.id}-{n}', patterns=[f'{n}{p}' for p in entry.patterns],"
        f" shared_patterns=()) for n in range({size - 1}) for entry in authored.bundled()]\n"
        "larger = authored.bundled().plus(copies)\n"
        "authored.bundled = lambda: larger\n"
        "%reload_ext cntk_nbhelp"
    )
    return ERRORS[0]


DIMENSIONS: Dict[str, Dimension] = {
    "graph nodes": Dimension(10_000, _graph),
    "names": Dimension(100_000, _names),
    "cells of history": Dimension(5_000, _history),
    "lines in the cell": Dimension(5_000, _long_cell),
    "characters in the message": Dimension(1_000_000, _message),
    "times the catalog": Dimension(10, _catalog),
}


def added_milliseconds(dimension: Dimension, size: int) -> float:
    with cntk_kernel() as kernel:
        kernel.run("%load_ext cntk_nbhelp")
        kernel.run(MODEL)
        cell = dimension.prepare(kernel, size)

        def median(cards: int) -> float:
            return statistics.median(milliseconds(kernel, f"{cell}  # {n}", "error", cards) for n in range(REPEATS))

        loaded = median(cards=1)
        kernel.run("%unload_ext cntk_nbhelp")
        return loaded - median(cards=0)


def main() -> None:
    print("| Size | Added to an error at a tenth of it, ms | At this size, ms | Growth |\n|---|--:|--:|--:|")
    for name, dimension in DIMENSIONS.items():
        usual, large = (added_milliseconds(dimension, size) for size in (dimension.large // 10, dimension.large))
        print(f"| {dimension.large:,} {name} | {usual:.0f} | {large:.0f} | {large / usual:.1f} |", flush=True)


if __name__ == "__main__":
    main()
