"""Reading ahead on other threads. Outcomes and faults still come in their order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from itertools import chain, islice, repeat, takewhile
from typing import Any, TypeVar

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

    # A pipe's next block may be long in coming, and a file's first may be its only one.
    yield from chain.from_iterable(map(attempt, islice(blocks, 1) if file.size else blocks))
    yield from chain.from_iterable(_ahead((partial(attempt, b) for b in blocks), thread_count()))


def read_ahead(batches: Iterator[Batch]) -> Iterator[Batch]:
    """The same batches, made on another thread while the last is counted."""
    fetch: Callable[[], Any] = partial(copy_context().run, next, batches, None)
    yield from takewhile(lambda batch: batch is not None, _ahead(repeat(fetch), threads=1))


def _ahead(calls: Iterable[Callable[[], Outcome]], threads: int) -> Iterator[Outcome]:
    pending: deque[Future[Outcome]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        try:
            for call in calls:
                pending.append(pool.submit(call))
                if len(pending) > 2 * threads:
                    yield pending[0].result()  # If it raises, it does so again below.
                    pending.popleft()
        except InputError:
            # The blocks before a damaged one may have an earlier fault.
            yield from map(Future.result, pending)
            raise
        yield from map(Future.result, pending)
