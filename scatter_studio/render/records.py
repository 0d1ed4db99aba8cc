"""The 28 bytes that the viewport keeps for an instance, in the layout that the shaders read.

Instances are graded by how far away they stay visible. A prop covering fewer than some number of pixels
is thinned: the share `(pixels / limit)²` remains, chosen by a fixed rank, and grows to cover the same ground.
Growth ends at 4 times for props up to 2 m, and at 16 times for those from 8 m, so that a forest still shows from
very far. So one of size `s` shows for as long as an unthinned prop of size `s * min(1 / sqrt(rank), growth)` would,
and its grade is the logarithm of that.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from scatter_studio.arrays import F32, I32, U64, Array
from scatter_studio.jit import inline, kernel
from scatter_studio.streams import scramble

if TYPE_CHECKING:
    from scatter_studio.scatter import Placements

RECORD = np.dtype(
    [
        *[(name, "f4") for name in "xyz"],
        # The rotation's modified Rodrigues parameters, xyz / (1 + w): three numbers of even precision.
        *[(name, "i2") for name in ("turn_x", "turn_y", "turn_z")],
        ("scale", "i2"),  # In OCTAVEs.
        *[(name, "u1") for name in ("red", "green", "blue", "rank")],
        ("model", "u2"),
        ("level", "u1"),  # A mesh LOD, IMPOSTOR or UNDECIDED.
        ("grade", "u1"),  # 0 marks an unused record.
    ],
    align=True,
)
SHAPE = np.dtype(
    [
        ("size", "i4"),  # The diameter of a model's bounding sphere, in OCTAVEs.
        ("reach", "f4"),  # How far the model extends from its origin, in diameters.
    ]
)

IMPOSTOR = 3
UNDECIDED = 4  # Too far off to have been looked at. Drawn as an impostor.
OCTAVE = 2048
PAGE = 64  # Changes are tracked, and uploaded, in runs of this many records.

_GRADES_PER_OCTAVE = 8
_GRADE_OF_A_METRE = 96
_RANK_OCTAVES = -0.5 * np.log2((np.arange(256) + 0.5) / 256)
_SIZES = np.exp2((np.arange(-1024, 1024) + 0.5) / 32).astype(np.float32)


def shape_of(diameter: float, reach: float) -> tuple[int, float]:
    """A `SHAPE` from two lengths in metres."""
    diameter = min(max(diameter, 1e-4), 6e4)
    return round(math.log2(diameter) * OCTAVE), reach / diameter


@inline
def size_of(octaves: int) -> float:
    """Metres from OCTAVEs, within about 1%."""
    return _SIZES[(octaves >> 6) + 1024]  # type: ignore[no-any-return]


@inline
def grade_of(octaves: float) -> int:
    """The grade of a size given as its base-2 logarithm."""
    return int(min(max(octaves * _GRADES_PER_OCTAVE + _GRADE_OF_A_METRE, 1.0), 255.0))


def pack(placements: Placements, model: I32, shapes: Array) -> Array:
    """(n,) records for placements and their (n,) indices into `shapes`. An index of -1 gives an unused record."""
    records = np.zeros(len(placements), RECORD)
    position, rotation, scale, tint = (
        np.require(column, np.float32, ("C", "W"))
        for column in (placements.position, placements.rotation, placements.scale, placements.tint)
    )
    ids = np.require(placements.id, np.uint64, ("C", "W"))
    _pack(ids, position, rotation, scale, tint, model, shapes, records)
    return records


@kernel
def _pack(
    ids: U64, position: F32, rotation: F32, scale: F32, tint: F32, model: I32, shapes: Array, records: Array
) -> None:
    for n in range(len(records)):
        if model[n] < 0:
            continue
        record = records[n]
        record.x, record.y, record.z = position[n, 0], position[n, 1], position[n, 2]
        factor = math.copysign(32767.0, rotation[n, 3]) / (1.0 + abs(rotation[n, 3]))
        record.turn_x = np.rint(rotation[n, 0] * factor)
        record.turn_y = np.rint(rotation[n, 1] * factor)
        record.turn_z = np.rint(rotation[n, 2] * factor)
        record.scale = np.rint(min(max(math.log2(scale[n]), -15.0), 15.0) * OCTAVE)
        record.red = np.rint(min(tint[n, 0], 1.0) * 255)
        record.green = np.rint(min(tint[n, 1], 1.0) * 255)
        record.blue = np.rint(min(tint[n, 2], 1.0) * 255)
        record.rank = (scramble(ids[n]) >> 24) & 255
        record.model = model[n]
        record.level = UNDECIDED
        size = (shapes[model[n]].size + record.scale) / OCTAVE
        record.grade = grade_of(size + min(_RANK_OCTAVES[record.rank], min(max(size + 1.0, 2.0), 4.0)))


def take_runs(dirty: Array) -> list[tuple[int, int]]:
    """The (start, stop) records of each run of marked pages. Clears the marks."""
    runs: list[tuple[int, int]] = []
    pages = np.flatnonzero(dirty)
    if len(pages):
        dirty[pages] = False
        breaks = np.flatnonzero(pages[1:] != pages[:-1] + 1)
        starts = [int(pages[0]), *pages[breaks + 1].tolist()]
        lasts = [*pages[breaks].tolist(), int(pages[-1])]
        runs = [(start * PAGE, (last + 1) * PAGE) for start, last in zip(starts, lasts, strict=True)]
    return runs
