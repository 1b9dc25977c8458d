"""Run examples side by side. CNTK's readers sleep for four seconds before they give up on a bad file."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Callable, List, Sequence, TypeVar

from .runner import Runner

Result = TypeVar("Result")
MAX_RUNNERS = 4


class RunnerPool:
    """A pool that starts another Runner only when all are busy. Use it in a `with` statement."""

    def __init__(self, kernel_name: str, entry_files: Sequence[str] = ()) -> None:
        self._new_runner = lambda: Runner(kernel_name, entry_files=entry_files)
        self._idle = deque([self._new_runner()])
        self.version = self._idle[0].version
        self._threads = ThreadPoolExecutor(MAX_RUNNERS)
        self._cancels: List[Callable[[], bool]] = []

    def __enter__(self) -> "RunnerPool":
        return self

    def __exit__(self, *_: object) -> None:
        for cancel in self._cancels:
            cancel()
        self._threads.shutdown()
        for runner in self._idle:
            runner.close()

    def submit(self, job: Callable[[Runner], Result]) -> "Future[Result]":
        future = self._threads.submit(self._run, job)
        self._cancels.append(future.cancel)
        return future

    def _run(self, job: Callable[[Runner], Result]) -> Result:
        try:
            runner = self._idle.pop()
        except IndexError:
            runner = self._new_runner()
        try:
            return job(runner)
        finally:
            self._idle.append(runner)
