"""Time `cntk-nbhelp explain` on long logs, against a loop that only reads their lines: `python -m benchmarks.logs`.

Both run as whole processes, in turn, and are timed by the processor time that they use.
"""

import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable, Dict, Iterator, List, NamedTuple, Sequence

ERROR = "RuntimeError: CUDA failure 2: out of memory ; GPU=0 ; hostname=node ; expr=cudaMalloc(&buffer, size)"
READ_LINES = "import sys\nfor line in open(sys.argv[1], encoding='utf-8'): pass"


class Result(NamedTuple):
    log: str
    seconds: float
    times_reading: float
    times_a_tenth: float  # This is against the same kind of log at a tenth of the size.
    peak_megabytes: float


class _Usage(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes


def _training(chance: random.Random) -> Iterator[str]:
    for step in itertools.count():
        loss, metric = chance.uniform(0, 12), chance.uniform(0, 100)
        yield f" Minibatch[{step + 1:4}-{step + 1:4}]: loss = {loss:.6f} * 640, metric = {metric:.2f}% * 640;\n"
        if step % 500 == 499:
            yield f"Finished Epoch[{step // 500} of 9999]: [Training] loss = {loss:.6f} * 60000 {metric:.3f}s;\n"


def _no_two_alike(chance: random.Random) -> Iterator[str]:
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=chance.randint(3, 9))) for _ in range(5000)]
    while True:
        yield f"decoded {' '.join(chance.choices(words, k=9))}\n"


def _repeated_errors(chance: random.Random) -> Iterator[str]:
    while True:
        yield f"[1,{chance.randrange(64)}]<stderr>:{ERROR}\n"


def _one_line(chance: random.Random) -> Iterator[str]:
    return (line.replace("\n", " ") for line in _training(chance))


LOGS: Dict[str, Callable[[random.Random], Iterator[str]]] = {
    "training progress": _training,
    "no two lines alike": _no_two_alike,
    "nothing but errors": _repeated_errors,
    "one line": _one_line,
}


def measure(megabytes: int = 100, repeats: int = 5, logs: Sequence[str] = tuple(LOGS)) -> List[Result]:
    """Return the medians for each kind of log. Every log ends in an error, which must be found."""
    with tempfile.TemporaryDirectory() as folder:
        return [_measure(name, Path(folder), megabytes * 10**6, repeats) for name in logs]


def _measure(name: str, folder: Path, size: int, repeats: int) -> Result:
    whole, tenth = _write(folder / "whole.log", name, size), _write(folder / "tenth.log", name, size // 10)
    explain = ["-m", "cntk_nbhelp", "explain", "--json"]
    commands = [[*explain, whole], ["-c", READ_LINES, whole], [*explain, tenth]]
    _run(commands[2])  # This fills the catalog's cache.
    runs = list(zip(*([_run(command) for command in commands] for _ in range(repeats))))
    if json.loads(runs[0][0].output.splitlines()[0])["id"] is None:
        raise RuntimeError(f"the error at the end of the log of {name} was not recognised")
    ours, reading, ours_on_a_tenth = (statistics.median(run.seconds for run in column) for column in runs)
    return Result(name, ours, ours / reading, ours / ours_on_a_tenth, max(run.megabytes for run in runs[0]))


def _write(file: Path, name: str, size: int) -> str:
    with file.open("w", encoding="utf-8") as stream:
        for line in LOGS[name](random.Random(0)):
            size -= stream.write(line)
            if size <= 0:
                break
        stream.write(ERROR + "\n")
    return str(file)


def _run(arguments: Sequence[str]) -> _Usage:
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
    if status:
        raise RuntimeError(f"{arguments} failed")
    return _Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


def main() -> None:
    print("| 100 MB log | Seconds | × reading its lines | × a 10 MB log | Peak MB |\n|---|--:|--:|--:|--:|")
    for result in measure():
        print("| {} | {:.2f} | {:.1f} | {:.1f} | {:.0f} |".format(*result))


if __name__ == "__main__":
    main()
