"""Unity and Unreal: a table in the engine's frame and units, the props, and a script that imports them."""

from importlib.resources import files

from scatter_studio.exporters import frames, heightmap
from scatter_studio.exporters.gltf import add_models
from scatter_studio.exporters.meshes import prop_meshes
from scatter_studio.exporters.names import fingerprint, identifier
from scatter_studio.exporters.output import Output
from scatter_studio.exporters.tables import write_engine_table
from scatter_studio.exporters.world import World
from scatter_studio.progress import Progress, portion


def write_unity(world: World, output: Output, progress: Progress) -> None:
    folder = _write_data(world, output, "unity", frames.UNITY, ".raw", progress)
    # Two exports in one project need two classes.
    name = f"Import_{identifier(output.stem)}"
    if name != f"Import_{output.stem}":
        name += f"_{fingerprint(output.stem)}"
    script = _script("ImportScatter.cs", output).replace("ImportScatter", name, 1)
    output.add(f"{folder}/Editor/{name}.cs", script.encode())


def write_unreal(world: World, output: Output, progress: Progress) -> None:
    folder = _write_data(world, output, "unreal", frames.UNREAL, ".png", progress)
    output.add(f"{folder}/import_scatter.py", _script("import_scatter.py", output).encode())


def _write_data(
    world: World,
    output: Output,
    engine: heightmap.Target,
    frame: frames.Frame,
    suffix: str,
    progress: Progress,
) -> str:
    """Everything but the script. Returns the companions' folder."""
    folder = f"{output.stem}_{engine}"
    add_models(output, f"{folder}/props", prop_meshes(world, portion(progress, 0, 2)))
    if world.with_terrain:
        data, figures = heightmap.encode(world.terrain, engine, png=suffix == ".png")
        output.add(f"{folder}/heightmap{suffix}", data)
        output.add(f"{folder}/heightmap{suffix}.json", figures)
    write_engine_table(world, output, frame, portion(progress, 1, 2))
    return folder


def _script(name: str, output: Output) -> str:
    """A script with the export's name, and its table's, filled in as literals that C# and Python both read."""

    def literal(text: str) -> str:
        return '"' + "".join(map(_escape, text)) + '"'

    script = files(__package__).joinpath(f"scripts/{name}").read_text("utf-8")
    script = script.replace('"TABLE_FILE"', literal(output.main.name), 1)
    return script.replace('"EXPORT_NAME"', literal(output.stem), 1)


def _escape(letter: str) -> str:
    if letter in "-_. " or (letter.isascii() and letter.isalnum()):
        return letter
    return f"\\u{ord(letter):04x}" if ord(letter) <= 0xFFFF else f"\\U{ord(letter):08x}"
