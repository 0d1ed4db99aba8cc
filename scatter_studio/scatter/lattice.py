"""The fixed lattice of candidates, and how an id is made from one.

The world is cut into 32 m chunks, which are also the brush's tiles. Each has an endless sequence of
candidates, and number n has a rank between n and n + 1. A candidate's *index* packs, from the top,
its chunk's row and column (14 bits each) and its number (31 bits), so ascending indices are in the
order tile, rank. Changing anything here changes every saved world.
"""

import math

import numpy as np

from scatter_studio.arrays import F64, I64
from scatter_studio.jit import inline, kernel
from scatter_studio.scatter.placements import CHUNK
from scatter_studio.streams import scramble, start, uniform, unscramble

CELL = CHUNK / 4
"""A tile deals its candidates to its 4 x 4 cells in turn, so a small brush makes only those that it may cover."""
NUMBER_BITS = 31
_HALF = 1 << 13


@inline
def chunk_of(metres: float) -> int:
    return math.floor(metres * (1 / CHUNK))


@inline
def first_index(i: int, j: int) -> int:
    """The lowest index in chunk (i, j)."""
    return (((j + _HALF) << 14) | (i + _HALF)) << NUMBER_BITS


@inline
def chunk_of_index(index: int) -> tuple[int, int]:
    """The row is far out of range if the bits are not an index at all."""
    code = index >> NUMBER_BITS
    return (code & 0x3FFF) - _HALF, (code >> 14) - _HALF


@inline
def number_of(index: int) -> int:
    return index & ((1 << NUMBER_BITS) - 1)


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
    return uniform(start(key, index >> NUMBER_BITS), number_of(index))


@kernel
def lucks(key: int, index: I64) -> F64:
    """`luck` for many candidates. Those of one tile lie together, and share the start of its stream."""
    out, tile, state = np.empty(len(index)), -1, 0
    for n in range(len(index)):
        if index[n] >> NUMBER_BITS != tile:
            tile = index[n] >> NUMBER_BITS
            state = start(key, tile)
        out[n] = uniform(state, number_of(index[n]))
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
