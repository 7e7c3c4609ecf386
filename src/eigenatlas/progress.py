"""Progress of long runs, on standard error. Work that ends quickly shows nothing."""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

QUIET_SECONDS = 1.5
SECONDS_BETWEEN_LINES = 10.0

# The command line sets this. A log then gets plain lines where a terminal would get a bar, and figures may be
# drawn by a fork.
owns_process: ContextVar[bool] = ContextVar("owns_process", default=False)
_running: ContextVar[bool] = ContextVar("running", default=False)


def track(items: Iterable[Item], label: str, total: float | None) -> Iterator[Item]:
    """Yield ``items``, counting each as one step of ``total``."""
    with task(label, total) as advance:
        for item in items:
            yield item
            advance(1)


@contextmanager
def task(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Give a function that reports finished steps. Only the outermost task of the main thread is shown."""
    if _running.get() or threading.current_thread() is not threading.main_thread():
        yield lambda _steps: None
        return
    _running.set(True)
    try:
        with ExitStack() as cleanup:
            yield _Meter(label, total, cleanup).advance
    finally:
        _running.set(False)


class _Meter:
    def __init__(self, label: str, total: float | None, cleanup: ExitStack) -> None:
        self._label, self._total, self._cleanup = label, total, cleanup
        self._done = 0.0
        self._due = time.monotonic() + QUIET_SECONDS
        self._draw: Callable[[float], None] | None = None

    def advance(self, steps: float) -> None:
        self._done += steps
        if self._draw is not None:
            self._draw(self._done)
        elif time.monotonic() >= self._due:
            self._due = time.monotonic() + SECONDS_BETWEEN_LINES
            if (sys.stderr is not None and sys.stderr.isatty()) or "ipykernel" in sys.modules:
                self._open_bar()
            elif owns_process.get():
                amount = f"{self._done / self._total:.0%}" if self._total else f"{self._done:,.0f}"
                print(f"{self._label}: {amount}", file=sys.stderr)

    def _open_bar(self) -> None:
        from rich.console import Console
        from rich.progress import Progress

        console = Console(stderr=True, force_jupyter=False, force_terminal=True)
        bar = self._cleanup.enter_context(Progress(console=console, transient=True, redirect_stdout=False))
        line = bar.add_task(self._label, total=self._total, completed=int(self._done))
        self._draw = lambda done: bar.update(line, completed=done)
