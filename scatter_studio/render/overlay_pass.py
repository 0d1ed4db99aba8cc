"""Draws the editor's marks over a finished picture, at the window's full resolution."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from scatter_studio.arrays import F32
from scatter_studio.render.draping import drape, ring_lines
from scatter_studio.render.gl import GL, Buffer, Device, Layout
from scatter_studio.render.models import Models
from scatter_studio.render.overlay import Dots, Overlay
from scatter_studio.render.prop_pass import OVERLAY, Batch, PropPass
from scatter_studio.scatter.placements import Placements
from scatter_studio.terrain import Terrain

_LINE = Layout(
    (
        ("a_position", "3f", False),
        ("a_tangent", "3f", False),
        ("a_colour", "4f", False),
        ("a_side", "1f", False),
    )
)
_DOT = Layout((("a_position", "3f", False), ("a_colour", "4f", False), ("a_size", "1f", False)))
_GHOST = {"u_highlight": (0.8, 0.97, 1.0, 0.28), "u_opacity": (0.72, 0.12)}
_SELECTED = {"u_highlight": (1.0, 0.62, 0.12, 0.62), "u_opacity": (0.85, 0.3)}
_MOST_DOTS = 50_000


def _dot_vertices(dots: Dots) -> F32:
    positions = np.asarray(dots.positions, np.float32).reshape(-1, 3)
    vertices = np.empty((len(positions), 8), np.float32)
    vertices[:, :3], vertices[:, 3:7], vertices[:, 7] = positions, dots.colours, dots.size
    return vertices


class _Marks:
    """A buffer of vertices that is filled again only when what it shows has changed."""

    def __init__(self, device: Device, shader: str, layout: Layout, mode: int) -> None:
        self._device, self._shader, self._layout, self._mode = device, shader, layout, mode
        self._buffer = Buffer(device)
        self._source: object = None
        self._count = 0

    def draw(self, source: object, make: Callable[[], list[F32]], uniforms: Mapping[str, Any]) -> None:
        if source != self._source:
            self._source, pieces = source, make()
            self._count = sum(map(len, pieces))
            if self._count:
                self._buffer.fill(np.concatenate(pieces))
        if self._count:
            program = self._device.program(self._shader, (self._layout,))
            program.share(uniforms)
            program.read(self._layout, self._buffer)
            GL.glDrawArrays(self._mode, 0, self._count)


class _Figures:
    """Some props drawn translucent. Too many for meshes show as dots."""

    def __init__(self, device: Device, props: PropPass, style: Mapping[str, Any]) -> None:
        self._device, self._props, self._style = device, props, style
        self._dots = _Marks(device, "dot", _DOT, GL.GL_POINTS)
        self._source: object = None
        self._batches: list[Batch] = []
        self._too_many = False

    def draw(self, placements: Placements | None, models: Models, uniforms: Mapping[str, Any]) -> None:
        if (source := (placements, models, len(models.ready))) != self._source:
            self._source = source
            self._rebuild(placements, models)
        if placements is not None and self._too_many:
            dots = Dots(placements.position[:: len(placements) // _MOST_DOTS + 1], self._style["u_highlight"])
            self._dots.draw(placements, lambda: [_dot_vertices(dots)], uniforms)
        elif self._batches:
            styled = {**uniforms, **self._style}
            GL.glEnable(GL.GL_DEPTH_TEST)
            GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
            for colour in False, True:  # Depth goes first, so that only the nearest surface is blended.
                GL.glColorMask(colour, colour, colour, colour)
                for batch in self._batches:
                    self._props.draw_meshes(batch, styled, OVERLAY)
            GL.glDisable(GL.GL_DEPTH_TEST)
            GL.glDisable(GL.GL_CULL_FACE)

    def _rebuild(self, placements: Placements | None, models: Models) -> None:
        while self._batches:
            self._batches.pop().instances.delete()
        self._too_many = placements is not None and len(placements) > _MOST_DOTS
        if placements is None or self._too_many:
            return
        records = models.pack(placements)[0]
        records = records[records["grade"] > 0]
        counts = np.bincount(records["model"], minlength=len(models.ready))
        budget = 40_000 if self._device.software else 2_000_000
        totals = counts @ models.triangles
        self._too_many = bool(totals[2] > 3 * budget)
        if not self._too_many:
            lod = min(int(np.count_nonzero(totals > budget)), 2)
            for model in np.flatnonzero(counts).tolist():
                instances = Buffer(self._device).fill(records[records["model"] == model])
                self._batches.append(Batch(model, lod, instances, int(counts[model])))


class OverlayPass:
    def __init__(self, device: Device, props: PropPass) -> None:
        self._ring, self._lines = (_Marks(device, "line", _LINE, GL.GL_TRIANGLE_STRIP) for _ in range(2))
        self._dots = _Marks(device, "dot", _DOT, GL.GL_POINTS)
        self._ghosts, self._selection = _Figures(device, props, _GHOST), _Figures(device, props, _SELECTED)

    def draw(self, overlay: Overlay, terrain: Terrain, models: Models, uniforms: Mapping[str, Any]) -> None:
        """Draw into the bound framebuffer, with the picture's depth bound as `u_scene_depth`."""
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ZERO, GL.GL_ONE)
        self._selection.draw(overlay.selection, models, uniforms)
        self._ghosts.draw(overlay.ghosts, models, uniforms)
        lay = partial(drape, terrain=terrain)
        ring, lines, dots = overlay.ring, overlay.lines, overlay.dots
        self._lines.draw((lines, terrain), lambda: list(map(lay, lines)), uniforms)
        self._dots.draw(dots, lambda: list(map(_dot_vertices, dots)), uniforms)
        self._ring.draw((ring, terrain), lambda: list(map(lay, ring_lines(ring))) if ring else [], uniforms)
        GL.glDisable(GL.GL_BLEND)
