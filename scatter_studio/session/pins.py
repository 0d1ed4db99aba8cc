"""Hand edits: between the store's records and the pins that a session keeps."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from scatter_studio.arrays import F32, I32, Array
from scatter_studio.scatter import Pick, Placements, Preset
from scatter_studio.scatter.pose import product
from scatter_studio.scatter.store import RECORD, Kind, Store
from scatter_studio.scatter.trig import turn_about_y
from scatter_studio.session.events import Pin
from scatter_studio.streams import stream_key
from scatter_studio.terrain import Terrain


def new_id(category: str, x: float, z: float, event: int = 0) -> int:
    """The id of a prop placed by hand, which it keeps. `event` tells it from one since moved from the same spot."""
    return stream_key("pin", category, repr(x + 0.0), repr(z + 0.0), event)


def records_of(event: Pin, terrain: Terrain, store: Store) -> tuple[Array, I32]:
    """The records of a pin's props, settled on the terrain, and their kinds. Without ground, y is NaN."""
    by_id = {new_id(p.category, p.x, p.z) if p.id is None else p.id: p for p in event.props}
    props = by_id.values()
    records = np.zeros(len(props), RECORD)
    records["id"] = np.array(list(by_id), np.uint64).view(np.int64)
    table = np.array(
        [(p.x, p.z, p.scale, *p.rotation, *(round(255 * part) for part in p.tint)) for p in props]
    )
    for name, column in zip(
        ("x", "z", "scale", "qx", "qy", "qz", "qw", "red", "green", "blue"), table.T, strict=True
    ):
        records[name] = column + 0.0  # A file does not tell -0.0 from 0.0.
    records["y"] = terrain.height(records["x"], records["z"]) + [prop.offset for prop in props]
    kinds = (
        Kind(
            p.category,
            p.family or p.category,
            p.min_spacing,
            p.footprint,
            p.layer or event.layer,
            True,
            p.model,
        )
        for p in props
    )
    return records, np.array([store.kind(kind) for kind in kinds], np.int32)


def _short(values: F32) -> Any:
    """The shortest decimals that read back as these float32s."""
    return values.astype(str).astype(np.float64).tolist()


def edited(
    props: Placements,
    kinds: Sequence[Kind],
    terrain: Terrain,
    move: Sequence[float],
    lift: float,
    turn: float,
    scale: float,
) -> list[dict[str, Any]]:
    """The pins of some props after an edit. Each keeps its height above the ground, and turns on its own spot."""
    x, y, z = props.position.T
    offsets = np.round(y - terrain.height(x, z) + lift, 7) + 0.0
    rotations = np.column_stack(product.py_func(turn_about_y(turn), props.rotation.T.astype(np.float64)))  # type: ignore[attr-defined]
    columns = {
        "id": props.id.tolist(),
        "model": props.prop.tolist(),
        "x": _short((x + np.float64(move[0])).astype(np.float32)),
        "z": _short((z + np.float64(move[1])).astype(np.float32)),
        "offset": offsets.tolist(),
        "rotation": _short(rotations.astype(np.float32)),
        "scale": _short((props.scale * np.float64(scale)).astype(np.float32)),
        "tint": np.round(props.tint.astype(np.float64), 4).tolist(),
    }
    return [
        dict(zip(columns, values, strict=True))
        | {
            "category": kind.category,
            "layer": kind.layer,
            "minSpacing": kind.spacing,
            "footprint": kind.footprint,
        }
        | {"family": None if kind.family == kind.category else kind.family}
        for kind, *values in zip(kinds, *columns.values(), strict=True)
    ]


def usual_pick(category: str, presets: Iterable[Preset]) -> Pick:
    """How some presets plant a category, for a prop placed by hand: the first pick that has it."""
    picks = (pick for preset in presets for pick in preset.picks if pick.category == category)
    return next(picks, None) or Pick(category=category)


def room_of(pick: Pick) -> dict[str, Any]:
    """The fields of a pin that say how it blocks later props."""
    return {"family": pick.family, "minSpacing": pick.min_spacing, "footprint": pick.footprint}
