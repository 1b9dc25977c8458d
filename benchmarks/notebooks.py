"""Measure what a long session and a long notebook cost: `python -m benchmarks.notebooks`.

The work runs in real CNTK kernels. Times are medians from request to idle.
"""

import statistics
import time
from functools import partial
from typing import Callable, Dict, Iterator, Tuple

from benchmarks.kernels import RESIDENT_MEGABYTES, cntk_kernel
from tests.kernel import Kernel
from tests.notebook.page import Page

RUNS = 2000
ROUNDS = 15
STEPS = 20
ROUND = {
    "data": "X, Y = np.random.rand(64, 20).astype('f'), np.eye(4, dtype='f')[np.arange(64) % 4]",
    "model": "x, y = C.input_variable(20), C.input_variable(4)\nz = C.layers.Dense(4)(x)",
    "trainer": "trainer = C.Trainer(z, C.cross_entropy_with_softmax(z, y), C.sgd(z.parameters, 0.1))",
    "train": "for step in range(steps):\n    trainer.train_minibatch({x: X, y: Y})",
    "score": "accuracy = np.mean(z.eval({x: X}).argmax(1) == Y.argmax(1))",
}


def _milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def _round(*sessions: Tuple[Kernel, str]) -> None:
    """Run a round in these kernels side by side, each with its own suffix on the cells' ids."""
    for id, source in ROUND.items():
        for kernel, request in [(kernel, kernel.send(source, cell_id=id + suffix)) for kernel, suffix in sessions]:
            result = kernel.result(request)
            if result.status != "ok" or result.cards:
                raise RuntimeError(f"{source!r} ended {result.status} with {len(result.cards)} cards")


def long_sessions() -> Iterator[Tuple[str, float, float, float]]:
    """Yield each kind of session, a round's milliseconds without and with us, and the megabytes that ours grew by."""
    with cntk_kernel() as plain, cntk_kernel() as same, cntk_kernel() as new:
        for ours in (same, new):
            ours.run("%load_ext cntk_nbhelp")
            ours.run("steps = 1")  # The runs before those that are timed need only be many.
        suffixes = list(map(str, range(RUNS // len(ROUND) + ROUNDS)))
        resident = []
        for part in (suffixes[:100], suffixes[100:-ROUNDS]):
            for suffix in part:
                _round((same, ""), (new, suffix))
            resident.append([ours.value(RESIDENT_MEGABYTES) for ours in (same, new)])
        for each in (plain, same, new):
            each.run(f"steps = {STEPS}")
        times = [
            [_milliseconds(partial(_round, session)) for session in ((plain, suffix), (same, ""), (new, suffix))]
            for suffix in suffixes[-ROUNDS:]
        ]
    plain_time, *our_times = map(statistics.median, zip(*times))
    for name, our_time, before, after in zip(("the same five cells", "new cells each time"), our_times, *resident):
        yield name, plain_time, our_time, after - before


def long_notebook(size: int) -> Dict[str, float]:
    """Return the milliseconds for running a told notebook, for the card of its last cell, and for the click."""
    rows = {f"row {number}": f"total{number} = len(X) + {number}" for number in range(size - len(ROUND) - 2)}
    cells = {
        "load": "%load_ext cntk_nbhelp\nsteps = 1",
        **ROUND,
        **rows,
        "last": "trainer.train_minibatch({x: X})",
    }
    with cntk_kernel() as kernel:
        page = Page(kernel, cells)
        page.run(*list(cells)[:6], "last")  # The first card loads the catalog.
        run_all = statistics.median(_milliseconds(page.run) for _ in range(3))
        card = statistics.median(_milliseconds(lambda: kernel.run(cells["last"], cell_id="last")) for _ in range(5))
        click = statistics.median(_milliseconds(lambda: page.plan("last", ["data"])) for _ in range(5))
    return {"Run All": run_all, "An error's card": card, "Planning a click": click}


def _session_rows() -> Iterator[str]:
    for name, plain, ours, growth in long_sessions():
        yield f"| {name} | {plain:.1f} | {ours:.1f} | {ours / plain:.2f} | {growth:.1f} |"


def main() -> None:
    print(f"| A round after {RUNS:,} runs of | Plain IPython, ms | Ours, ms | × plain | MB since run 500 |")
    print("|---|--:|--:|--:|--:|", *_session_rows(), sep="\n", flush=True)
    small, large = long_notebook(100), long_notebook(1000)
    print("\n| Work | 100 cells, ms | 1,000 cells, ms | Growth |\n|---|--:|--:|--:|")
    for work in small:
        print(f"| {work} | {small[work]:.0f} | {large[work]:.0f} | {large[work] / small[work]:.1f} |")


if __name__ == "__main__":
    main()
