"""What a camera sees of the store: meshes go into buckets, and the rest are runs of impostors.

The work is one step for each chunk, plus one for each instance near enough to be a mesh.
"""

import math
from dataclasses import dataclass

import numpy as np

from scatter_studio.arrays import F32, F64, I32, Array, Bools
from scatter_studio.jit import inline, kernel
from scatter_studio.render.buckets import add, remove
from scatter_studio.render.records import IMPOSTOR, PAGE, UNDECIDED, grade_of, size_of
from scatter_studio.render.store import Store

TREE = 12.0
"""Bands are given for a prop of this diameter in metres, and follow each prop's size."""

_SMALL = 4.0  # Below this size bands shrink with its square root: grass is looked at closely.
_HYSTERESIS = 4 / 30  # Of the first band.
_BRIDGE = 24  # Runs this close are joined; the vertex shader drops what lies between.
_OUTSIDE, _INSIDE = -1, 0


@dataclass(frozen=True, eq=False)
class View:
    eye: F64
    planes: F64
    """(6, 4) From `frustum_planes`."""
    bands: tuple[float, float, float]
    """Metres at which LOD1, LOD2 and the impostor take over, for a prop the size of `TREE`."""
    shadow: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """Where the shadow of a point one metre up falls. A mesh whose shadow is in view is kept too."""


@dataclass(frozen=True, eq=False)
class Runs:
    """Runs of records to draw as impostors."""

    first: I32
    count: I32
    instances: int


def fill_buckets(store: Store, view: View, choose_again: bool, rows: I32 | None = None) -> None:
    """Bring the buckets into line with the view, in the chunks at `rows` or in all.

    Instances that come into range are given a level. The others keep theirs unless `choose_again`.
    """
    planes = np.empty((6, 5))
    planes[:, :4] = view.planes
    planes[:, 4] = 1 + np.maximum(view.planes[:, :3] @ view.shadow, 0)
    rows = np.arange(len(store.chunks), dtype=np.int32) if rows is None else rows
    buckets = store.buckets
    while not _fill_buckets(
        rows,
        store.chunks,
        store.records,
        store.slots,
        store.dirty,
        store.shapes,
        buckets.for_level,
        buckets.table,
        buckets.members,
        buckets.dirty,
        planes,
        np.array(view.eye, np.float64),
        np.divide(view.bands, TREE),
        choose_again,
    ):
        buckets.grow(store.slots)


def empty_buckets(store: Store) -> None:
    """Take every instance out of its bucket and forget its level."""
    nowhere = np.tile((0.0, 0.0, 0.0, -np.inf), (6, 1))
    fill_buckets(store, View(np.zeros(3), nowhere, (0.0, 0.0, 0.0)), True)


def impostor_runs(store: Store, eye: F64, planes: F64, size_per_metre: float, size: float = 0.0) -> Runs:
    """The records in view that thinning leaves, when it starts at `size + size_per_metre * distance` metres."""
    first, count = np.empty((2, len(store.chunks)), np.int32)
    distance = np.empty(len(store.chunks), np.float32)
    runs, instances = _impostor_runs(
        store.chunks,
        store.records,
        np.column_stack([planes, np.ones(6)]),
        np.array(eye, np.float64),
        float(size_per_metre),
        float(size),
        first,
        count,
        distance,
    )
    # Nearest first, as they hide the rest. A coarse key is enough, and numpy sorts it in linear time.
    order = np.argsort(np.sqrt(distance[:runs]).astype(np.uint16), kind="stable")
    return Runs(first.take(order), count.take(order), instances)


@inline
def _side(chunk: Array, planes: F64) -> int:
    """`_OUTSIDE`, `_INSIDE`, or a bit for each plane that cuts the chunk."""
    side = _INSIDE
    for p in range(6):
        a, b, c = planes[p, 0], planes[p, 1], planes[p, 2]
        height = a * chunk["x"] + b * chunk["y"] + c * chunk["z"] + planes[p, 3]
        spread = abs(a) * chunk["half_x"] + abs(b) * chunk["half_y"] + abs(c) * chunk["half_z"]
        if height + spread + chunk["reach"] * planes[p, 4] < 0:
            return _OUTSIDE
        if height < spread:
            side |= 1 << p
    return side


@inline
def _distance(chunk: Array, eye: F64) -> float:
    x = max(abs(chunk["x"] - eye[0]) - chunk["half_x"], 0.0)
    y = max(abs(chunk["y"] - eye[1]) - chunk["half_y"], 0.0)
    z = max(abs(chunk["z"] - eye[2]) - chunk["half_z"], 0.0)
    return math.sqrt(x * x + y * y + z * z)


@inline
def _graded_at_least(chunk: Array, records: Array, size: float) -> int:
    """How many of a chunk's records are graded as high as an unthinned prop of this size."""
    grade = grade_of(math.log2(size + 1e-9))
    if grade > chunk["best"]:
        return 0
    low, high = 0, int(chunk["count"])
    if grade <= chunk["worst"]:
        return high
    while low < high:
        middle = (low + high) // 2
        if records[chunk["start"] + middle].grade >= grade:
            low = middle + 1
        else:
            high = middle
    return low


@inline
def _band(distance2: float, size2: float, first: float, second: float, third: float) -> int:
    return (
        int(distance2 > first * first * size2)
        + int(distance2 > second * second * size2)
        + int(distance2 > third * third * size2)
    )


@kernel
def _fill_buckets(
    rows: I32,
    chunks: Array,
    records: Array,
    slots: I32,
    dirty: Bools,
    shapes: Array,
    for_level: I32,
    table: Array,
    members: I32,
    bucket_dirty: Bools,
    planes: F64,
    eye: F64,
    bands: F64,
    choose_again: bool,
) -> bool:
    """False when a bucket was full. Running it again after they have grown finishes the job."""
    first, second, third = bands[0], bands[1], bands[2]
    slack = first * _HYSTERESIS
    eye_x, eye_y, eye_z = eye[0], eye[1], eye[2]
    complete = True
    for row in rows:
        chunk = chunks[row]
        # The smallest size that could be a mesh here, with a little to spare for `size_of`.
        size = _distance(chunk, eye) / (third + slack) * 0.97
        size = min(size, size * size / _SMALL)
        if size > chunk.size and not chunk.decided:
            continue
        side = _side(chunk, planes)
        near = 0
        if side != _OUTSIDE:
            near = _graded_at_least(chunk, records, size)
            if not choose_again:
                near = max(near, chunk.decided)
                if side == _INSIDE and chunk.settled and near == chunk.decided:
                    continue
        chunk.settled = side == _INSIDE
        for n in range(chunk.start, chunk.start + max(near, chunk.decided)):
            record = records[n]
            was = level = np.int64(record.level)
            shape = shapes[record.model]
            size = size_of(shape.size + record.scale)
            if n >= chunk.start + near:
                level = np.int64(UNDECIDED)
            elif choose_again or was == UNDECIDED:
                distance2 = (record.x - eye_x) ** 2 + (record.y - eye_y) ** 2 + (record.z - eye_z) ** 2
                size2 = size * max(size, _SMALL)
                give = 0.0 if was == UNDECIDED else slack
                finest = _band(distance2, size2, first + give, second + give, third + give)
                coarsest = _band(distance2, size2, first - give, second - give, third - give)
                level = np.int64(min(max(int(was), finest), coarsest))
            shown = level < IMPOSTOR
            if shown and side != _INSIDE:
                for p in range(6):
                    if side >> p & 1:
                        height = planes[p, 0] * record.x + planes[p, 1] * record.y + planes[p, 2] * record.z
                        shown &= height + planes[p, 3] + size * shape.reach * planes[p, 4] >= 0
            if level == was and shown == (slots[n] >= 0):
                continue
            wanted = for_level[record.model, level] if shown else -1
            held = for_level[record.model, was] if slots[n] >= 0 else -1
            if wanted != held:
                if held >= 0:
                    remove(n, held, table, members, slots, bucket_dirty)
                if wanted >= 0 and not add(n, wanted, table, members, slots, bucket_dirty):
                    complete = chunk.settled = False
            record.level = level
            if (level < IMPOSTOR) != (was < IMPOSTOR):  # The impostors' shader skips what is a mesh.
                chunk.meshes += 1 if level < IMPOSTOR else -1
                dirty[n // PAGE] = True
        chunk.decided = near
    return complete


@kernel
def _impostor_runs(
    chunks: Array,
    records: Array,
    planes: F64,
    eye: F64,
    size_per_metre: float,
    size: float,
    first: I32,
    count: I32,
    distance: F32,
) -> tuple[int, int]:
    runs = instances = end = 0
    unbroken = False  # Only chunks passed over since the last run lie after it, so none is drawn twice.
    for row in range(len(chunks)):
        chunk = chunks[row]
        unbroken &= chunk.start == end
        end = chunk.start + chunk.capacity
        if not chunk.count or _side(chunk, planes) == _OUTSIDE:
            continue
        away = _distance(chunk, eye)
        shown = _graded_at_least(chunk, records, size + size_per_metre * away)
        if not shown:
            continue
        instances += max(shown - chunk.meshes, 0)
        if unbroken and chunk.start - first[runs - 1] - count[runs - 1] <= _BRIDGE:
            count[runs - 1] = chunk.start + shown - first[runs - 1]
        else:
            first[runs], count[runs], distance[runs] = chunk.start, shown, away
            runs, unbroken = runs + 1, True
    return runs, instances
