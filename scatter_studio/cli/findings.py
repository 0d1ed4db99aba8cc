"""What `check` has to say about a valid preset, catalog or session, in words and as JSON."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from scatter_studio.errors import suggestion
from scatter_studio.props import Catalog
from scatter_studio.scatter import Pick, Preset, Report
from scatter_studio.scatter.reasons import listing
from scatter_studio.session import Session
from scatter_studio.wording import counted

_FIELDS = {
    "water": ("aboveWater",),
    "slope": ("slopeM",),
    "altitude": ("altM",),
    "slopeEdge": ("slope",),
    "altitudeEdge": ("alt",),
    "spacing": ("minSpacing", "footprint", "family"),
}
"""How the keys behind a reason start, where that is not the reason itself."""


@dataclass(frozen=True)
class Findings:
    lines: list[str]
    """The first follows the file's name."""
    figures: dict[str, object]
    problems: list[str]
    """Any one of these fails the check."""
    warnings: list[str] = field(default_factory=list)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], words: int = 1) -> list[str]:
    """The first `words` columns are set to the left, and the figures to the right."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if n < words else cell.rjust(width)
            for n, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in (header, *rows)
    ]


def _percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.001 else f"{share:.1%}"


def _account(report: Report) -> dict[str, object]:
    return {"candidates": report.candidates, "placed": report.placed, "rejected": report.rejected}


def of_preset(preset: Preset, session: Session, place: str) -> Findings:
    """From a simulated fill of the session's terrain, which `place` names."""
    catalog = session.catalog
    found = session.explain(_with_known_categories(preset, catalog))
    rows, picks, problems = [], [], []
    for pick in found.picks:
        category = preset.picks[pick.index].category
        name = f"picks[{pick.index}] {category}"
        blamed = pick.blamed if catalog.has(category) else "category"
        if blamed == "category":
            hint = suggestion(category, catalog.categories)
            problems.append(f"{name} can never appear: the catalog has no such category. {hint}")
        elif blamed:
            limits = _limits(preset.picks[pick.index], blamed)
            problems.append(f"{name} can never appear here. The rule to blame is {blamed}{limits}.")
        shares = {
            "groundShare": pick.ground_share,
            "weightShare": pick.weight_share,
            "placedShare": pick.placed_share,
        }
        rows.append([name, *map(_percent, shares.values()), f"{pick.placed:,}"])
        picks.append(
            {
                "index": pick.index,
                "category": category,
                **shares,
                "placed": pick.placed,
                "blamed": blamed,
            }
        )

    sample = f", filling {_percent(found.simulated_share)} of it" if found.simulated_share < 1 else ""
    where_suitable = found.density_achieved / (found.suitable_share or 1)
    lines = [
        f'the preset "{preset.title}", tried on {place}{sample}',
        *_table(["pick", "ground", "weight", "mix", "placed"], rows),
        f"density: {found.density_asked:g} to a square metre asked for; {found.density_achieved:.3g} achieved, "
        f"or {where_suitable:.3g} on the {_percent(found.suitable_share)} of the ground that suits it",
        str(found.report),
    ]
    figures = {
        "kind": "preset",
        "id": preset.id,
        "picks": picks,
        "densityAsked": found.density_asked,
        "densityAchieved": found.density_achieved,
        "suitableShare": found.suitable_share,
        "simulatedShare": found.simulated_share,
    }
    return Findings(lines, figures | _account(found.report), problems, _unknown_families(preset, session))


def _unknown_families(preset: Preset, session: Session) -> list[str]:
    """A misspelt `away` would otherwise pass unseen. It is only a warning, as another preset may have the family."""
    presets = (preset, *session.presets.values())
    known = {*session.catalog.categories, *(pick.kin for other in presets for pick in other.picks)}
    return [
        f'picks[{n}] {pick.category}: {rule} names "{family}", which is no category, and no family in this preset. '
        + suggestion(family, known)
        for n, pick in enumerate(preset.picks)
        for rule, families in (("near", pick.near), ("away", pick.away))
        for family in families
        if family not in known
    ]


def _with_known_categories(preset: Preset, catalog: Catalog) -> Preset:
    """The same rules with any model standing in for an unknown category, so that the rest can be explained."""

    def known(pick: Pick) -> Pick:
        same = {"family": pick.kin, "clump_pattern": pick.clump_pattern or pick.category}
        return (
            pick
            if catalog.has(pick.category)
            else pick.model_copy(update={"category": catalog.categories[0], **same})
        )

    return preset.model_copy(update={"picks": tuple(map(known, preset.picks))})


def _limits(pick: Pick, reason: str) -> str:
    """The pick's own settings for a rule, such as ` (slopeMin 2.5)`."""
    starts = _FIELDS.get(reason, (reason,))
    settings = [f"{key} {value}" for key, value in pick.to_json().items() if key.startswith(starts)]
    return f" ({', '.join(settings)})" if settings else ""


def of_catalog(catalog: Catalog) -> Findings:
    """Every one of the user's models is loaded."""
    entries = sorted(catalog.own, key=lambda entry: (entry.category, entry.id))
    for entry in entries:
        catalog.request(entry.id)
    rows, models, problems, warnings = [], [], list[str](), list[str]()
    for entry in entries:
        prop = catalog.prop(entry.id)
        (problems if prop.placeholder else warnings).extend(prop.warnings)
        if not prop.placeholder:
            size = np.ptp(prop.bounds, axis=0).tolist()
            triangles = [prop.triangles_at(lod) for lod in range(3)]
            models.append({"id": entry.id, "category": entry.category, "size": size, "triangles": triangles})
            extent = " x ".join(f"{side:.2f}" for side in size)
            rows.append([entry.category, entry.id, extent, " / ".join(f"{n:,}" for n in triangles)])
    categories = sorted({entry.category for entry in entries})
    lines = [
        f"a catalog of {counted(len(entries), 'model')} in {counted(len(categories), 'category', 'categories')}"
    ]
    if rows:
        lines += _table(["category", "id", "metres (x, y, z)", "triangles by LOD"], rows, words=2)
    if own := [name for name in categories if not Catalog.starter().has(name)]:
        lines.append(f"no built-in preset uses: {', '.join(own)}")
    return Findings(lines, {"kind": "catalog", "models": models}, problems, warnings)


def of_session(session: Session) -> Findings:
    """It is replayed, compared with its saved digest, and its models are loaded."""
    p, digest, catalog = session.placements, session.digest(), session.catalog
    counts = Counter[str]()
    for name, count in zip(p.categories, np.bincount(p.category_index).tolist(), strict=False):
        counts[name] += count
    props = [catalog.prop(p.props[n]) for n in np.flatnonzero(np.bincount(p.prop_index))]
    problems = [text for prop in props if prop.placeholder for text in prop.warnings]
    warnings = [
        *session.warnings,
        *(text for prop in props if not prop.placeholder for text in prop.warnings),
    ]
    if session.saved_digest not in (None, digest):
        problems.append(
            f"it replays to another world than the one saved, whose digest is {session.saved_digest}."
        )
    lines = [
        f"a session of {counted(len(session.events), 'event')} and {counted(len(p), 'instance')}, seed {session.seed}",
        listing(+counts) or "no props",
        str(session.report),
        f"digest {digest}" + (", as saved" if digest == session.saved_digest else ""),
    ]
    figures = {"kind": "session", "events": len(session.events), "instances": len(p), "categories": +counts}
    digests = {"digest": digest, "savedDigest": session.saved_digest}
    return Findings(lines, figures | _account(session.report) | digests, problems, warnings)
