"""Compiled kernels, and the threads that run them.

Kernels release the GIL and never use fast-math, so that their results are the same on every
processor. They run on plain Python threads: numba's own pool aborts when two threads enter it,
and the editor bakes, draws and paints at once.
"""

import hashlib
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any, cast

import numba

from scatter_studio import folders

_choosing_folder = threading.Lock()
"""numba has one setting for its cache folder, and the editor imports on several threads."""


@cache
def _source_hash(module_name: str) -> str:
    """A hash of a module's source and of every module whose kernels it has imported."""
    module = sys.modules[module_name]
    callees = {
        value.__name__ if isinstance(value, ModuleType) else value.__module__
        for value in vars(module).values()
        if isinstance(value, ModuleType | numba.core.dispatcher.Dispatcher)
    }
    digest = hashlib.sha256(Path(module.__file__ or "").read_bytes())
    for name in sorted(callees - {module_name}):
        if name.startswith("scatter_studio."):
            digest.update(_source_hash(name).encode())
    return digest.hexdigest()[:16]


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that Python calls, on first use, and keep the machine code in the user's cache.

    numba only notices a change in the kernel's own file, so the cache folder is named after the
    kernels that it imports too.
    """
    compiled = numba.njit(function, nogil=True, error_model="numpy")
    folder = folders.cache("kernels") / _source_hash(function.__module__)
    with _choosing_folder:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        # Where no folder can be written, as in a locked-down container, it is compiled each time.
        with suppress(RuntimeError):
            compiled.enable_caching()
        numba.config.CACHE_DIR = usual
    return cast(F, compiled)


def inline[F: Callable[..., Any]](function: F) -> F:
    """Compile a small function that only kernels call. LLVM inlines it, far sooner than numba would."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, numba.njit(function, nogil=True, error_model="numpy", **options))


def thread_count() -> int:
    """How many threads long work uses: one to a core, or `NUMBA_NUM_THREADS`. Results never depend on it."""
    return int(numba.config.NUMBA_NUM_THREADS)


@cache
def _pool(process: int) -> ThreadPoolExecutor:  # One to a process, as threads do not survive a fork.
    return ThreadPoolExecutor(thread_name_prefix="kernel")


def in_parallel(work: Callable[[int, int], object], total: int, grain: int) -> None:
    """Call `work(start, stop)` over `range(total)` in pieces of `grain`, on all threads if there are several."""
    tickets = count(0, grain)

    def drain() -> None:
        while (start := next(tickets)) < total:
            work(start, min(start + grain, total))

    helpers = [_pool(os.getpid()).submit(drain) for _ in range(min(thread_count(), -(-total // grain)) - 1)]
    try:
        drain()
    finally:
        if helpers:
            wait(helpers)
    for helper in helpers:
        helper.result()
