"""A progress bar on standard error, for long work on a terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from evenly.core import progress, words

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.5


class _Bar:
    def __init__(self) -> None:
        self._due = time.monotonic() + _QUIET_SECONDS
        self._display: Progress | None = None

    def update(self, task: str, done: int, total: int | None) -> None:
        if time.monotonic() >= self._due:
            self._display = self._display or _open_display()
            [row], text = self._display.task_ids, words.printable(task)
            self._display.update(row, description=text, completed=done, total=total)

    def close(self) -> None:
        if self._display:
            self._display.stop()
            self._display = None


def _open_display() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    display = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(text_format_no_percentage="{task.completed:,.0f}"),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    display.add_task("", total=None)
    display.start()
    return display


_bar = _Bar()
clear = _bar.close


@contextmanager
def shown() -> Iterator[None]:
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    token = progress.listener.set(_bar.update if on_terminal else None)
    try:
        yield
    finally:
        progress.listener.reset(token)
        clear()
