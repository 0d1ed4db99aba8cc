"""glTF's materials, reduced to what a prop is drawn with: a base colour and a cut-out."""

from dataclasses import replace
from urllib.parse import unquote

import numpy as np

from scatter_studio.arrays import Array
from scatter_studio.props.gltf import schema
from scatter_studio.props.gltf.container import Container
from scatter_studio.props.model import Material, Wrap
from scatter_studio.props.surfaces import blend_cutoff
from scatter_studio.props.textures import Texture

_WRAPS: dict[int, Wrap] = {33071: "clamp", 33648: "mirror"}


class Materials:
    """A file's materials. Each is built when it is first used, and only base colour images are read."""

    def __init__(self, file: Container) -> None:
        self._file = file
        self._built: dict[int | None, Material] = {None: Material("default")}
        self._images: dict[int, Texture | None] = {}

    def texture_use(self, index: int | None) -> schema.TextureUse | None:
        """How a material lays its base colour texture on a mesh."""
        return None if index is None else self._described(index).base.texture

    def get(self, index: int | None) -> Material:
        """A material; glTF's default one for None."""
        if index is not None and index not in self._built:
            self._built[index] = self._build(self._described(index))
        return self._built[index]

    def _described(self, index: int) -> schema.Material:
        return self._file.item(self._file.document.materials, index, "materials")

    def _build(self, described: schema.Material) -> Material:
        r, g, b, a = (min(max(float(value), 0.0), 1.0) for value in [*described.base.colour, 1][:4])
        material = Material(described.name, (r, g, b, a), double_sided=described.double_sided)
        if use := described.base.texture:
            material = self._textured(material, use.index)
        if described.alpha_mode == "BLEND":
            return replace(material, alpha_cutoff=blend_cutoff(material), blend=True)
        if described.alpha_mode == "MASK":
            return replace(material, alpha_cutoff=min(max(described.alpha_cutoff, 0.0), 1.0))
        return material

    def _textured(self, material: Material, index: int) -> Material:
        file, document = self._file, self._file.document
        texture = file.item(document.textures, index, "textures")
        source = texture.other_source if texture.source is None else texture.source
        if source is None:
            problem = f"needs {', '.join(texture.extensions)}" if texture.extensions else "has no image"
            raise file.sources.error(
                f"textures[{index}]", problem, "Export it with PNG, JPEG or WebP textures."
            )
        if source not in self._images:
            self._images[source] = self._image(source)
        sampler = schema.Sampler()
        if texture.sampler is not None:
            sampler = file.item(document.samplers, texture.sampler, "samplers")
        wrap = (_WRAPS.get(sampler.wrap_s, "repeat"), _WRAPS.get(sampler.wrap_t, "repeat"))
        return replace(material, texture=self._images[source], wrap=wrap)

    def _image(self, index: int) -> Texture | None:
        file, place = self._file, f"images[{index}]"
        image = file.item(file.document.images, index, "images")
        if image.buffer_view is not None:
            data = file.view(image.buffer_view).tobytes()
        elif not image.uri:
            raise file.sources.error(place, "has no data")
        elif (embedded := file.embedded(image.uri, place)) is None:
            return file.sources.texture(place, unquote(image.uri), image.uri)
        else:
            data = embedded
        return file.sources.decode(data, f"{file.sources.model}: {place}")


def transformed(uvs: Array, use: schema.TextureUse) -> Array:
    """Texture coordinates after KHR_texture_transform: scaled, turned anticlockwise in the image, then moved."""
    cos, sin = np.cos(use.rotation), np.sin(use.rotation)
    return np.asarray((uvs * np.array(use.scale)) @ np.array([[cos, -sin], [sin, cos]]) + use.offset)
