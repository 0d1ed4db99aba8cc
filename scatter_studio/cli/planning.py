"""Turns `replay`'s arguments into a list of worlds to make, and refuses a bad list before any work."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from scatter_studio.errors import ScatterError
from scatter_studio.exporters.formats import format_for
from scatter_studio.exporters.names import file_name
from scatter_studio.naming import title_of

type Seed = int | str


@dataclass(frozen=True)
class Substitutes:
    """What to use in place of the session's own."""

    terrain: Path | None = None
    size: tuple[float, float] | None = None
    height_range: tuple[float, float] | None = None
    water_level: float | None = None
    refit: bool = False
    catalog: Path | None = None
    presets: tuple[tuple[str, Path], ...] = ()
    """Each preset's id, and the file to use for it."""


@dataclass(frozen=True)
class Options:
    """What all the worlds of a run share."""

    swap: Substitutes
    layers: tuple[str, ...] | None
    with_terrain: bool
    cell: float | None
    verify: bool


@dataclass(frozen=True)
class Job:
    """One world."""

    session: Path
    seed: Seed | None
    """None for the session's own."""
    outputs: tuple[tuple[Path, str], ...]
    """Each export's path and format."""
    options: Options

    def __str__(self) -> str:
        return str(self.session) if self.seed is None else f"{self.session} (seed {self.seed})"


def preset_files(arguments: Iterable[str]) -> tuple[tuple[str, Path], ...]:
    """From `ID=FILE`, or `FILE` for the preset with the same id. A known preset's id may stand for its file."""
    files: dict[str, Path] = {}
    for argument in arguments:
        name, equals, file = argument.partition("=")
        if not equals or Path(argument).is_file():
            name, file = Path(argument).stem, argument
        path = _preset_file(file)
        if files.setdefault(name, path) != path:
            raise ScatterError(f'--preset: "{name}" is replaced twice. Keep one.')
    return tuple(files.items())


def _preset_file(text: str) -> Path:
    path = Path(_at_home(text))
    if path.is_file() or path.suffix or len(path.parts) != 1:
        return path
    from scatter_studio.cli.inputs import known_preset  # It loads numba, which a plan otherwise does without.

    return known_preset(text, "--preset")


def _at_home(text: str) -> str:
    """Shells leave a `~` alone inside quotes and after `=`, and it would become a folder of that name."""
    return f"{Path.home()}{text[1:]}" if text.startswith(("~/", f"~{os.sep}")) else text


def plan(
    sessions: Sequence[Path], seeds: Sequence[Seed], outputs: list[str], formats: list[str], options: Options
) -> list[Job]:
    """A job for each session with each seed, in that order."""
    _check_options(options, bool(seeds))
    if (formats and len(formats) not in (1, len(outputs))) or (formats and not outputs):
        raise ScatterError(
            "--format: give it once for all the outputs, or once for each -o in the same order."
        )
    named: list[str | None] = [*formats] if len(formats) > 1 else [next(iter(formats), None)] * len(outputs)
    for pattern in outputs:
        if pattern == "-":
            raise ScatterError("-o -: an export cannot go to standard output. Give the name of a file.")
        for field in set(re.findall(r"\{\w*(?::\w*)?\}", pattern)):
            if not _FIELD.fullmatch(field):
                raise ScatterError(
                    f"-o {pattern}: {field} means nothing here. Use {{name}}, {{seed}} or {{seed:03}}."
                )
    jobs, choices = [], list[Seed | None](seeds) or [None]
    for session in sessions:
        for seed in choices:
            paths = [Path(_fill(_at_home(pattern), session, seed)) for pattern in outputs]
            exports = tuple(
                (path, format_for(path, name).name) for path, name in zip(paths, named, strict=True)
            )
            jobs.append(Job(session, seed, exports, options))
    _check_collisions(jobs)
    return jobs


def _check_options(options: Options, has_seeds: bool) -> None:
    swap = options.swap
    if options.verify and (has_seeds or swap != Substitutes()):
        raise ScatterError(
            "--verify compares a session with its own saved digest, so nothing can be substituted. "
            "Leave out --seed, --seeds, --terrain, --refit, --catalog and --preset, or leave out --verify."
        )
    if not swap.terrain and (swap.size or swap.height_range or swap.water_level is not None):
        raise ScatterError("--terrain-size, --height-range and --water-level describe --terrain. Add that.")
    for path in filter(None, [swap.terrain, swap.catalog, *(file for _, file in swap.presets)]):
        if not path.exists():
            raise ScatterError(f"{path}: does not exist. Check the path.")


_FIELD = re.compile(r"\{name\}|\{seed(?::(0?[1-9])d?)?\}")


def _fill(pattern: str, session: Path, seed: Seed | None) -> str:
    def value(field: re.Match[str]) -> str:
        if field[0] == "{name}":
            return title_of(session).strip(".") or "_"
        chosen = _saved_seed(session) if seed is None else seed
        if isinstance(chosen, int):
            return str(chosen).zfill(int(field[1] or 0))
        return file_name(chosen)

    return _FIELD.sub(value, pattern)


def _saved_seed(session: Path) -> Seed:
    from scatter_studio.files import read_json

    try:
        data = read_json(session)[0]
    except ScatterError:  # It is reported in its turn.
        return 0
    seed = data.get("seed", 0) if isinstance(data, dict) else 0
    return seed if isinstance(seed, int) else str(seed)


def _check_collisions(jobs: list[Job]) -> None:
    """Names that differ only in case count as one, as they do on Windows and macOS."""

    def key(path: Path) -> str:
        return os.path.realpath(path).casefold()

    inputs = {key(session) for session in {job.session for job in jobs}}
    writers: dict[str, Job] = {}
    for job in jobs:
        for path, name in job.outputs:
            main = format_for(path, name).main_file(path)
            if key(main) in inputs:
                raise ScatterError(f"{main}: is one of the sessions. Give the export another name.")
            if (other := writers.get(key(main))) is job:
                raise ScatterError(f"{main}: is named twice. Give each -o its own name.")
            if other:
                raise ScatterError(
                    f"{main}: would be written for both {other} and {job}. Give each world its own name with "
                    '{name} and {seed}, as in -o "out/{name}-{seed}.glb".'
                )
            writers[key(main)] = job
