"""Which of a category's models an instance takes: weighted rendezvous hashing.

Every model draws an exponential waiting time from (its id, the instance's id), divided by its
weight, and the shortest wins. So adding a model changes only the instances that take it.
Changing any arithmetic here changes the models of every saved world.
"""

import numpy as np

from scatter_studio.arrays import F64, I32, I64, U64, constant
from scatter_studio.jit import inline, kernel
from scatter_studio.streams import scramble

_ROOT_HALF = 0x3FE6A09E667F3BCD  # The bits of sqrt(1/2).


@inline
def _waiting_time(bits: int) -> float:
    """-ln(u) for a uniform u made of 52 of the bits, to ten digits. Libm's `log` differs between platforms."""
    word = np.float64(((bits & 0xFFFFFFFFFFFFF) << 1) | 1).view(np.int64)
    exponent = (word - _ROOT_HALF) >> 52
    mantissa = np.int64(word - (exponent << 52)).view(np.float64)  # From sqrt(1/2) to sqrt(2).
    z = (mantissa - 1.0) / (mantissa + 1.0)
    s = z * z
    series = z * (2.0 + s * (2 / 3 + s * (2 / 5 + s * (2 / 7 + s * (2 / 9 + s * (2 / 11))))))
    return float((53 - exponent) * 0.6931471805599453 - series)


@kernel
def rendezvous(category: I32, ids: U64, spans: I32, keys: I64, slowness: F64, chosen: I32) -> bool:
    """Fill `chosen` with a model for each instance; False if a category is out of range.

    Category c has the models from `spans[c, 0]` up to `spans[c, 1]`. `slowness` is 1 / weight.
    """
    for i in range(len(ids)):
        if not 0 <= category[i] < len(spans):
            return False
        best, stop = spans[category[i], 0], spans[category[i], 1]
        if stop - best > 1:
            instance, shortest = np.int64(ids[i]), np.inf
            for model in range(best, stop):
                time = _waiting_time(scramble(keys[model] ^ instance)) * slowness[model]
                best = model if time < shortest else best
                shortest = min(time, shortest)
        chosen[i] = best
    return True


def choose(category: I32, ids: U64, spans: I32, keys: I64, slowness: F64) -> I32:
    """The model of each instance, as an index into `keys`."""
    category, ids = constant(category, np.int32), constant(ids, np.uint64)
    chosen = np.empty(len(ids), np.int32)
    if len(category) != len(ids) or not rendezvous(category, ids, spans, keys, slowness, chosen):
        raise ValueError("Each id needs one index into the categories.")
    return chosen


def warm_up() -> None:
    """Compile the kernel."""
    none = np.zeros(0, np.int32)
    choose(none, np.zeros(0, np.uint64), none.reshape(0, 2), np.zeros(0, np.int64), np.zeros(0))
