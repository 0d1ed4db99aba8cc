"""The viewport's front door: follows a session, and decides what each frame needs to draw."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from scatter_studio.render.camera import Camera
from scatter_studio.render.culling import View
from scatter_studio.render.daylight import daylight
from scatter_studio.render.forest import BANDS, Forest
from scatter_studio.render.ground import Ground
from scatter_studio.render.kernels import compiled
from scatter_studio.render.overlay import Overlay
from scatter_studio.render.quality import BY_NAME, HIGH, Governor, Quality
from scatter_studio.render.records import IMPOSTOR
from scatter_studio.render.requirements import opengl_library
from scatter_studio.render.settings import FrameStats, Settings
from scatter_studio.render.shot import Shot

if TYPE_CHECKING:
    from scatter_studio.render.painter import Painter, Step
    from scatter_studio.session import Session

REST = 0.3
"""Seconds without change, after which auto quality starts on a picture at high quality."""

_SYNC_SECONDS = 0.012
_SLICE_SECONDS = 0.04
_NEW_TILES = 48  # In one frame.


class Renderer:
    """Draws a session into whichever OpenGL context is current. Use it from one thread, with one context.

    The picture of the world is kept, and drawn again only when the camera, the world or the settings change.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.settings = Settings()
        self.overlay = Overlay()
        self.forest = Forest()
        self.ground: Ground | None = None
        self._clock = clock
        self._altitude_range = 0.0, 1.0
        self._painter: Painter | None = None
        self._governor = Governor(HIGH)
        self._waited = False
        self._following = False
        self._view: object = None
        self._drawn: tuple[object, ...] = ()
        self._shown: object = None
        self._changed_at = self._frame_ms = 0.0
        self._stats = FrameStats()
        self._refinement: tuple[deque[Step], FrameStats] | None = None

    def sync(self, session: Session, wait: bool = False) -> None:
        """Take in the session's changes, spreading large ones over several calls. It needs no context.

        This is safe before the kernels have compiled: the terrain shows at once, and the props follow.
        With `wait` it returns only when everything is loaded and baked, and the next frame is complete.
        """
        self._waited = wait
        if self.ground is None or self.ground.terrain is not session.terrain:
            self.ground = Ground(session.terrain)
        self._altitude_range = session.altitude_range
        if self._following or wait or compiled():
            self._following = True
            # A slow frame is worth a longer turn, or a large world would take many of them to appear.
            seconds = max(_SYNC_SECONDS, min(self._frame_ms / 2000, 0.05))
            self.forest.follow(session, math.inf if wait else seconds)
            self._update_ground(wait)

    def prefetch(self, categories: Iterable[str]) -> None:
        """Start loading and baking the models of some categories, as when a preset is chosen."""
        models = self.forest.models
        if models.catalog is not None:
            for category in categories:
                for entry in models.catalog.variants(category):
                    models.request(entry.id)

    def _update_ground(self, wait: bool = False) -> None:
        if self.ground is not None and self._following:
            self.ground.update(self._altitude_range, daylight(self.settings.hour).direction, wait)

    @property
    def pending(self) -> bool:
        """Whether anything is on its way. While so, call `sync` now and then, and draw when `stale`."""
        return self._loading or self._rough or self.forest.choice_owed or self.stale

    @property
    def stale(self) -> bool:
        """Whether a frame drawn now, with the same camera, would do anything new."""
        now, shown = self._clock(), (self.overlay, len(self.forest.models.ready))
        return self._outdated(now) or self._may_refine(now) or self._shown != shown

    @property
    def _loading(self) -> bool:
        ground = self.ground
        return ground is not None and (not self._following or ground.loading or self.forest.loading)

    def _may_refine(self, now: float) -> bool:
        return self._rough and now >= self._changed_at + REST and not self._loading

    @property
    def _rough(self) -> bool:
        return self.settings.quality == "auto" and self._stats.quality != HIGH.name

    def _state(self) -> tuple[object, ...]:
        """What the picture depends on, but for the camera."""
        ground = self.ground and (self.ground, self.ground.revision)
        return self.settings, self.forest.revision, ground, id(self.overlay.ground_image)

    def _outdated(self, now: float) -> bool:
        if self._painter is None or self._drawn != self._state():
            return True
        return not self._rough and (self.forest.choice_due(now) or not self._painter.ground.choice.complete)

    def draw(self, camera: Camera, size: tuple[int, int], pixel_ratio: float = 1.0) -> FrameStats:
        """Draw into the bound framebuffer, which is `size` device pixels and has a depth buffer.

        Raises `ScatterError` if the context's OpenGL is too old.
        """
        started, now = time.perf_counter(), self._clock()
        painter = self._painter or self._start()
        size = max(int(size[0]), 1), max(int(size[1]), 1)
        uploaded, programs = painter.device.uploaded, len(painter.device.programs)
        self._update_ground()
        view = tuple(camera.eye), tuple(camera.target), camera.fov, size
        changed = view != self._view or self._outdated(now)
        with painter.frame(size):
            painter.props.upload(self.forest)
            if changed:
                auto = self.settings.quality == "auto"
                quality = self._governor.quality if auto else BY_NAME[self.settings.quality]
                steps, self._stats = self._plan(painter, camera, size, quality, sliced=False)
                self._view, self._drawn, self._refinement = view, self._state(), None
                for step in steps:
                    step()
            elif self._may_refine(now):
                self._refine(painter, camera, size)
            painter.present(self.overlay if self._following else None, self.forest, pixel_ratio)
        self._shown = self.overlay, len(self.forest.models.ready)
        frame_ms = self._frame_ms = (time.perf_counter() - started) * 1000
        if changed:
            self._changed_at, self._stats = self._clock(), replace(self._stats, frame_ms=frame_ms)
            if (
                self.settings.quality == "auto"
                and self._following
                and len(painter.device.programs) == programs
            ):
                self._governor.record(frame_ms)
        uploaded = painter.device.uploaded - uploaded
        self._stats = replace(self._stats, uploaded_bytes=uploaded)
        return self._stats

    def upload(self) -> int:
        """Send the changes that `sync` took in to the GPU now, as `draw` otherwise does. Returns the bytes."""
        painter = self._painter or self._start()
        before = painter.device.uploaded
        painter.props.upload(self.forest)
        return painter.device.uploaded - before

    def _start(self) -> Painter:
        with opengl_library():
            from scatter_studio.render.painter import Painter
        self._painter = Painter()
        self._governor = Governor(BY_NAME["low-"] if self._painter.device.software else HIGH)
        return self._painter

    def _refine(self, painter: Painter, camera: Camera, size: tuple[int, int]) -> None:
        """Do a little more of the picture at high quality. Until it is whole, the rough one stays."""
        started = time.perf_counter()
        if self._refinement is None or not painter.ground.choice.complete:
            self._refinement = self._plan(painter, camera, size, HIGH, sliced=True)
        steps, stats = self._refinement
        while steps and painter.ground.choice.complete and time.perf_counter() < started + _SLICE_SECONDS:
            steps.popleft()()
            painter.device.finish()
        stats = replace(stats, frame_ms=stats.frame_ms + (time.perf_counter() - started) * 1000)
        self._refinement = steps, stats
        if not steps:
            self._refinement, self._stats = None, stats

    def _plan(
        self, painter: Painter, camera: Camera, size: tuple[int, int], quality: Quality, sliced: bool
    ) -> tuple[deque[Step], FrameStats]:
        forest, light = self.forest, daylight(self.settings.hour)
        shot = Shot.of(camera, size, quality, light, self.ground.terrain if self.ground else None)
        uniforms, runs = shot.uniforms(), None
        started = time.perf_counter()
        if self._following:
            view = View(shot.camera.eye, shot.planes, BANDS, light.shadow if shot.near else (0.0, 0.0, 0.0))
            forest.choose_meshes(view, quality, shot.focal, painter.device.largest_point, self._clock())
            runs, thinning = forest.choose_impostors(view.eye, view.planes, quality, shot.focal)
            uniforms |= {"u_thinning": (0.0, thinning), "u_first_level": IMPOSTOR}
        cull_ms = (time.perf_counter() - started) * 1000
        painter.props.upload(forest)
        most_new = 10**6 if self._waited else _NEW_TILES
        uniforms |= painter.ground.prepare(self.ground, shot, self.overlay.ground_image, most_new)
        counts, impostors = forest.counts(), runs.instances if runs else 0
        near, middle, far = counts.sum(axis=0).tolist()
        stats = FrameStats(
            per_lod=(near, middle, far, impostors),
            draw_calls=int(forest.models.calls[counts > 0].sum())
            + painter.ground.calls
            + bool(runs and len(runs.first)),
            triangles=forest.triangles() + 2 * impostors + painter.ground.triangles,
            cull_ms=cull_ms,
            quality=quality.name,
        )
        return deque(painter.steps(shot, uniforms, forest, runs, sliced)), stats

    @property
    def gpu_objects(self) -> int:
        """How many buffers, textures, programs and framebuffers are alive."""
        return len(self._painter.device.objects) if self._painter else 0

    def close(self) -> None:
        """Free everything on the GPU. The context must be current. A later `sync` and `draw` start afresh."""
        if self._painter is not None:
            self._painter.device.close()
        self._painter, self._refinement, self.forest = None, None, Forest()
