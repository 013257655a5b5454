"""Progress bars and notices, both on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_bar_is_showing = ContextVar("bar_is_showing", default=False)


def notice(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def progress(label: str, total: int, *, long: bool = True) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances a bar. It shows only for long work, on a terminal."""
    if not long or not sys.stderr.isatty() or _bar_is_showing.get():
        yield lambda _: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    showing = _bar_is_showing.set(True)
    try:
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(label, total=total)
            yield lambda amount: bar.advance(task, amount)
    finally:
        _bar_is_showing.reset(showing)
