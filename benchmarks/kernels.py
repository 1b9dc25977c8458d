"""Measure the extension in a real CNTK kernel, beside plain IPython and friendly: `python -m benchmarks.kernels`.

Each round starts one kernel of each kind, and sends every piece of work to the three in turn, in a rotating order.
Times are from request to idle, and the figures are medians over all rounds.
"""

import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Dict, Iterator, List

from tests.environments import beside_cntk
from tests.kernel import Kernel, running_kernel

SWITCH_ON = {"plain": "pass", "friendly": "from friendly.jupyter import *", "ours": "%load_ext cntk_nbhelp"}
MODEL = """\
X, Y = np.random.rand(64, 20).astype('f'), np.eye(4, dtype='f')[np.arange(64) % 4]
features, labels = C.input_variable(20), C.input_variable(4)
z = C.layers.Sequential([C.layers.Dense(64, activation=C.relu), C.layers.Dense(4)])(features)
trainer = C.Trainer(z, C.cross_entropy_with_softmax(z, labels), C.sgd(z.parameters, 0.1))"""
FIRST_CELLS = [(0, "A model and its trainer, at once"), (0.5, "A model and its trainer, half a second later")]
TRAINING = "for step in range(500):\n    trainer.train_minibatch({features: X, labels: Y})"
ERRORS = [
    "trainer.train_minibatch({features: X})",
    "z.eval({features: X[:, :7]})",
    "C.reshape(z, (3, 3))",
    "C.load_model('nowhere.model')",
    "z.save_model('a.model')",
]
RESIDENT_MEGABYTES = "int(open('/proc/self/statm').read().split()[1]) * 4096 / 2 ** 20"

Samples = Dict[str, Dict[str, List[float]]]  # These are milliseconds, by work and by kind of kernel.


@contextmanager
def cntk_kernel() -> Iterator[Kernel]:
    with tempfile.TemporaryDirectory() as folder, running_kernel(Path(folder)) as kernel:
        # The imports leave a full collection nearly due, which would be charged to whatever came next.
        kernel.run("import cntk as C, numpy as np, gc; gc.collect()")
        yield kernel


def milliseconds(kernel: Kernel, source: str, status: str = "ok", cards: int = 0) -> float:
    start = time.perf_counter()
    result = kernel.run(source)
    elapsed = time.perf_counter() - start
    if result.status != status or len(result.cards) != cards:
        raise RuntimeError(f"{source!r} ended {result.status} with {len(result.cards)} cards:\n{result.traceback}")
    return elapsed * 1000


def measure(rounds: int = 10) -> Samples:
    _round(0, defaultdict(lambda: defaultdict(list)))  # This fills the caches that a second kernel would find.
    first_rows = ["Switching on", *(work for _, work in FIRST_CELLS)]
    samples: Samples = defaultdict(lambda: defaultdict(list), {work: defaultdict(list) for work in first_rows})
    for number in range(rounds):
        _round(number, samples)
    return samples


def _round(number: int, samples: Samples) -> None:
    with ExitStack() as stack:
        kernels = {kind: stack.enter_context(cntk_kernel()) for kind in SWITCH_ON}
        kernels["friendly"].run(f"import sys; sys.path.append({beside_cntk('friendly')!r})")
        order = [*kernels, *kernels][number % 3 :][:3]

        def each(work: str, source: str, fails: bool = False) -> None:
            order.append(order.pop(0))
            for kind in order:
                status = "error" if fails else "ok"
                cards = 1 if fails and kind == "ours" else 0
                samples[work][kind].append(milliseconds(kernels[kind], source, status, cards))

        # The extension loads its checks when the kernel is idle, so no kernel may gain from the others' turns.
        pause, first_cell = FIRST_CELLS[number % 2]
        for kind in order:
            samples["Switching on"][kind].append(milliseconds(kernels[kind], SWITCH_ON[kind]))
            time.sleep(pause)
            samples[first_cell][kind].append(milliseconds(kernels[kind], MODEL))
        for _ in range(3):
            each("A training loop", TRAINING)
        for _ in range(30):
            each("A trivial cell", "1 + 1")
        each("The first error", ERRORS[number % len(ERRORS)], fails=True)
        for source in ERRORS * 3:
            each("Later errors", source, fails=True)


def memory_growth() -> float:
    """Return the megabytes resident after 1,000 errors, less those after 10."""
    with cntk_kernel() as kernel:
        kernel.run(SWITCH_ON["ours"])
        kernel.run(MODEL)
        resident = []
        for count in (10, 990):
            for number in range(count):
                milliseconds(kernel, f"{ERRORS[number % len(ERRORS)]}  # {number}", "error", cards=1)
            resident.append(kernel.value(RESIDENT_MEGABYTES))
    return resident[1] - resident[0]


def main() -> None:
    print("| Work | Plain IPython, ms | friendly, ms | Ours, ms | × plain | × friendly |\n|---|--:|--:|--:|--:|--:|")
    for work, by_kind in measure().items():
        plain, friendly, ours = (statistics.median(by_kind[kind]) for kind in SWITCH_ON)
        print(f"| {work} | {plain:.1f} | {friendly:.1f} | {ours:.1f} | {ours / plain:.2f} | {ours / friendly:.2f} |")
    print(f"\nMemory after 1,000 errors, less that after 10: {memory_growth():.1f} MB")


if __name__ == "__main__":
    main()
