"""The materials of an OBJ file."""

import math
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from scatter_studio.arrays import F64
from scatter_studio.props.model import Material
from scatter_studio.props.sources import Missing, Sources
from scatter_studio.props.surfaces import blend_cutoff
from scatter_studio.props.textures import Texture

_GREY = 0.8  # The format's default for Kd.
_NUMBER = r"\s+[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?(?=\s)"
_OPTION = re.compile(
    rf"-(?:([ost]|mm)((?:{_NUMBER}){{1,3}})|(blendu|blendv|bm|boost|cc|clamp|colorspace|imfchan|texres|type)\s+(\S+))\s+"
)


@dataclass
class _Statements:
    """What an MTL file says of one material."""

    file: Path
    values: dict[str, str]
    """The rest of each line, by its keyword in lower case."""


@dataclass(frozen=True)
class _Map:
    """A texture statement: its file and its options."""

    name: str = ""
    scale: tuple[float, float] = (1, 1)
    offset: tuple[float, float] = (0, 0)
    clamp: bool = False

    @staticmethod
    def parse(text: str) -> _Map:
        found = _Map()
        while option := _OPTION.match(text):
            text, numbers = text[option.end() :], [float(word) for word in (option[2] or "").split()]
            if option[1] == "s":
                found = replace(found, scale=(numbers[0], [*numbers, 1][1]))
            elif option[1] == "o":
                found = replace(found, offset=(numbers[0], [*numbers, 0][1]))
            elif option[3] == "clamp":
                found = replace(found, clamp=option[4] == "on")
        return replace(found, name=text.strip('"'))


class Library:
    """The materials in an OBJ file's MTL files. Each is built when it is first used."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._stated: dict[str, _Statements] = {}
        self._built: dict[str, Material] = {}
        self._added: set[str] = set()

    def add(self, names: str) -> None:
        """Read what an `mtllib` statement names: one file, whose name may have spaces, or several."""
        for name in re.split(r'(?i)(?<=\.mtl)"?\s+', names):
            if (name := name.strip('"')) and name not in self._added:
                self._added.add(name)
                try:  # A renamed pair still names the old file.
                    self._read(self._sources.find("mtllib", name, self._sources.model.stem + ".mtl"))
                except Missing as error:
                    self._sources.warnings.append(f"{error} Until then it is drawn in grey.")

    def _read(self, file: Path) -> None:
        values: dict[str, str] = {}
        for line in self._sources.read(file).decode("utf-8-sig", "replace").splitlines():
            keyword, *rest = line.partition(" #")[0].split(maxsplit=1) or [""]
            if keyword.lower() == "newmtl":
                values = {}
                self._stated[" ".join("".join(rest).split())] = _Statements(file, values)
            elif rest:
                values[keyword.lower()] = rest[0].strip()

    def get(self, name: str) -> Material:
        """A material. OBJ cannot say which side of a face shows, so both do."""
        if name not in self._built:
            self._built[name] = Material(name or "default", (_GREY, _GREY, _GREY, 1.0), double_sided=True)
            if name in self._stated:
                self._built[name] = self._build(self._built[name], self._stated[name])
            elif name and self._stated:
                problem, fix = "is not in the MTL file", "Add it there. Until then it is drawn in grey."
                self._sources.warnings.append(str(self._sources.error(f'material "{name}"', problem, fix)))
        return self._built[name]

    def mapped(self, name: str, uvs: F64) -> F64:
        """Texture coordinates, v downward, after the scale and offset of a material's texture."""
        values = self._stated[name].values if name in self._stated else {}
        found = _Map.parse(values.get("map_kd") or values.get("map_d", ""))
        (su, sv), (ou, ov) = found.scale, found.offset
        return uvs * (su, sv) + (ou, 1 - sv - ov)

    def _build(self, plain: Material, stated: _Statements) -> Material:
        def numbers(keyword: str, default: float) -> list[float]:
            try:
                found = [float(word) for word in stated.values.get(keyword, str(default)).split()]
            except ValueError:
                found = [math.nan]
            if not all(map(math.isfinite, found)):
                raise self._sources.error(
                    f'{stated.file.name}: "{plain.name}"', f"its {keyword} is not a number"
                )
            return [min(max(number, 0.0), 1.0) for number in found]

        def image(keyword: str) -> Texture | None:
            if keyword not in stated.values:
                return None
            name = _Map.parse(stated.values[keyword]).name
            return self._sources.texture(f"{stated.file.name}: {keyword}", name, folder=stated.file.parent)

        texture, mask = image("map_kd"), image("map_d")
        # As in Blender, a texture replaces Kd: exporters leave black or grey there.
        r, g, b = (1.0, 1.0, 1.0) if texture else (numbers("kd", _GREY) * 3)[:3]
        alpha = numbers("d", 1)[0] or 1.0  # Exporters that mean "no transparency" write 0 too.
        material = replace(
            plain, colour=(r, g, b, alpha), texture=_masked(texture, mask) if mask else texture
        )
        if _Map.parse(stated.values.get("map_kd", "")).clamp:
            material = replace(material, wrap=("clamp", "clamp"))
        if material.texture and material.texture.alpha_range[0] < material.texture.alpha_range[1] / 2:
            return replace(material, alpha_cutoff=0.5 * alpha * material.texture.alpha_range[1])
        return replace(material, alpha_cutoff=blend_cutoff(material), blend=True) if alpha < 1 else material


def _masked(texture: Texture | None, mask: Texture) -> Texture:
    """One RGBA texture, whose alpha is the mask's own or else its brightness."""
    if mask is texture:
        return mask
    colour = texture.pixels if texture else np.full((1, 1, 4), 255, np.uint8)
    alpha = mask.pixels[..., 3 if mask.alpha_range[0] < 1 else 0]
    height, width = np.maximum(colour.shape[:2], alpha.shape)
    pixels, alpha = (
        image[np.arange(height) * image.shape[0] // height][:, np.arange(width) * image.shape[1] // width]
        for image in (colour, alpha)
    )
    pixels[..., 3] = alpha
    return Texture.from_pixels(pixels)
