"""The fixed lattice of candidates, and how an id is made from one.

The world is cut into 32 m chunks, which are also the brush's tiles, and each chunk into 4 x 4
cells. A candidate's *index* packs, from the top: the chunk's row and column (14 bits each), the
cell (4 bits) and its number in the cell (27 bits). Ascending indices are therefore in the order
tile, cell, rank. Changing anything here changes every saved world.
"""

import math

import numpy as np

from scatter_studio.arrays import F64, I64
from scatter_studio.jit import inline, kernel
from scatter_studio.scatter.placements import CHUNK
from scatter_studio.streams import scramble, start, uniform, unscramble

CELL = CHUNK / 4
NUMBER_BITS = 27
LOCAL_BITS = NUMBER_BITS + 4
_HALF = 1 << 13


@inline
def chunk_of(metres: float) -> int:
    return math.floor(metres * (1 / CHUNK))


@inline
def first_index(i: int, j: int) -> int:
    """The lowest index in chunk (i, j)."""
    return (((j + _HALF) << 14) | (i + _HALF)) << LOCAL_BITS


@inline
def chunk_of_index(index: int) -> tuple[int, int]:
    """The row is far out of range if the bits are not an index at all."""
    code = index >> LOCAL_BITS
    return (code & 0x3FFF) - _HALF, (code >> 14) - _HALF


@inline
def id_of(key: int, index: int) -> int:
    """One-to-one for a key, so that an id leads back to its candidate."""
    return scramble(index ^ key)


@inline
def index_of(key: int, id: int) -> int:
    return unscramble(id) ^ key


@inline
def luck(key: int, index: int) -> float:
    """A candidate's own draw from one stream, from 0 up to 1."""
    return uniform(start(key, index >> NUMBER_BITS), index & ((1 << NUMBER_BITS) - 1))


@kernel
def lucks(key: int, index: I64) -> F64:
    """`luck` for many candidates. Those of one cell lie together, and share the start of its stream."""
    out, cell, state = np.empty(len(index)), -1, 0
    for n in range(len(index)):
        if index[n] >> NUMBER_BITS != cell:
            cell = index[n] >> NUMBER_BITS
            state = start(key, cell)
        out[n] = uniform(state, index[n] & ((1 << NUMBER_BITS) - 1))
    return out


@kernel
def chances(key: int, ids: I64) -> F64:
    """A fixed draw from 0 up to 1 for each of some ids, or any other integers."""
    out = np.empty(len(ids))
    for n in range(len(ids)):
        out[n] = uniform(start(key, ids[n]), 0)
    return out


@kernel
def ids_of(key: int, indices: I64) -> I64:
    out = np.empty(len(indices), np.int64)
    for n in range(len(indices)):
        out[n] = id_of(key, indices[n])
    return out
