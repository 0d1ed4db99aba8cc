"""Puts the passes in order: shadow maps, the picture of the world, and then that picture in the window."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from scatter_studio.render.camera import frustum_planes
from scatter_studio.render.cascades import Cascade
from scatter_studio.render.culling import Runs, impostor_runs
from scatter_studio.render.forest import Forest
from scatter_studio.render.gl import GL, Device, Target
from scatter_studio.render.ground_pass import GroundPass
from scatter_studio.render.overlay import Overlay
from scatter_studio.render.overlay_pass import OverlayPass
from scatter_studio.render.prop_pass import PICTURE, SHADOW, Batch, PropPass
from scatter_studio.render.records import IMPOSTOR
from scatter_studio.render.shot import Shot

type Step = Callable[[], None]
"""Part of a picture. Each sets all the state that it needs, so that other drawing may come between them."""

_SHADOW_THINNING = 4.0  # Pixels of the map.
_STRIP_PIXELS = 80_000
_SLICE_POINTS = 5_000
_SLICE_TRIANGLES = 20_000


@dataclass(frozen=True)
class _Picture:
    target: Target
    shot: Shot
    uniforms: Mapping[str, Any]


class Painter:
    def __init__(self) -> None:
        self.device = Device()
        self.ground = GroundPass(self.device)
        self.props = PropPass(self.device)
        self._overlay = OverlayPass(self.device, self.props)
        self._window = 0, 0
        self._framebuffer = 0
        self._targets: dict[tuple[tuple[int, int], int], Target] = {}
        self._maps: dict[tuple[str, int], Target] = {}
        self._in_map: dict[Target, object] = {}
        self._picture: _Picture | None = None

    @contextmanager
    def frame(self, window: tuple[int, int]) -> Iterator[None]:
        """Draw for the framebuffer that is bound now, and wait for the GPU at the end."""
        self._framebuffer = int(GL.glGetIntegerv(GL.GL_DRAW_FRAMEBUFFER_BINDING))
        if window != self._window:
            self._window, self._picture = window, None
            while self._targets:
                self._targets.popitem()[1].delete()
        GL.glEnable(GL.GL_VERTEX_PROGRAM_POINT_SIZE)
        GL.glEnable(GL.GL_POINT_SPRITE)
        GL.glDepthFunc(GL.GL_LEQUAL)
        GL.glDisable(GL.GL_BLEND)
        try:
            yield
        finally:
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._framebuffer)
        self.device.finish()

    def steps(
        self, shot: Shot, uniforms: Mapping[str, Any], forest: Forest, runs: Runs | None, sliced: bool
    ) -> list[Step]:
        """The work of one picture. `sliced` cuts the large draws up, for a picture made over several frames."""
        batches, shadows = self.props.batches(forest), shot.shadows
        if sliced:
            batches = [some for batch in batches for some in _batch_slices(batch, forest)]
        steps = list(self._shadow_steps(shot, uniforms, forest, batches, sliced))
        picture = self._target(shot.size, 0)
        target = self._target(shot.size, shot.quality.samples)
        width, height = shot.size
        edges = (
            np.linspace(0, height, width * height // _STRIP_PIXELS + 2 if sliced else 2).astype(int).tolist()
        )
        strips = [(0, low, width, high - low) for low, high in pairwise(edges)]
        onto = partial(partial, self._onto, target)
        steps.append(onto(partial(GL.glClear, GL.GL_DEPTH_BUFFER_BIT)))
        for batch in batches:
            draw = partial(self.props.draw_meshes, batch, uniforms, PICTURE, shadows)
            # The nearest may fill the screen many times over, even one by one.
            steps += [onto(draw, strip) for strip in strips] if batch.lod == 0 else [onto(draw)]
        steps += [onto(partial(self.ground.draw_terrain, shot, uniforms), strip) for strip in strips]
        for some in _run_slices(runs, sliced) if runs else ():
            steps.append(onto(partial(self.props.draw_impostors, some, uniforms, PICTURE, min(shadows, 1))))
        steps += [onto(partial(self.ground.draw_sky, shot, uniforms), strip) for strip in strips]

        def finish() -> None:
            if target is not picture:
                target.copy_to(picture.name, shot.size, depth=True)
            self._picture = _Picture(picture, shot, uniforms)

        return [*steps, finish]

    def _shadow_steps(
        self, shot: Shot, uniforms: Mapping[str, Any], forest: Forest, batches: list[Batch], sliced: bool
    ) -> Iterator[Step]:
        """Impostors cast all of the wide map, which is kept while it holds. The near map has meshes too."""
        for name, cascade in ("u_wide_map", shot.wide), ("u_near_map", shot.near):
            if cascade is None:
                continue
            if (target := self._maps.get((name, cascade.side))) is None:
                target = self._maps[name, cascade.side] = Target(
                    self.device, (cascade.side,) * 2, colour=False
                )
            target.textures[0].bind(name)
            near = cascade is shot.near
            contents = cascade, forest.revision
            if not near and self._in_map.get(target) == contents:
                continue
            self._in_map[target] = None
            own = {
                **uniforms,
                **_caster_uniforms(cascade, shot),
                "u_first_level": IMPOSTOR - 1 if near else 0,
            }
            onto = partial(partial, self._onto, target)
            yield onto(partial(GL.glClear, GL.GL_DEPTH_BUFFER_BIT))
            for batch in batches if near else ():
                if batch.lod < 2:
                    yield onto(partial(self.props.draw_meshes, batch, own, SHADOW))
            if len(forest.store):
                planes = frustum_planes(own["u_matrix"], shot.camera.eye)
                runs = impostor_runs(forest.store, shot.camera.eye, planes, 0.0, own["u_thinning"][0])
                for some in _run_slices(runs, sliced):
                    yield onto(partial(self.props.draw_impostors, some, own, SHADOW))
            yield partial(self._in_map.__setitem__, target, contents)

    def _target(self, size: tuple[int, int], samples: int) -> Target:
        if (size, samples) not in self._targets:
            self._targets[size, samples] = Target(self.device, size, samples)
        return self._targets[size, samples]

    def _onto(self, target: Target, draw: Step, strip: tuple[int, int, int, int] | None = None) -> None:
        target.bind()
        GL.glEnable(GL.GL_DEPTH_TEST)
        (GL.glDisable if target.textures else GL.glEnable)(GL.GL_SAMPLE_ALPHA_TO_COVERAGE)
        if strip:
            GL.glEnable(GL.GL_SCISSOR_TEST)
            GL.glScissor(*strip)
        draw()
        GL.glDisable(GL.GL_SCISSOR_TEST)

    def present(self, overlay: Overlay | None, forest: Forest, pixel_ratio: float) -> None:
        """Show the last finished picture in the window, under an overlay."""
        for switch in GL.GL_DEPTH_TEST, GL.GL_CULL_FACE, GL.GL_SAMPLE_ALPHA_TO_COVERAGE:
            GL.glDisable(switch)
        if (picture := self._picture) is None:
            return
        picture.target.copy_to(self._framebuffer, self._window)
        if overlay is not None and picture.shot.terrain is not None:
            picture.target.textures[0].bind("u_scene_depth")
            own = {"u_viewport": self._window, "u_pixel_ratio": pixel_ratio, "u_least_cover": 0.5}
            self._overlay.draw(overlay, picture.shot.terrain, forest.models, {**picture.uniforms, **own})


def _caster_uniforms(cascade: Cascade, shot: Shot) -> dict[str, Any]:
    return {
        "u_matrix": cascade.matrix(shot.camera.eye),
        "u_viewport": (cascade.side, cascade.side),
        "u_thinning": (_SHADOW_THINNING * cascade.texel, 0.0),
        "u_least_cover": 0.5,
    }


def _batch_slices(batch: Batch, forest: Forest) -> Iterator[Batch]:
    most = _SLICE_TRIANGLES // (int(forest.models.triangles[batch.model, batch.lod]) + 1) + 1
    for first in range(0, batch.count, most):
        yield replace(batch, first=first, count=min(most, batch.count - first))


def _run_slices(runs: Runs, sliced: bool) -> list[Runs]:
    if not sliced:
        return [runs]
    cuts = np.flatnonzero(np.diff(np.cumsum(runs.count) // _SLICE_POINTS)) + 1
    pieces = zip(np.split(runs.first, cuts), np.split(runs.count, cuts), strict=True)
    return [Runs(first, count, 0) for first, count in pieces]
