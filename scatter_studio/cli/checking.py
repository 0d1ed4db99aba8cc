"""`check`: tells what kind of file each one is, validates it, and prints what it would do."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Literal

from scatter_studio.cli import console, findings
from scatter_studio.cli.inputs import known_preset, session_file
from scatter_studio.errors import ScatterError
from scatter_studio.files import read_json
from scatter_studio.naming import is_session
from scatter_studio.props import Catalog
from scatter_studio.props.scanning import MODEL_SUFFIXES, models_in, not_a_model
from scatter_studio.scatter import Preset
from scatter_studio.session import Session
from scatter_studio.terrain import SUFFIXES as HEIGHTMAP_SUFFIXES

type Kind = Literal["preset", "catalog", "session"]

_TELLTALE_KEYS: dict[str, Kind] = {
    "events": "session",
    "picks": "preset",
    "densityPerM2": "preset",
    "props": "catalog",
    "terrain": "session",
    "seed": "session",
}
_OTHER_MODELS = (".fbx", ".blend", ".dae", ".usd", ".usda", ".usdc", ".usdz")


def check_files(files: Sequence[Path], session: Path | None, as_json: bool) -> int:
    """Returns the exit status: the worst of the files'. A bad one does not stop the rest."""
    testbed = cache(lambda: Session.load(session_file(session)) if session else Session())
    if session:
        console.warn(*testbed().warnings)
    status = console.DONE
    for n, file in enumerate(files):
        try:
            found = _check(file, testbed, f"the terrain of {session}" if session else "the demo terrain")
        except ScatterError as error:
            console.complain(str(error))
            if as_json:
                console.say_json({"file": str(file), "ok": False, "error": str(error)})
            status = console.BAD_INPUT
            continue
        console.warn(*found.warnings)
        if as_json:
            verdict = {"ok": not found.problems, "problems": found.problems, "warnings": found.warnings}
            console.say_json({"file": str(file), **found.figures, **verdict})
        else:
            lines = [*found.lines, *(f"PROBLEM: {problem}" for problem in found.problems)]
            console.say(("\n" if n else "") + f"{file}: " + "\n  ".join(lines))
        status = max(status, console.DIFFERENT if found.problems else console.DONE)
    return status


def _check(file: Path, testbed: Callable[[], Session], place: str) -> findings.Findings:
    if not file.exists() and not file.suffix and len(file.parts) == 1:
        file = known_preset(file.name)
    match _kind(file):
        case "preset":
            return findings.of_preset(Preset.load(file), testbed(), place)
        case "catalog":
            return findings.of_catalog(Catalog.load(file))
        case "session":
            return findings.of_session(Session.load(file))


def _kind(file: Path) -> Kind:
    """By its keys, even misspelt ones, so that the error comes from the right kind's rules."""
    suffix = file.suffix.lower()
    if file.is_dir() and any(file.glob("*.json")) and not models_in(file):
        raise ScatterError(
            f"{file}: has no models in it. To check its other files, name them: {file / '*.json'}"
        )
    if file.is_dir() or suffix in MODEL_SUFFIXES:
        return "catalog"
    if suffix in _OTHER_MODELS:
        raise not_a_model(file)
    if suffix in HEIGHTMAP_SUFFIXES:
        raise ScatterError(
            f"{file}: is not a preset, a catalog or a session. To try a heightmap, use: replay SESSION --terrain FILE"
        )
    if is_session(file):
        return "session"
    data = read_json(file)[0]
    keys = list(data) if isinstance(data, dict) else []
    for likeness in (1, 0.7):
        for key, kind in _TELLTALE_KEYS.items():
            if get_close_matches(key, keys, cutoff=likeness):
                return kind
    raise ScatterError(
        f'{file}: is not a preset, a catalog or a session. It should be an object with "picks", "props" or "events".'
    )
