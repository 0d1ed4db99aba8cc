"""Named random streams that can be read at any place, in any order.

Mulberry32's state only ever advances by a constant, so draw k of a stream is one multiplication
away from its start. Only integer arithmetic is used, which is the same on every processor.
Changing anything here changes every saved world.
"""

import hashlib
import json
import unicodedata

import numpy as np

from scatter_studio.jit import inline

type Seed = int | str

_STEP = 0x6D2B79F5
_LOW = 0xFFFFFFFF


def stream_key(*names: Seed) -> int:
    """A 63-bit key for a seed and a stream's name. 7 and "7" are the same seed, as a text box cannot tell."""
    words = [unicodedata.normalize("NFC", str(name)) for name in names]
    return int.from_bytes(hashlib.sha256(json.dumps(words).encode()).digest()[:8], "little") >> 1


@inline
def scramble(value: int) -> int:
    """SplitMix64's finaliser: a one-to-one mix of 64 bits, as an int64."""
    bits = np.uint64(value)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@inline
def unscramble(value: int) -> int:
    """The inverse of `scramble`."""
    bits = np.uint64(value)
    bits = (bits ^ (bits >> np.uint64(31)) ^ (bits >> np.uint64(62))) * np.uint64(0x319642B2D24D8EC3)
    bits = (bits ^ (bits >> np.uint64(27)) ^ (bits >> np.uint64(54))) * np.uint64(0x96DE1B173F119089)
    return np.int64(bits ^ (bits >> np.uint64(30)) ^ (bits >> np.uint64(60)))  # type: ignore[return-value]


@inline
def start(key: int, place: int) -> int:
    """The Mulberry32 state at which a stream starts in one place, such as a cell."""
    return scramble(key ^ place) & _LOW


@inline
def draw(state: int, k: int) -> int:
    """Output k (from 0) of Mulberry32 seeded with `state`: 32 random bits."""
    t = (state + (k + 1) * _STEP) & _LOW
    t = ((t ^ (t >> 15)) * (t | 1)) & _LOW
    t ^= (t + (t ^ (t >> 7)) * (t | 61)) & _LOW
    return t ^ (t >> 14)


@inline
def uniform(state: int, k: int) -> float:
    """The same draw as a number from 0 up to 1."""
    return draw(state, k) * (1.0 / 4294967296.0)
