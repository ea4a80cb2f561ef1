"""Computes items ahead of their consumer on other threads, buffering only a few at a time."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor


def map_with_prefetch[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], worker_count: int
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(worker_count) as executor:
        for item in items:
            pending.append(executor.submit(function, item))
            if len(pending) > worker_count:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def iter_with_prefetch[Item](items: Iterator[Item]) -> Generator[Item]:
    """Yield `items`, none of which is None, computing the next one while the current one is consumed."""
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(next, items, None)
        while (item := future.result()) is not None:
            future = executor.submit(next, items, None)
            yield item
