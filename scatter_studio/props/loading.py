"""From a file to a prop: read it, put it right as the catalog asks, and give it LODs."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from scatter_studio.arrays import F32, F64
from scatter_studio.props import bakes
from scatter_studio.props.entries import METRES, Entry
from scatter_studio.props.model import Part, Prop
from scatter_studio.props.scanning import MODEL_SUFFIXES, not_a_model
from scatter_studio.props.sources import Sources
from scatter_studio.props.surfaces import gather

# The quarter and half turns that bring each axis to +Y. Z to Y is Blender's own conversion.
_UPRIGHT = {
    "y": [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    "-y": [[1, 0, 0], [0, -1, 0], [0, 0, -1]],
    "z": [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
    "-z": [[1, 0, 0], [0, 0, -1], [0, 1, 0]],
    "x": [[0, -1, 0], [1, 0, 0], [0, 0, 1]],
    "-x": [[0, 1, 0], [-1, 0, 0], [0, 0, 1]],
}
_FOOT = 0.05  # The share of a model's height that counts as its foot.


def load_model(path: Path) -> Prop:
    """A lone model, as it is in its file."""
    sources = Sources(path)
    return Prop(path.stem, bakes.with_lods(*read_parts(sources)), warnings=tuple(sources.warnings))


def load_entry(entry: Entry) -> Prop:
    """A catalog's model, upright, in metres and on its pivot. A bad texture is left out, with a warning."""
    sources = Sources(Path(entry.file), Path(entry.root) if entry.root else None, lenient=True)
    parts, authored = read_parts(sources)
    turn = np.array(_UPRIGHT[entry.up], np.float32)
    if entry.up != "y":
        parts = [_turned(part, turn) for part in parts]
    # Scaling and moving come after the bake, so that dragging a slider never repeats it.
    prop = Prop(entry.id, bakes.with_lods(parts, authored), warnings=tuple(sources.warnings))
    pivot, scale = _pivot(prop, entry, turn), entry.scale * METRES[entry.units]
    if scale == 1 and not pivot.any():
        return prop
    return replace(prop, parts=tuple(_placed(part, pivot, scale) for part in prop.parts))


def read_parts(sources: Sources) -> tuple[list[Part], int]:
    """A model's parts without baked LODs, and how many LODs the artist made."""
    path = sources.model
    if path.suffix.lower() not in MODEL_SUFFIXES:
        raise not_a_model(path)
    data = sources.read(path)
    if not data:
        raise sources.error("", "is empty", "Download or export it again.")
    if data.startswith(b"version https://git-lfs"):
        raise sources.error("", "is a Git LFS pointer, not the model", 'Run "git lfs pull".')
    # A damaged file has NaN and overflows anywhere. `gather` refuses the positions and mends the rest.
    with np.errstate(all="ignore"):
        if path.suffix.lower() == ".obj":
            from scatter_studio.props.obj import read_obj

            return gather(read_obj(sources, data), sources)
        from scatter_studio.props.gltf import read_gltf

        return gather(read_gltf(sources, data), sources)


def _turned(part: Part, turn: F32) -> Part:
    positions = part.positions @ turn.T
    return replace(part, positions=positions, centres=positions, normals=part.normals @ turn.T)


def _placed(part: Part, pivot: F64, scale: float) -> Part:
    positions, centres = (
        ((points - pivot) * scale).astype(np.float32) for points in (part.positions, part.centres)
    )
    return replace(part, positions=positions, centres=centres)


def _pivot(prop: Prop, entry: Entry, turn: F32) -> F64:
    """The point that goes to the origin, in the upright model's own units."""
    if entry.pivot == "origin":
        return np.zeros(3)
    if isinstance(entry.pivot, tuple):
        return np.asarray(turn @ np.array(entry.pivot))
    low, high = prop.bounds.astype(np.float64)
    if entry.pivot == "centre":
        return np.asarray((low + high) / 2)
    # The foot, not the middle of the bounds: a leaning tree stands on its trunk.
    points = prop.corners()
    foot = points[points[:, 1] <= low[1] + _FOOT * (high[1] - low[1])].astype(np.float64)
    x, _, z = (foot.min(axis=0) + foot.max(axis=0)) / 2
    return np.array([x, low[1], z])
