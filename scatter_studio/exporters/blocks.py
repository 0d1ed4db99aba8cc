"""Streams long arrays to a file a block at a time, so that an export needs little memory of its own."""

from collections import deque
from collections.abc import Buffer, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from scatter_studio.jit import thread_count
from scatter_studio.progress import Progress, silent

BLOCK = 65_536
"""Rows to a block: a few megabytes, which the allocator reuses and the processor's cache nearly holds."""


def blocks(
    make: Callable[[slice], Buffer], rows: range, progress: Progress = silent, size: int = BLOCK
) -> Iterator[Buffer]:
    """`make(part)` for each part of `rows` in turn. Other threads make the next few while one is written."""
    parts = [slice(start, min(start + size, rows.stop)) for start in rows[::size]]
    if len(parts) <= 1:
        yield from map(make, parts)
        progress(1.0)
        return
    workers = min(thread_count(), 8)
    with ThreadPoolExecutor(workers, thread_name_prefix="export") as pool:
        ahead: deque[Future[Buffer]] = deque(pool.submit(make, part) for part in parts[:workers])
        for n in range(len(parts)):
            if n + workers < len(parts):
                ahead.append(pool.submit(make, parts[n + workers]))
            yield ahead.popleft().result()
            progress((n + 1) / len(parts))
