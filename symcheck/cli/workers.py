"""Runs jobs in other processes, so that one that crashes costs only itself."""

from __future__ import annotations

import gc
import math
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, NamedTuple, TypeVar

Result = TypeVar("Result")

_PATIENCE = 0.25
"""Seconds of work on two cores before the others join. Each must warm up, which short runs lose."""


class Crash(NamedTuple):
    reason: str
    is_late: bool = False


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Worker(Generic[Result]):
    def __init__(self, job: Callable[[int], Result], share: deque[int]) -> None:
        context: Any = multiprocessing.get_context("fork" if _can_fork() else "spawn")
        self.pipe, far_end = context.Pipe()
        self.number, self.share = -1, share
        self.process = context.Process(target=_serve, args=(job, far_end), daemon=True)
        with _interrupts_held():
            self.process.start()
        far_end.close()

    def start(self, shares: list[deque[int]]) -> None:
        """The next job of its own share, or else of the latter half of the largest."""
        if not self.share:
            largest = max(shares, key=len)
            self.share.extendleft([largest.pop() for _ in range((len(largest) + 1) // 2)])
        self.number, self.began = self.share.popleft(), time.monotonic()
        with suppress(OSError):  # a dead worker is noticed when its answer is read
            self.pipe.send(self.number)

    def answer(self) -> Result | Crash:
        try:
            result: Result = self.pipe.recv()
        except (EOFError, OSError):
            self.process.join(1)
            status = self.process.exitcode or 0
            return Crash(signal.strsignal(-status) or "" if status < 0 else f"exit status {status}")
        return result

    def stop(self) -> None:
        _kill_descendants(self.process.pid)
        self.process.kill()
        self.process.join()
        self.pipe.close()


def _can_fork() -> bool:
    return hasattr(os, "fork") and "fork" in multiprocessing.get_all_start_methods()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """So that a new worker does not see Ctrl-C before it has arranged to ignore it."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _kill_descendants(pid: int) -> None:
    import psutil

    with suppress(psutil.Error):
        for descendant in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                descendant.kill()


def exit_with_parent() -> None:
    """For a parent that is killed outright, and so cannot stop its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        _kill_descendants(os.getpid())
        os._exit(1)


def _serve(job: Callable[[int], object], pipe: Connection) -> None:
    gc.freeze()  # or a collection would visit, and so copy, all that the parent had loaded
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for name in ("SIGTERM", "SIGHUP"):  # a forked worker has the command's handlers
        if hasattr(signal, name) and callable(signal.getsignal(getattr(signal, name))):
            signal.signal(getattr(signal, name), signal.SIG_DFL)
    # A daemon may start no processes, and an author's function may need to.
    multiprocessing.current_process().daemon = False
    threading.Thread(target=exit_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(job(pipe.recv()))


def run_all(
    job: Callable[[int], Result],
    count: int,
    limit: int,
    seconds: float = math.inf,
    *,
    in_stretches: bool = False,
) -> Iterator[tuple[int, Result | Crash]]:
    """Each number below `count` with its job's result, as they finish, on up to `limit` cores.

    A job that runs for longer than `seconds` is stopped. Without fork, as on Windows, such a
    job must be one that can be pickled, and jobs with no time limit run in this process.
    Jobs start in order, or `in_stretches` of neighbours if those have work in common.
    """
    if seconds == math.inf and not _can_fork():
        yield from ((number, job(number)) for number in range(count))
        return
    shares, began = [deque(range(count))], time.monotonic()
    busy: dict[Connection, _Worker[Result]] = {}
    try:
        while any(shares) or busy:
            allowed = limit if time.monotonic() - began > _PATIENCE else min(limit, 2)
            while any(shares) and len(busy) < allowed:
                shares += [deque()] if in_stretches and busy else []
                worker = _Worker(job, shares[-1])
                busy[worker.pipe] = worker
                worker.start(shares)
            ready = wait(list(busy), _PATIENCE)
            late = [p for p, w in busy.items() if time.monotonic() - w.began > seconds]
            for worker in [
                worker for pipe, worker in busy.items() if pipe in ready or pipe in late
            ]:
                number = worker.number
                answer = (
                    worker.answer()
                    if worker.pipe in ready
                    else Crash(f"it took more than {seconds} s", is_late=True)
                )
                if any(shares) and not isinstance(answer, Crash):
                    worker.start(shares)
                else:
                    worker.stop()
                    del busy[worker.pipe]
                yield number, answer
    finally:
        for worker in busy.values():
            worker.stop()
