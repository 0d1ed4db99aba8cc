"""The commands and their options. The work is done in the modules that they import when they run."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Exit, Option

from scatter_studio.cli import values
from scatter_studio.cli.console import say
from scatter_studio.errors import ScatterError
from scatter_studio.exporters.formats import FORMATS
from scatter_studio.naming import seed_from

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,  # Plain help starts sooner, and square brackets in users' names stay as they are.
    pretty_exceptions_enable=False,
    subcommand_metavar="[SESSION] | COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

SessionPath = Annotated[Path, Argument(metavar="SESSION", help="A *.scatter.json file.", show_default=False)]
Picture = Annotated[Path, Option("-o", "--output", metavar="PNG", help="The picture to write: .png or .jpg.")]
Layers = Annotated[
    list[str] | None, Option("--layer", metavar="NAME", help="Take only this layer. May be repeated.")
]


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"scatter-studio {version('scatter-studio')}")
        raise Exit


@app.callback()
def _root(
    version: Annotated[
        bool, Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Paint trees, rocks and grass on terrain, and replay the world bit for bit.

    With no command it opens the editor, on SESSION or on the demo world.

    Exit status: 0 done, 1 a check or --verify found a difference, 2 bad input.
    """


@app.command()
def edit(session: Annotated[Path | None, Argument(metavar="[SESSION]", show_default=False)] = None) -> None:
    """Open the editor. The word "edit" may be left out."""
    if session is not None and not session.is_file():
        raise ScatterError(f"{session}: there is no such session file. Check the path.")
    from scatter_studio.editor import run

    raise Exit(run(session))


@app.command()
def demo(folder: Annotated[Path, Argument(metavar="DIR", help="Where to write.")] = Path("demo")) -> None:
    """Write the demo session, its .glb and a picture. Needs no display."""
    from scatter_studio.cli.pictures import write_demo

    write_demo(folder)


@app.command()
def replay(
    sessions: Annotated[list[Path], Argument(metavar="SESSION...", help="*.scatter.json files.")],
    outputs: Annotated[
        list[str] | None,
        Option(
            "-o", "--output", metavar="OUT",
            help="Export here. May be repeated. {name} and {seed} stand for each world's own.",
        ),
    ] = None,
    formats: Annotated[
        list[str] | None,
        Option(
            "-f", "--format", metavar="FORMAT",
            help=f"Where the suffix does not say it; once, or once for each -o. One of: {', '.join(FORMATS)}.",
        ),
    ] = None,
    layers: Layers = None,
    with_terrain: Annotated[
        bool, Option("--with-terrain", help="Export the ground too, in the formats that can hold it.")
    ] = False,
    cell: Annotated[
        float | None, Option(metavar="METRES", help="The side of the squares that glTF and Godot cull by.")
    ] = None,
    seed: Annotated[
        list[str] | None, Option(metavar="S", help="Use this seed, a number or any text. May be repeated.")
    ] = None,
    seeds: Annotated[str | None, Option(metavar="FIRST..LAST", help="Make a world for each seed.")] = None,
    terrain: Annotated[
        Path | None,
        Option(metavar="FILE", help="Use this heightmap. By default it takes the place and scale of the session's."),
    ] = None,
    terrain_size: Annotated[str | None, Option(metavar="WxD", help="That heightmap's size in metres.")] = None,
    height_range: Annotated[
        str | None, Option(metavar="LOW,HIGH", help="Metres at that heightmap's black and white.")
    ] = None,
    water_level: Annotated[float | None, Option(metavar="METRES", help="That heightmap's water level.")] = None,
    refit: Annotated[
        bool, Option("--refit", help="Let presets' percentages follow the terrain, not the saved altitude range.")
    ] = False,
    catalog: Annotated[
        Path | None, Option(metavar="PATH", help="Use this catalog file or folder of models.")
    ] = None,
    presets: Annotated[
        list[str] | None,
        Option(
            "--preset", metavar="[ID=]FILE",
            help="Use this file for the preset ID, by default the file's own name. FILE may be a known preset's id. "
            "May be repeated.",
        ),
    ] = None,
    jobs: Annotated[
        int, Option("-j", "--jobs", min=0, metavar="N", help="Worlds to make at once; 0 for one to a core.")
    ] = 1,
    verify: Annotated[bool, Option("--verify", help="Compare each world with its saved digest.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each world.")] = False,
) -> None:  # fmt: skip
    """Replay sessions, and export or verify them."""
    from scatter_studio.cli import batch, planning

    swap = planning.Substitutes(
        terrain=terrain,
        size=values.pair("--terrain-size", terrain_size, "WxD", "1024x1024"),
        height_range=values.pair("--height-range", height_range, "LOW,HIGH", "0,240"),
        water_level=water_level,
        refit=refit,
        catalog=catalog,
        presets=planning.preset_files(presets or ()),
    )
    all_seeds = [*map(seed_from, seed or ()), *(values.seed_range(seeds) if seeds is not None else ())]
    options = planning.Options(swap, tuple(layers) if layers else None, with_terrain, cell, verify)
    raise Exit(
        batch.run(planning.plan(sessions, all_seeds, outputs or [], formats or [], options), jobs, as_json)
    )


@app.command()
def render(
    session: SessionPath,
    output: Picture,
    eye: Annotated[str | None, Option(metavar="X,Y,Z", help="Where the camera is, in metres.")] = None,
    target: Annotated[str | None, Option(metavar="X,Y,Z", help="What it looks at.")] = None,
    size: Annotated[str, Option(metavar="WxH", help="In pixels.")] = "1280x720",
    frames: Annotated[
        int, Option(min=1, max=100_000, metavar="N", help="Turn the view through a full circle in N frames.")
    ] = 1,
    quality: Annotated[str, Option(metavar="LEVEL", help="auto, low, medium or high.")] = "auto",
    hour: Annotated[float | None, Option(metavar="H", help="The time of day, from 0 to 24.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the medians of the frames' figures.")] = False,
) -> None:
    """Draw the viewport's picture. Needs OpenGL, but no display."""
    view = values.point("--eye", eye), values.point("--target", target), values.picture_size(size, 8192)
    from scatter_studio.cli.pictures import write_render

    write_render(session, output, *view, frames, quality, hour, as_json)


@app.command("map")
def map_(
    session: SessionPath,
    output: Picture,
    size: Annotated[
        int, Option(min=64, max=8192, metavar="PIXELS", help="Along the terrain's longer side.")
    ] = 1200,
    layers: Layers = None,
) -> None:
    """Draw the world from above, with a legend. Needs no OpenGL."""
    from scatter_studio.cli.pictures import write_map

    write_map(session, output, size, layers)


@app.command()
def check(
    files: Annotated[
        list[Path],
        Argument(
            metavar="FILE...", help="Presets, catalogs, folders of models, sessions or built-in presets' ids."
        ),
    ],
    session: Annotated[
        Path | None,
        Option(
            "--session", metavar="SESSION", help="Try presets on its terrain and catalog, not the demo's."
        ),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each file.")] = False,
) -> None:
    """Validate and explain presets, catalogs and sessions."""
    from scatter_studio.cli.checking import check_files

    raise Exit(check_files(files, session, as_json))


@app.command()
def schema(kind: Annotated[str, Argument(metavar="preset|catalog|session", show_default=False)]) -> None:
    """Print a kind of file's JSON Schema."""
    from scatter_studio.cli.schemas import schema_text

    say(schema_text(kind))
