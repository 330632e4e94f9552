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
    """It appears once the work has gone on for a while, so a quick command never loads rich."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _QUIET_SECONDS
        self.display: Progress | None = None

    def update(self, task: str, done: int, total: int | None) -> None:
        if time.monotonic() >= self._due:
            self.display = self.display or _open_display()
            [row], text = self.display.task_ids, words.printable(task)
            self.display.update(row, description=text, completed=done, total=total)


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


@contextmanager
def shown() -> Iterator[None]:
    bar, on_terminal = _Bar(), sys.stderr is not None and sys.stderr.isatty()
    token = progress.listener.set(bar.update if on_terminal else None)
    try:
        yield
    finally:
        progress.listener.reset(token)
        if bar.display:
            bar.display.stop()
