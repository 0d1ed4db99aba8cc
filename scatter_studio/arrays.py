"""Short names for the array types, and the one form in which kernels take an array that they only read."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Bools = NDArray[np.bool_]
type F32 = NDArray[np.float32]
type F64 = NDArray[np.float64]
type I32 = NDArray[np.int32]
type I64 = NDArray[np.int64]
type U8 = NDArray[np.uint8]
type U32 = NDArray[np.uint32]
type U64 = NDArray[np.uint64]


def constant(values: Array, kind: type | None = None) -> Array:
    """A contiguous, read-only view. numba would compile a kernel again for each layout and for a writable array."""
    view: Array = np.ascontiguousarray(values, kind).view()
    view.flags.writeable = False
    return view
