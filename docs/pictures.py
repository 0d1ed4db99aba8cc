"""Draws the manual's pictures, but for the screenshots. Run `python -m docs.pictures`."""

from contextlib import chdir
from dataclasses import replace
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageDraw

import scatter_studio as ss
from docs.generate import ROOT, RULES
from scatter_studio.exporters.review_map import draw_map
from scatter_studio.render.offscreen import render_session
from scatter_studio.render.thumbnails import thumbnail
from scatter_studio.session.demo import demo_session

IMAGES = ROOT / "docs" / "images"
_TILE, _CAPTION = 170, 26


def save(picture, name):
    picture.convert("RGB").save(IMAGES / name, quality=84)


def view(session, eye, target, size):
    """`eye` and `target` give their heights above the ground."""
    eye, target = ((x, np.fmax(session.terrain.height(x, z), 0) + up, z) for x, up, z in (eye, target))
    pixels = render_session(session, eye, target, (2 * size[0], 2 * size[1]))[0]
    return Image.fromarray(pixels).resize(size, Image.Resampling.LANCZOS)


def sheet(props, columns):
    """A grid of thumbnails, from (caption, prop) pairs."""
    rows = -(-len(props) // columns)
    page = Image.new("RGBA", (columns * _TILE, rows * (_TILE + _CAPTION) + 8), (206, 216, 224))
    for n, (caption, prop) in enumerate(props):
        x, y = n % columns * _TILE, n // columns * (_TILE + _CAPTION) + 8
        page.alpha_composite(Image.fromarray(thumbnail(prop, _TILE)), (x, y))
        ImageDraw.Draw(page).text((x + _TILE / 2, y + _TILE + 2), caption, "#223", anchor="ma", font_size=14)
    return page


def rules():
    with TemporaryDirectory() as folder, chdir(folder):
        rings = np.hypot(*np.mgrid[-256:256, -256:256]) % 80 > 50
        Image.fromarray(rings.astype(np.uint8) * 255).save("rings.png")
        for rule in RULES:
            session = ss.Session()
            session.fill({"densityPerM2": rule.density, "picks": rule.picks})
            save(view(session, rule.eye, rule.target, (720, 320)), rule.picture.removeprefix("images/"))


def models():
    kit = ss.Catalog.starter()
    heights = {name: kit.prop(name).bounds[1][1] for name in kit.ids}
    tallest_first = sorted(heights, key=heights.get, reverse=True)
    save(
        sheet([(f"{name}, {heights[name]:.2g} m", kit.prop(name)) for name in tallest_first], 7),
        "starter-kit.jpg",
    )
    levels = []
    for name in "pine-a", "birch-a", "tree-a", "boulder-a", "grass-a", "flower-b":
        (part,) = kit.prop(name).parts
        for lod, triangles in enumerate(part.lods):
            alone = replace(part, positions=part.positions_at(lod), lods=(triangles,) * 3)
            levels.append((f"LOD{lod}: {len(triangles):,} triangles", ss.Prop(name, (alone,))))
    save(sheet(levels, 6), "lods.jpg")


def worlds():
    demo = demo_session()
    save(Image.fromarray(draw_map(demo, "demo", 900)), "map.jpg")
    save(view(demo, (-112, 5, 128), (-135, 9, 20), (1440, 560)), "lake.jpg")
    strip = Image.new("RGB", (3 * 512, 512))
    for n, kind in enumerate(("island", "hills", "mountains")):
        strip.paste(Image.fromarray(ss.Terrain.generate(kind, "misty valley").shaded(512)), (512 * n, 0))
    save(strip, "generated-terrains.jpg")


if __name__ == "__main__":
    rules()
    models()
    worlds()
