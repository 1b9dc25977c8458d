"""Hold a lock between processes, which the system releases when its holder dies."""

import contextlib
import os
import time
from pathlib import Path
from typing import Callable, Iterator

POLL_SECONDS = 0.2


@contextlib.contextmanager
def locked(file: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Hold the lock on `file`, which is created if need be. Its holder may delete it, and its folder."""
    from filelock import FileLock, Timeout  # It is imported late, so that `setup` can say what it lacks.

    lock = FileLock(file, preserve_lock_file=True, on_acquired=_make_inheritable)

    def try_to_acquire() -> bool:
        with contextlib.suppress(Timeout):
            lock.acquire(blocking=False)  # A blocking call would not make the folder again.
        return lock.is_locked

    if not try_to_acquire():
        on_wait()
        while not try_to_acquire():
            time.sleep(POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()


def _make_inheritable(descriptor: int) -> None:
    # An installer that outlives a killed holder keeps the lock until it has stopped writing.
    os.set_inheritable(descriptor, os.name != "nt")
