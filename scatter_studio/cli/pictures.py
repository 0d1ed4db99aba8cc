"""The commands that draw: `demo`, `render` and `map`."""

from itertools import count
from pathlib import Path
from statistics import median, median_low
from typing import cast

from scatter_studio.arrays import U8
from scatter_studio.cli import console
from scatter_studio.cli.inputs import session_file
from scatter_studio.errors import ScatterError
from scatter_studio.exporters import check_target, chosen_layers, export
from scatter_studio.files import read_bytes
from scatter_studio.images import write_image
from scatter_studio.naming import SESSION_SUFFIX, title_of
from scatter_studio.session import Session, demo_session

type Point = tuple[float, float, float]

_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp", ".tga")


def write_demo(folder: Path) -> None:
    saved, model, picture = (folder / f"demo{suffix}" for suffix in (SESSION_SUFFIX, ".glb", ".png"))
    session = demo_session()
    _set_aside(saved, session)
    session.save(saved, overwrite=True)
    console.say(f"wrote {saved}: {session.count:,} instances")
    with console.progress_bar("Exporting") as progress:
        export(session, model, terrain=True, progress=progress)
    console.say(f"wrote {model}")
    write_image(picture, _demo_picture(session))
    console.say(f"wrote {picture}")
    console.warn(*console.warnings_of(session))


def _demo_picture(session: Session) -> U8:
    try:
        from scatter_studio.render.offscreen import render_session

        return render_session(session, size=(1280, 720))[0]
    except ScatterError as error:
        from scatter_studio.exporters.review_map import draw_map

        console.warn(f"the picture is the map, not the 3D view. {error}")
        return draw_map(session, "demo")


def _set_aside(path: Path, demo: Session) -> None:
    """Someone may have gone on painting in the demo that an earlier run wrote."""
    if path.is_file() and demo.digest().encode() not in read_bytes(path):
        names = (path.with_name(f"demo-{n}{SESSION_SUFFIX}") for n in count(2))
        kept = path.rename(next(name for name in names if not name.exists()))
        console.warn(f"{path} held another world than the demo's, and is now {kept}.")


def _open(path: Path, picture: Path) -> Session:
    if picture.suffix.lower() not in _SUFFIXES:
        raise ScatterError(f"{picture}: is not the name of a picture. End it in .png or .jpg.")
    with console.progress_bar(str(path)) as progress:
        session = Session.load(session_file(path), progress=progress)
    check_target(session, picture)
    return session


def write_render(
    path: Path,
    picture: Path,
    eye: Point | None,
    target: Point | None,
    size: tuple[int, int],
    frames: int,
    quality: str,
    hour: float | None,
    as_json: bool,
) -> None:
    from scatter_studio.render.offscreen import render_session
    from scatter_studio.render.settings import DEFAULT_HOUR, QualityName, Settings

    if eye is not None and eye == target:
        raise ScatterError("--eye and --target are the same point. Move one of them.")
    settings = Settings(cast(QualityName, quality.lower()), DEFAULT_HOUR if hour is None else hour)
    session = _open(path, picture)
    pixels, stats = render_session(
        session,
        eye=eye,
        target=target,
        size=size,
        frames=frames,
        quality=settings.quality,
        hour=settings.hour,
    )
    write_image(picture, pixels)
    console.warn(*console.warnings_of(session))
    drawn, calls = median_low(s.drawn for s in stats), median_low(s.draw_calls for s in stats)
    triangles, frame_ms = median_low(s.triangles for s in stats), median(s.frame_ms for s in stats)
    if as_json:
        counts = {"instances": session.count, "drawn": drawn, "drawCalls": calls, "triangles": triangles}
        times = {"cullMs": round(median(s.cull_ms for s in stats), 4), "frameMs": round(frame_ms, 4)}
        console.say_json(counts | times | {"frames": len(stats), "output": str(picture)})
    else:
        console.say(
            f"wrote {picture}: {drawn:,} of {session.count:,} instances in {calls} draw calls, "
            f"{triangles:,} triangles, {frame_ms:.0f} ms a frame"
        )


def write_map(path: Path, picture: Path, side: int, layers: list[str] | None) -> None:
    from scatter_studio.exporters.review_map import draw_map

    session = _open(path, picture)
    write_image(picture, draw_map(session, title_of(path), side, chosen_layers(session, layers)))
    console.warn(*console.warnings_of(session))
    console.say(f"wrote {picture}")
