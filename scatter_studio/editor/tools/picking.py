"""Finds the prop under the pointer."""

import math

import numpy as np

from scatter_studio.arrays import F64, I32, U64
from scatter_studio.editor.pointer import Pointer
from scatter_studio.props import Prop
from scatter_studio.scatter import CHUNK, Placements
from scatter_studio.session import Session

_TESTED = 48
"""How many of the props around the ray have their triangles tested."""
_SLACK_PIXELS = 8.0
"""A click that hits nothing takes a prop this close, so that grass and pebbles can be picked."""
_TALLEST = 80.0
"""Metres. Stretches of the ray that are higher over the ground than this are not searched."""


def prop_under(session: Session, pointer: Pointer) -> U64:
    """The id of the nearest visible, unlocked prop under the pointer, or an empty array."""
    sight = pointer.sight
    eye, way = sight.camera.ray(*pointer.pixel, sight.size)
    (end,), _ = sight.cast(pointer.pixel)
    length = math.dist(eye, end)
    near, _ = session.chunks(_chunks_along(session, eye, way, length))
    locked = [layer.name for layer in session.layers if layer.locked]
    near = near[~np.isin(near.layers, locked)[near.layer_index]]
    used, index = np.unique(near.prop_index, return_inverse=True)
    props = [session.catalog.prop(near.props[n]) for n in used]
    tops = np.array([prop.bounds[1, 1] for prop in props])[index] * near.scale
    reaches = (
        np.array([np.linalg.norm(np.abs(prop.bounds).max(axis=0)) for prop in props])[index] * near.scale
    )

    offsets = near.position - eye
    along = offsets @ way
    aside = np.linalg.norm(offsets - along[:, None] * way, axis=1)
    close = np.flatnonzero((aside <= reaches) & (along + reaches > 0) & (along - reaches < length))
    close = close[np.argsort(aside[close] / reaches[close])[:_TESTED]]
    hits = np.array([_hit(props[index[n]], near[n : n + 1], eye, way) for n in close])
    if len(hits) and hits.min() <= length:
        return near.id[close[[hits.argmin()]]]

    middles = near.position + np.outer(tops / 2, (0, 1, 0))
    gaps = np.linalg.norm(sight.camera.project(middles, sight.size) - pointer.pixel, axis=1)
    close = np.flatnonzero(gaps <= _SLACK_PIXELS)
    return near.id[close[np.argsort(gaps[close])[:1]]]


def _chunks_along(session: Session, eye: F64, way: F64, length: float) -> I32:
    """(k, 2) chunks whose props could reach the ray."""
    x, y, z = (eye + np.outer(np.linspace(0, length, int(length / CHUNK * 2) + 2), way)).T
    low = y - np.nan_to_num(session.terrain.height(x, z), nan=session.terrain.height_range[1]) < _TALLEST
    corners = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)]) * CHUNK / 2
    around = np.stack([x[low], z[low]], 1)[:, None] + corners
    return np.unique(np.floor(around.reshape(-1, 2) / CHUNK).astype(np.int32), axis=0)


def _hit(prop: Prop, one: Placements, eye: F64, way: F64) -> float:
    """Metres along the ray to a placed prop's nearest triangle (Möller and Trumbore), or inf."""
    axis, w = -one.rotation[0, :3].astype(np.float64), float(one.rotation[0, 3])
    ray = np.array([eye - one.position[0], way]) / one.scale[0]
    origin, direction = ray + 2 * np.cross(axis, np.cross(axis, ray) + w * ray)
    a, b, c = np.concatenate([part.positions[part.lods[0]] for part in prop.parts]).transpose(1, 0, 2)
    p, q = np.cross(direction, c - a), np.cross(origin - a, b - a)
    with np.errstate(divide="ignore", invalid="ignore"):
        u, v, t = np.array([np.vecdot(origin - a, p), q @ direction, np.vecdot(c - a, q)]) / np.vecdot(
            b - a, p
        )
        return float(t.min(where=(u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0), initial=np.inf))
