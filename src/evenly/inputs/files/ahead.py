"""Reading ahead on other threads. Outcomes and faults still come in their order."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from itertools import chain, islice
from typing import TypeVar

from evenly.compiled.threads import thread_count
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.inputs.files.file import File
from evenly.inputs.files.lines import Block

Outcome = TypeVar("Outcome")
Parsed = tuple[Block, Batch | None]

_LARGE_BLOCK = 1 << 16
"""Below this many bytes, Python is done before Arrow has loaded."""
_PIECE_BYTES = 1 << 18
_MOST_AHEAD = 64


def parse_ahead(
    file: File, parse: Callable[[Block], Batch | None], blocks: Iterator[Block]
) -> Iterator[Parsed]:
    """Each block with its batch from a fast parser, or with None if Python has to parse it."""

    def attempt(block: Block) -> list[Parsed]:
        batch = parse(block) if len(block.data) >= _LARGE_BLOCK else None
        if batch is not None or len(block.data) < 2 * _PIECE_BYTES:
            return [(block, batch)]
        # One odd line should not leave megabytes to Python.
        return [(piece, parse(piece)) for piece in block.pieces(_PIECE_BYTES)]

    # A pipe's next block may be long in coming.
    return chain.from_iterable((_map_ahead if file.size else map)(attempt, blocks))


def _map_ahead(function: Callable[[Block], Outcome], blocks: Iterator[Block]) -> Iterator[Outcome]:
    yield from map(function, islice(blocks, 1))
    pending: deque[Future[Outcome]] = deque()
    with ThreadPoolExecutor(thread_count()) as pool:
        try:
            for block in blocks:
                pending.append(pool.submit(function, block))
                if len(pending) > 2 * thread_count():
                    yield pending.popleft().result()
        except InputError:
            # The blocks before a damaged one may have an earlier fault.
            yield from map(Future.result, pending)
            raise
        yield from map(Future.result, pending)


def read_ahead(batches: Iterator[Batch], room: int) -> Iterator[Batch]:
    """Stays one batch ahead, but at first about `room` bytes, since that is when numba loads."""
    if (batch := next(batches, None)) is None:
        return
    # A list's size is not known, so it fills the room.
    size = sum(getattr(column, "nbytes", room) for column in batch.columns)
    pool, context = ThreadPoolExecutor(1), copy_context()

    def request() -> Future[Batch | None]:
        return pool.submit(context.run, lambda: next(batches, None))

    try:
        pending = deque(request() for _ in range(min(room // (size + 1), _MOST_AHEAD)))
        while batch is not None:
            if not pending:
                pending.append(request())
            yield batch
            batch = pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
