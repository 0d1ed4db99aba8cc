"""Makes one world of a `replay`, in this process or in a worker."""

import re
from pathlib import Path

from scatter_studio.cli.console import warnings_of
from scatter_studio.cli.inputs import session_file
from scatter_studio.cli.outcome import Failure, Result
from scatter_studio.cli.planning import Job, Substitutes
from scatter_studio.errors import ScatterError
from scatter_studio.exporters import export
from scatter_studio.files import read_json, validate
from scatter_studio.progress import Progress, portion, silent
from scatter_studio.props import Catalog
from scatter_studio.scatter import Preset
from scatter_studio.session import Session
from scatter_studio.session.file import parse
from scatter_studio.terrain import Terrain, TerrainSource

_WHOLE_NUMBERS = {".png", ".raw", ".r16"}  # Heightmaps that need a range to be in metres.
_REFIT = "Refit the altitude range"


def make(job: Job, progress: Progress = silent) -> Result | Failure:
    """Bad input is a `Failure`, so that the other worlds go on."""
    try:
        return _make(job, progress)
    except (ScatterError, OSError) as error:
        return Failure(str(error))
    except MemoryError:
        return Failure("there is not enough memory for this world. Try fewer --jobs.")


def _make(job: Job, progress: Progress) -> Result:
    options, swap, steps = job.options, job.options.swap, 1 + len(job.outputs)
    session = Session.load(
        session_file(job.session),
        seed=job.seed,
        terrain=_terrain(job.session, swap),
        refit=swap.refit,
        catalog=Catalog.load(swap.catalog) if swap.catalog else None,
        presets={name: Preset.load(file) for name, file in swap.presets},
        progress=portion(progress, 0, steps),
    )
    if options.verify and not session.saved_digest:
        raise ScatterError(
            f"{job.session}: has no digest to verify against. Save it once from the editor or from Python."
        )
    placements = session.placements  # Held, so that the digest and each export share one copy.
    digest = session.digest()
    matches = digest == session.saved_digest if options.verify else None
    written = []
    for n, (path, format) in enumerate(job.outputs if matches is not False else (), 1):
        files = export(
            session,
            path,
            format=format,
            layers=options.layers,
            terrain=options.with_terrain,
            cell=options.cell,
            progress=portion(progress, n, steps),
        )
        written.append(files[0])
    report = session.report
    return Result(
        seed=session.seed,
        instances=len(placements),
        placed=report.placed,
        rejected=report.rejected,
        account=str(report),
        digest=digest,
        saved_digest=session.saved_digest if options.verify else None,
        written=tuple(written),
        warnings=tuple(text.replace(_REFIT, f"{_REFIT} with --refit") for text in warnings_of(session)),
    )


def _terrain(session: Path, swap: Substitutes) -> Terrain | None:
    """The other heightmap, in the place of the session's: at its size, scale and water level unless told."""
    if not swap.terrain:
        return None
    data, text = read_json(session)
    old, suffix = parse(data, str(session), text).terrain or TerrainSource(), swap.terrain.suffix.lower()
    if old.file:
        old_suffix = Path(old.file).suffix.lower()
        kept = {"size", "water_level"}
        if suffix == old_suffix:  # Surely another export from the same tool.
            kept |= {"height_range", "encoding", "nodata", "flip_x", "flip_z", "raw_type", "byte_order"}
        elif {suffix, old_suffix} <= _WHOLE_NUMBERS:
            kept.add("height_range")
        settings = {name: getattr(old, name) for name in kept}
    else:
        made = old.open(session.parent)
        settings = {"size": made.size, "water_level": made.water_level}
        if suffix in _WHOLE_NUMBERS:
            settings["height_range"] = made.height_range
    told = {"size": swap.size, "height_range": swap.height_range, "water_level": swap.water_level}
    settings |= {name: value for name, value in told.items() if value is not None}
    try:
        return validate(TerrainSource, settings | {"file": swap.terrain}, "--terrain").open(Path())
    except ScatterError as error:
        raise ScatterError(_in_options(str(error))) from error


def _in_options(message: str) -> str:
    """A heightmap's error names keys of the session file, and only some of those are options here."""
    message = message.replace("heightRange (height_range in Python)", "--height-range")
    if re.search(r"\s(encoding|heightRange|nodata|rawSize|rawType|byteOrder)\b", message):
        message += (
            ' To choose those settings, name this file in the session\'s "terrain", in place of --terrain.'
        )
    return message
