"""Progress on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

Listener: TypeAlias = Callable[[str, int, int | None], object]


@contextmanager
def listening(progress: bool | Listener | None) -> Iterator[Listener | None]:
    """`progress=True` keeps a line on standard error, once the work has taken a while."""
    began = time.monotonic()
    width = 0

    def show(stage: str, done: int, total: int | None) -> None:
        nonlocal width
        if time.monotonic() - began > 0.4:
            line = f"{stage} {done / total:.0%}" if total else f"{stage} {done:,}"
            width = max(width, len(line))
            print(f"\r{line:<{width}}", end="", file=sys.stderr, flush=True)

    try:
        yield progress if callable(progress) else show if progress else None
    finally:
        if width:
            print(f"\r{'':<{width}}\r", end="", file=sys.stderr, flush=True)
