"""Streams long arrays to a file a block at a time, so that an export needs little memory of its own."""

from collections.abc import Buffer, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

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
        for done, block in enumerate(pool.map(make, parts, buffersize=workers), 1):
            yield block
            progress(done / len(parts))
