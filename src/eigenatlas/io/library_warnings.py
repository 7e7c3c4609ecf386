"""Catching the warnings of other libraries without disturbing the program that called us."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# pandas and pyogrio save and restore the process's warning filters, and threads that overlap would restore
# each other's. So one file is read or written at a time, with the cores shared within that work.
WARNINGS_LOCK = threading.RLock()


@contextmanager
def caught_warnings(category: type[Warning], module: str) -> Iterator[list[str]]:
    """The texts of this thread's warnings of a category. All other warnings are shown as usual."""
    caught: list[str] = []
    reader: int | None = threading.get_ident()
    with WARNINGS_LOCK, warnings.catch_warnings():
        show = warnings.showwarning

        def catch(message: Any, kind: type[Warning], *details: Any, **named: Any) -> None:
            if kind is category and threading.get_ident() == reader:
                caught.append(str(message))
            else:
                show(message, kind, *details, **named)

        warnings.filterwarnings("always", category=category, module=module)
        warnings.showwarning = catch  # type: ignore[assignment]
        try:
            yield caught
        finally:
            # Another thread of the host may put the hook back later, and then it must pass everything on.
            reader = None
