"""A catalog's models as the viewport needs them, loaded and baked in the background."""

from dataclasses import dataclass
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from scatter_studio.arrays import F32, I32, I64, U8, Array
from scatter_studio.props import Catalog, Material, Part, Prop, Texture
from scatter_studio.props.jobs import Job
from scatter_studio.render.facing import has_crown_normals
from scatter_studio.render.impostors import Impostor, bake_impostor, reach_from
from scatter_studio.render.mipmaps import mipmaps
from scatter_studio.render.records import SHAPE, pack, shape_of
from scatter_studio.scatter.placements import Placements

MOST_MODELS = 4096

type Mipmaps = list[U8]


@dataclass(frozen=True, eq=False)
class Model:
    parts: tuple[Part, ...]
    images: tuple[Mipmaps | None, ...]
    """One for each part. Parts that share a texture share the list."""
    crowns: tuple[bool, ...]
    """Whether each part `has_crown_normals`."""
    impostor: Impostor
    shape: tuple[int, float]


_models: WeakKeyDictionary[Prop, Model] = WeakKeyDictionary()
_images: WeakKeyDictionary[Texture, dict[bool, Job[Mipmaps]]] = WeakKeyDictionary()


def _image_of(material: Material) -> Mipmaps | None:
    if (texture := material.texture) is None:
        return None
    job = Job(partial(mipmaps, texture.pixels, material.alpha_cutoff))
    return _images.setdefault(texture, {}).setdefault(material.alpha_cutoff is None, job).result()


def _bake(catalog: Catalog, name: str) -> Model:
    prop = catalog.prop(name)
    if (model := _models.get(prop)) is None:
        impostor = bake_impostor(prop)
        shape = shape_of(2 * impostor.radius, reach_from(prop, np.zeros(3, np.float32)))
        images = tuple(_image_of(part.material) for part in prop.parts)
        crowns = tuple(map(has_crown_normals, prop.parts))
        model = _models[prop] = Model(prop.parts, images, crowns, impostor, shape)
    return model


def vertices_of(part: Part) -> F32:
    """(n, 15): position, centre, normal, uv, and the colour with the material's in it."""
    colours = part.colours * np.array(part.material.colour, np.float32)
    return np.hstack([part.positions, part.centres, part.normals, part.uvs, colours])


class Models:
    """Numbers models in the order in which they become ready."""

    def __init__(self, catalog: Catalog | None = None) -> None:
        self.catalog = catalog
        self.ready: list[Model] = []
        self.shapes: Array = np.zeros(0, SHAPE)
        self.triangles: I64 = np.zeros((0, 3), np.int64)
        """(models, 3), by LOD."""
        self.calls: I64 = np.zeros((0, 3), np.int64)
        """(models, 3): the parts that each LOD has."""
        self._numbers: dict[str, int] = {}
        self._jobs: dict[str, Job[Model]] = {}
        self._table: tuple[tuple[str, ...], I32] | None = None

    @property
    def loading(self) -> bool:
        return bool(self._jobs)

    def request(self, name: str) -> None:
        """Start on a model, unless that has been done."""
        known = name in self._numbers or name in self._jobs
        if self.catalog is not None and not known and len(self.ready) + len(self._jobs) < MOST_MODELS:
            self._jobs[name] = Job(partial(_bake, self.catalog, name))
            self._jobs[name].start()

    def collect(self, wait: bool = False) -> bool:
        """Take in the models that have become ready, and say whether there were any."""
        done = [name for name, job in self._jobs.items() if wait or job.future.done()]
        for name in done:
            self.ready.append(self._jobs.pop(name).result())
            self._numbers[name] = len(self.ready) - 1
        if done:
            self._table = None
            self.shapes = np.array([model.shape for model in self.ready], SHAPE)
            counts = [np.array([list(map(len, part.lods)) for part in model.parts]) for model in self.ready]
            self.triangles = np.array([count.sum(axis=0) for count in counts], np.int64)
            self.calls = np.array([np.count_nonzero(count, axis=0) for count in counts], np.int64)
        return bool(done)

    def pack(self, placements: Placements) -> tuple[Array, bool]:
        """Their records, and whether that is all of them: the rest are unused, and their models requested."""
        if self._table is None or self._table[0] != placements.props:
            numbers = [self._numbers.get(name, -1) for name in placements.props]
            self._table = placements.props, np.array(numbers, np.int32)
        model = self._table[1].take(placements.prop_index)
        if not (complete := model.min(initial=0) >= 0):
            for index in np.flatnonzero(np.bincount(placements.prop_index[model < 0])):
                self.request(placements.props[index])
        return pack(placements, model, self.shapes), bool(complete)
