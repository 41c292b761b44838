"""A bar on the terminal, which appears only once a run has proved long."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial

_QUIET_SECONDS, _SECONDS_PER_FRAME = 0.7, 0.1

Advance = Callable[[int], None]


@contextmanager
def progress(title: str, total: int, *, is_wanted: bool = True) -> Iterator[Advance]:
    """Gives a function that takes how much more of the total is done."""
    if not (is_wanted and sys.stderr.isatty()):
        yield lambda amount: None
        return
    due, done = time.monotonic() + _QUIET_SECONDS, 0
    with ExitStack() as stack:

        @cache
        def show() -> Callable[..., None]:
            from rich.console import Console
            from rich.progress import Progress

            # No refresh thread, since workers may yet be forked.
            bar = Progress(
                console=Console(stderr=True),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            task = stack.enter_context(bar).add_task(title, total=total)
            return partial(bar.update, task, refresh=True)

        def advance(amount: int) -> None:
            nonlocal due, done
            done += amount
            if (now := time.monotonic()) > due:
                due = now + _SECONDS_PER_FRAME
                show()(completed=done)

        yield advance
