"""A shaded picture of the world from above, with a legend. It needs no OpenGL."""

import math
from collections import Counter
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scatter_studio.arrays import F32, I32, U8
from scatter_studio.exporters.meshes import prop_meshes
from scatter_studio.exporters.world import World
from scatter_studio.jit import kernel
from scatter_studio.progress import silent

if TYPE_CHECKING:
    from scatter_studio.session import Session

type Colour = tuple[int, int, int]

# Near enough to nature to read as a landscape, and far enough apart to tell in a legend.
_KNOWN: dict[str, Colour] = {
    "pine": (16, 84, 72), "tree": (58, 140, 48), "birch": (196, 214, 70), "snag": (92, 60, 84),
    "bush": (112, 176, 120), "fern": (40, 176, 150), "grass": (168, 200, 110), "flower": (236, 104, 176),
    "reed": (214, 176, 60), "boulder": (72, 78, 96), "rock": (170, 176, 190), "pebble": (120, 108, 98),
    "driftwood": (226, 150, 96), "log": (130, 78, 36), "mushroom": (222, 56, 48),
}  # fmt: skip
_OTHERS: list[Colour] = [
    (245, 130, 48), (145, 60, 190), (60, 120, 230), (250, 220, 40), (70, 220, 235), (150, 20, 50),
    (220, 190, 255), (20, 30, 120), (250, 250, 250), (255, 180, 170), (20, 20, 20), (150, 255, 170),
]  # fmt: skip
_PAPER, _INK, _FAINT = (30, 32, 36), (232, 234, 238), (150, 156, 166)
_FALLBACK_FONTS = ("NotoSansCJK-Regular.ttc", "Arial Unicode.ttf", "msyh.ttc", "DejaVuSans.ttf", "arial.ttf")


def draw_map(session: Session, title: str, side: int = 1200, layers: set[str] | None = None) -> U8:
    """(rows, columns, 3) sRGB: the terrain, `side` pixels along its longer side and north up, then the legend."""
    world = World(session, layers)
    ground = world.terrain.shaded(side, world.altitude_range).astype(np.float32)
    ground += (ground.mean(axis=2, keepdims=True) + 45 - ground) * 0.35  # Paler, so that the props stand out.
    names = world.categories.table
    others = [name for name in names if name not in _KNOWN]
    colours = [_KNOWN.get(name) or _OTHERS[others.index(name) % len(_OTHERS)] for name in names]
    counts = _draw_props(world, ground, np.array(colours, np.float32).reshape(-1, 3))
    legend = [(names[n], colours[n], count) for n, count in counts.most_common()]
    width, depth = world.terrain.size
    notes = [f"{len(world.rows):,} props", f"{width:,g} x {depth:,g} m, north up", f"seed {session.seed}"]
    picture = Image.fromarray(np.rint(ground).clip(0, 255).astype(np.uint8))
    return np.asarray(_with_legend(picture, side / max(width, depth), title, notes, legend))


def _draw_props(world: World, ground: F32, colours: F32) -> Counter[int]:
    """Each prop is a disc as wide as its model, the tallest on top. Returns each category's count."""
    extents = [np.ptp(mesh.bounds, axis=0) for mesh in prop_meshes(world, silent)]
    size = np.array(world.terrain.size, np.float32)
    per_metre = (np.array(ground.shape[1::-1], np.float32) - 1) / size
    counts = np.zeros(len(colours), int)
    for group in sorted(world.groups(), key=lambda group: extents[group.prop][1]):
        rows, (across, _, along) = slice(group.rows.start, group.rows.stop), extents[group.prop]
        places = np.ascontiguousarray((world.position(rows)[:, ::2] + size / 2) * per_metre)
        radii = world.scale(rows) * np.float32(0.2 * (across + along) * per_metre.max())
        category = world.category(rows)
        _discs(ground, places, radii, category, colours)
        counts += np.bincount(category, minlength=len(colours))
    return Counter(dict(enumerate(counts.tolist())))


@kernel
def _discs(picture: F32, places: F32, radii: F32, category: I32, colours: F32) -> None:
    """Smooth discs, lit from the north-west. One below a pixel is drawn at that size, and fainter."""
    for n in range(len(radii)):
        x, y, radius = places[n, 0], places[n, 1], max(radii[n], 0.7)
        strength = max(radii[n] / radius, 0.45)
        relief = min(max(radius - 1.0, 0.0), 1.0)
        reach = 1.3 * radius + 1.0
        for row in range(max(int(y - radius), 0), min(int(y + reach) + 1, picture.shape[0])):
            for column in range(max(int(x - radius), 0), min(int(x + reach) + 1, picture.shape[1])):
                east, south = column - x, row - y
                cover = min(max(radius + 0.5 - math.sqrt(east**2 + south**2), 0.0), 1.0) * strength
                beside = math.sqrt((east - 0.3 * radius) ** 2 + (south - 0.3 * radius) ** 2)
                shadow = 1.0 - 0.3 * relief * min(max(radius + 0.5 - beside, 0.0), 1.0)
                light = 1.0 - 0.2 * relief * (east + south) / radius
                for channel in range(3):
                    under = picture[row, column, channel] * shadow
                    picture[row, column, channel] = (
                        under + (colours[category[n], channel] * light - under) * cover
                    )


def _font(text: str, size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own font, which is the same everywhere but has only ASCII; else one of the system's."""
    for name in () if text.isascii() else _FALLBACK_FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size * 0.92)
    return ImageFont.load_default(size)


def _with_legend(
    picture: Image.Image,
    per_metre: float,
    title: str,
    notes: list[str],
    legend: list[tuple[str, Colour, int]],
) -> Image.Image:
    line = max(20, max(picture.size) // 42)
    panel = 11 * line
    to_a_column = max(picture.height // line - 10, 30, math.ceil(len(legend) / 6))
    columns = max(1, math.ceil(len(legend) / to_a_column))
    height = max(picture.height, (min(len(legend), to_a_column) + 10) * line)
    page = Image.new("RGB", (picture.width + columns * panel, height), _PAPER)
    page.paste(picture, (0, (height - picture.height) // 2))
    pen, left = ImageDraw.Draw(page), picture.width + line

    def write(
        x: float, y: float, text: str, room: float, colour: Colour, size: float = 0.62, end: str = "l"
    ) -> None:
        text = " ".join(text.split())[:100]
        font = _font(text, size * line)
        while len(text) > 4 and pen.textlength(text, font) > room:
            text = f"{text[:-4]}..."
        pen.text((x, y * line), text, colour, font, anchor=f"{end}m")

    write(left, 1.3, title, 9 * line, _INK, size=0.9)
    for n, note in enumerate(notes):
        write(left, 2.6 + n * 0.9, note, 9 * line, _FAINT)
    for n, (name, colour, count) in enumerate(legend):
        x, y = left + n // to_a_column * panel, 6 + n % to_a_column
        pen.rounded_rectangle(
            (x, (y - 0.3) * line, x + 0.6 * line, (y + 0.3) * line), line // 8, colour, _FAINT
        )
        write(x + line, y, name, 4.8 * line, _INK)
        write(x + 9 * line, y, f"{count:,}", 4 * line, _FAINT, end="r")

    longest = 9 * line / per_metre
    ten = 10 ** math.floor(math.log10(longest))
    metres = max(step * ten for step in (1, 2, 5) if step * ten <= longest)
    right, base = left + metres * per_metre, height - line
    pen.line([(left, base - line / 4), (left, base), (right, base), (right, base - line / 4)], _INK, 2)
    write(left, height / line - 1.9, f"{metres:,g} m", 9 * line, _INK)
    return page
