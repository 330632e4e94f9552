"""Parsing on other cores while the caller counts."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

from evenly.compiled.threads import thread_count
from evenly.core.errors import InputError

Part = TypeVar("Part")
Outcome = TypeVar("Outcome")


def map_ahead(function: Callable[[Part], Outcome], parts: Iterator[Part]) -> Iterator[Outcome]:
    """Like map, but a few parts ahead. Not for pipes, where the next part may be long in coming."""
    yield from map(function, islice(parts, 1))
    pending: deque[Future[Outcome]] = deque()
    with ThreadPoolExecutor(thread_count()) as pool:
        fault = None
        try:
            for part in parts:
                pending.append(pool.submit(function, part))
                if len(pending) > 2 * thread_count():
                    yield pending.popleft().result()
        except InputError as error:
            # The earliest fault is the one reported, on any number of threads.
            fault = error
        while pending:
            yield pending.popleft().result()
        if fault:
            raise fault


def prefetched(parts: Iterator[Part]) -> Iterator[Part]:
    """The same parts, each made on another thread while the one before it is in use."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, parts, None)
        while (part := coming.result()) is not None:
            coming = pool.submit(next, parts, None)
            yield part
