"""Measure what it costs to look for a flaw in a CTF file, by the file's size.

The larger files are sparse on disk: 2 MB of rows, a hole, and a last row.
"""

import os
import tempfile
import time
import tracemalloc

from cntk_nbhelp.files import ctf
from cntk_nbhelp.files.opening import head_of, line_at, size_of

ROW = ("|labels 0 0 0 1 0 0 0 0 0 0 |features " + " ".join(["128"] * 784) + "\n").encode()
COLUMNS = [ctf.Column("labels", 10), ctf.Column("features", 784)]
SIZES = {"2 MB": 2 << 20, "100 MB": 100 << 20, "10 GB": 10 << 30}


def inspect(path: str) -> None:
    head = head_of(path)
    assert ctf.first_flaw(head.lines, COLUMNS, head.is_whole) is None
    assert line_at(path, size_of(path) - 1)


def main() -> None:
    print("| CTF file | Processor ms | Peak MB |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "data.ctf")
        for label, size in SIZES.items():
            with open(path, "wb") as file:
                file.write(ROW * ((2 << 20) // len(ROW)))
                file.seek(size)
                file.write(b"\n" + ROW)
            start = time.process_time()
            inspect(path)
            seconds = time.process_time() - start
            tracemalloc.start()
            inspect(path)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            print(f"| {label} | {seconds * 1000:.0f} | {peak / 1e6:.1f} |")


if __name__ == "__main__":
    main()
