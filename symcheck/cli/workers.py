"""Runs jobs in forked processes, so that one that crashes costs only itself."""

from __future__ import annotations

import math
import multiprocessing
import os
import signal
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Generic, NamedTuple, TypeVar

Result = TypeVar("Result")

_PATIENCE = 0.25
"""Seconds of work on one core before the others join. Each must warm up, which short runs lose."""


class Crash(NamedTuple):
    reason: str
    is_late: bool = False


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Worker(Generic[Result]):
    def __init__(self, job: Callable[[int], Result], others: list[Connection]) -> None:
        context = multiprocessing.get_context("fork")
        self.pipe, far_end = context.Pipe()
        self.number = -1
        self.process = context.Process(target=_serve, args=(job, far_end, [self.pipe, *others]))
        # The worker must not see Ctrl-C before it has arranged to ignore it.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            self.process.daemon = True
            self.process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        far_end.close()

    def start(self, number: int) -> None:
        self.number, self.began = number, time.monotonic()
        with suppress(OSError):  # a dead worker is noticed when its answer is read
            self.pipe.send(number)

    def answer(self) -> Result | Crash:
        try:
            result: Result = self.pipe.recv()
        except (EOFError, OSError):
            self.process.join(1)
            status = self.process.exitcode or 0
            return Crash(signal.strsignal(-status) or "" if status < 0 else f"exit status {status}")
        return result

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def _serve(job: Callable[[int], object], pipe: Connection, inherited: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for other in inherited:  # or a worker would outlive a parent that was killed
        other.close()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(job(pipe.recv()))


def run_all(
    job: Callable[[int], Result], count: int, limit: int, seconds: float = math.inf
) -> Iterator[tuple[int, Result | Crash]]:
    """Each number below `count` with its job's result, as they finish, on up to `limit` cores.

    A job that runs for longer than `seconds` is stopped.
    """
    if "fork" not in multiprocessing.get_all_start_methods():
        yield from ((number, job(number)) for number in range(count))
        return
    waiting, began = deque(range(count)), time.monotonic()
    busy: dict[Connection, _Worker[Result]] = {}
    try:
        while waiting or busy:
            allowed = limit if time.monotonic() - began > _PATIENCE else 1
            while waiting and len(busy) < allowed:
                worker = _Worker(job, list(busy))
                busy[worker.pipe] = worker
                worker.start(waiting.popleft())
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
                if waiting and not isinstance(answer, Crash):
                    worker.start(waiting.popleft())
                else:
                    busy.pop(worker.pipe).stop()
                yield number, answer
    finally:
        for worker in busy.values():
            worker.stop()
