"""Draws props: a bucket of meshes in one instanced call to a part, and all impostors in one call."""

import ctypes
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from scatter_studio.props import Part
from scatter_studio.render import impostors
from scatter_studio.render.culling import Runs
from scatter_studio.render.forest import Forest
from scatter_studio.render.gl import GL, Buffer, Device, Layout, Texture
from scatter_studio.render.models import MOST_MODELS, Model, Models, vertices_of
from scatter_studio.render.records import RECORD, take_runs
from scatter_studio.render.store import Store

PICTURE, SHADOW, OVERLAY = 0, 1, 2  # The shaders' ROLE.

_RECORD = (
    ("i_position", "3f", False),
    ("i_turn", "4h", False),
    ("i_tint", "4B", True),
    ("i_state", "4B", False),
)
_INSTANCES, _POINTS = Layout(_RECORD, per_instance=True), Layout(_RECORD)
_VERTICES = Layout(
    (
        ("a_position", "3f", False),
        ("a_centre", "3f", False),
        ("a_normal", "3f", False),
        ("a_uv", "2f", False),
        ("a_colour", "4f", False),
    )
)
_WRAPS = {"repeat": GL.GL_REPEAT, "clamp": GL.GL_CLAMP_TO_EDGE, "mirror": GL.GL_MIRRORED_REPEAT}


@dataclass(frozen=True)
class Mesh:
    """A part on the GPU: one set of vertices, and the three LODs' indices end to end."""

    part: Part
    vertices: Buffer
    indices: Buffer
    offsets: tuple[int, ...]
    texture: Texture | None
    back: float
    """Multiplies the normals of back faces."""


@dataclass(frozen=True)
class Batch:
    """Instances of one model at one LOD."""

    model: int
    lod: int
    instances: Buffer
    count: int
    first: int = 0


class PropPass:
    def __init__(self, device: Device) -> None:
        self._device = device
        self.meshes: list[list[Mesh]] = []
        """The parts of each model."""
        self._textures: dict[int, Texture] = {}
        self._buckets: dict[int, Buffer] = {}
        self._mirror = Buffer(device)
        self._atlas = _Atlas(device)
        self._models: Models | None = None
        self._store: Store | None = None

    def upload(self, forest: Forest) -> None:
        """Send whatever has changed since the last call."""
        if forest.models is not self._models or len(self.meshes) < len(forest.models.ready):
            self._upload_models(forest.models)
        store = forest.store
        if store is not self._store:
            self._store = store
            while self._buckets:
                self._buckets.popitem()[1].delete()
        if self._mirror.size != store.records.nbytes:
            self._mirror.allocate(store.records.nbytes)
        for start, stop in take_runs(store.dirty):
            self._mirror.write(start * RECORD.itemsize, store.records[start:stop])
        capacities = store.buckets.table["capacity"].tolist()
        for bucket, first, members in store.buckets.take_changes():
            if (buffer := self._buckets.get(bucket)) is None:
                buffer = self._buckets[bucket] = Buffer(self._device)
            if buffer.size != capacities[bucket] * RECORD.itemsize:
                buffer.allocate(capacities[bucket] * RECORD.itemsize)
            buffer.write(first * RECORD.itemsize, store.records.take(members))

    def _upload_models(self, models: Models) -> None:
        if models is not self._models:
            for mesh in (mesh for meshes in self.meshes for mesh in meshes):
                mesh.vertices.delete()
                mesh.indices.delete()
            for texture in self._textures.values():
                texture.delete()
            self._models, self.meshes, self._textures = models, [], {}
        self._atlas.add(models.ready, len(self.meshes))
        for model in models.ready[len(self.meshes) :]:
            meshes = []
            for part, image, crown in zip(model.parts, model.images, model.crowns, strict=True):
                if image and id(image) not in self._textures:
                    self._textures[id(image)] = Texture(self._device).fill(image, GL.GL_SRGB8_ALPHA8)
                vertices = Buffer(self._device).fill(vertices_of(part))
                indices = Buffer(self._device, indices=True).fill(np.concatenate(part.lods))
                offsets = tuple(accumulate((lod.nbytes for lod in part.lods), initial=0))
                back = 1.0 if crown else -1.0
                meshes.append(Mesh(part, vertices, indices, offsets, self._textures.get(id(image)), back))
            self.meshes.append(meshes)

    def batches(self, forest: Forest) -> list[Batch]:
        """The buckets that are not empty, finest first, as those are nearest and hide the most."""
        counts = forest.counts()
        lods, models = (index.tolist() for index in np.nonzero(counts.T))
        return [
            Batch(model, lod, self._buckets[3 * model + lod], int(counts[model, lod]))
            for lod, model in zip(lods, models, strict=True)
        ]

    def draw_meshes(self, batch: Batch, uniforms: Mapping[str, Any], role: int, shadows: int = 0) -> None:
        for mesh in self.meshes[batch.model]:
            part, material = mesh.part, mesh.part.material
            if not (corners := part.lods[batch.lod].size):
                continue
            cut_out = material.alpha_cutoff is not None
            textured = mesh.texture is not None and (cut_out or role != SHADOW)
            program = self._device.program(
                "mesh",
                (_VERTICES, _INSTANCES),
                ROLE=role,
                SHADOWS=shadows,
                TEXTURED=textured,
                CUT_OUT=cut_out,
            )
            program.share(uniforms)
            program.set(
                u_growth=part.growth[batch.lod], u_cutoff=material.alpha_cutoff or 0.0, u_back=mesh.back
            )
            if mesh.texture and textured:
                along_u, along_v = (_WRAPS[wrap] for wrap in material.wrap)
                mesh.texture.configure({GL.GL_TEXTURE_WRAP_S: along_u, GL.GL_TEXTURE_WRAP_T: along_v})
                mesh.texture.bind("u_texture")
            (GL.glDisable if material.double_sided else GL.glEnable)(GL.GL_CULL_FACE)
            program.read(_VERTICES, mesh.vertices)
            program.read(_INSTANCES, batch.instances, batch.first * RECORD.itemsize)
            mesh.indices.bind()
            start = ctypes.c_void_p(mesh.offsets[batch.lod])
            self._device.draw_instanced(GL.GL_TRIANGLES, corners, GL.GL_UNSIGNED_INT, start, batch.count)

    def draw_impostors(self, runs: Runs, uniforms: Mapping[str, Any], role: int, shadows: int = 0) -> None:
        if len(runs.first):
            program = self._device.program("impostor", (_POINTS,), ROLE=role, SHADOWS=shadows)
            program.share(uniforms)
            program.set(u_atlas=self._atlas.bind(), u_views=impostors.VIEWS)
            program.read(_POINTS, self._mirror)
            GL.glMultiDrawArrays(GL.GL_POINTS, runs.first, runs.count, len(runs.first))


class _Atlas:
    """Every model's impostor, in rows. It doubles in height, then in width, as models arrive."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._albedos, self._normals = Texture(device), Texture(device)
        self._spheres = Texture(device, smooth=False)
        self._columns = self._rows = 0

    def add(self, models: list[Model], first: int) -> None:
        """Upload the models from `first` on. Those that no texture has room for get no impostor."""
        width, height = impostors.SHEET
        most = self._device.largest_texture
        columns, rows = 4, 2
        while columns * rows < len(models) and 2 * min(columns * width, rows * height) <= most:
            columns, rows = (columns, 2 * rows) if rows * height < columns * width else (2 * columns, rows)
        if (columns, rows) != (self._columns, self._rows):
            self._columns, self._rows, first = columns, rows, 0
            for texture in self._albedos, self._normals:
                texture.allocate((columns * width, rows * height), GL.GL_RGBA8, impostors.LEVELS)
                texture.blend_levels(not self._device.software)
        spheres = np.zeros((MOST_MODELS, 4), np.float32)
        for n, model in enumerate(models[: columns * rows]):
            spheres[n] = *model.impostor.centre, model.impostor.radius
            if n >= first:
                self._albedos.write(model.impostor.albedos, n % columns * width, n // columns * height)
                self._normals.write(model.impostor.normals, n % columns * width, n // columns * height)
        self._spheres.fill([spheres.reshape(64, 64, 4)], GL.GL_RGBA32F)

    def bind(self) -> tuple[float, float, float]:
        """Bind the textures, and give the shaders' `u_atlas`."""
        self._albedos.bind("u_albedos")
        self._normals.bind("u_normals")
        self._spheres.bind("u_spheres")
        width, height = self._albedos.size
        return impostors.TILE / width, impostors.TILE / height, self._columns
