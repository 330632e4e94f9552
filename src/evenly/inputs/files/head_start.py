"""Reads on while the first batch is in use, since that is when numba loads."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from threading import Event

from evenly.core.batch import Batch


def with_head_start(batches: Iterator[Batch], room: int) -> Iterator[Batch]:
    """The same batches, and any fault in its turn. About `room` bytes may be read ahead."""
    if (first := next(batches, None)) is None:
        return
    ahead: deque[Batch] = deque()
    wanted = Event()

    def gather() -> None:
        held = 0
        while held < room and not wanted.is_set() and (batch := next(batches, None)) is not None:
            ahead.append(batch)
            # A list's size is not known, so it ends the reading.
            held += sum(getattr(column, "nbytes", room) for column in batch.columns)

    with ThreadPoolExecutor(1) as pool:
        gathering = pool.submit(copy_context().run, gather)
        try:
            yield first
        finally:
            wanted.set()
    while ahead:
        yield ahead.popleft()
    gathering.result()
    yield from batches
