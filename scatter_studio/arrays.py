"""Short names for the array types, for annotations."""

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
