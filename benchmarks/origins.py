"""Measure what it costs to record where each node is made: `python -m benchmarks.origins`.

One kernel loads and unloads the extension in turn. Each piece of work is timed within its cell, in processor time, and
the ratio is the median over the pairs.
"""

import statistics
from typing import Dict, List

from benchmarks.kernels import MODEL, TRAINING, cntk_kernel

# Each graph has 10,000 operations. It is a tree, as CNTK itself takes quadratic time over a chain, which would hide us.
GRAPHS = """\
def joined(nodes, join):
    while len(nodes) > 1:
        nodes = [join(*nodes[at : at + 10]) for at in range(0, len(nodes), 10)]
    return nodes[0]
def of_operators():
    return joined([C.relu(C.tanh(features) * features) for _ in range(3200)], C.splice)
def of_layers():
    return joined([C.layers.Dense(4, activation=C.relu)(features) for _ in range(2500)], C.splice)
"""
WORK = {
    "500 training steps of a small model": (TRAINING, 21),
    "Building 10,000 nodes from operators": ("of_operators()", 5),
    "Building 10,000 nodes from layers": ("of_layers()", 3),
}
SWITCHES = {"plain": "%unload_ext cntk_nbhelp", "ours": "%load_ext cntk_nbhelp"}


def main() -> None:
    print("| Work | Plain, ms | Recording origins, ms | × plain |\n|---|--:|--:|--:|")
    with cntk_kernel() as kernel:
        kernel.run(f"import time\n{MODEL}\n{GRAPHS}\n{TRAINING}")
        for work, (source, pairs) in WORK.items():
            times: Dict[str, List[float]] = {kind: [] for kind in SWITCHES}
            for pair in range(pairs):
                for kind in sorted(SWITCHES, reverse=pair % 2 == 1):
                    kernel.run(SWITCHES[kind])
                    result = kernel.run(f"start = time.process_time()\n{source}\nprint(time.process_time() - start)")
                    times[kind].append(float(result.printed) * 1000)
            ratio = statistics.median(ours / plain for plain, ours in zip(times["plain"], times["ours"]))
            plain, ours = map(statistics.median, times.values())
            print(f"| {work} | {plain:.0f} | {ours:.0f} | {ratio:.3f} |")


if __name__ == "__main__":
    main()
