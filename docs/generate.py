"""Writes what the manual derives from the code: the JSON Schemas and the preset reference.

Run `python -m docs.generate`.
"""

import json
from pathlib import Path
from typing import NamedTuple

from scatter_studio.cli.schemas import schema_text

ROOT = Path(__file__).parents[1]


class Rule(NamedTuple):
    """A section of the reference: some fields, and a preset that shows them on the demo terrain."""

    title: str
    fields: str
    reasons: str
    density: float
    picks: list[dict]
    eye: tuple[float, float, float]
    """x, metres above the ground, and z. So is `target`."""
    target: tuple[float, float, float]

    @property
    def picture(self):
        return f"images/rules/{self.title.lower().replace(' ', '-')}.jpg"


PINE = {"category": "pine", "minSpacing": 4}
PLAIN, MOUNTAINS = ((0, 150, 290), (0, 0, 110)), ((10, 150, 30), (0, 0, -130))
RULES = [
    Rule("The mix", "category weight", "", 0.012,
         [{"category": "pine", "weight": 3}, {"category": "birch", "weight": 1}], (0, 35, 200), (0, 4, 130)),
    Rule("Slope", "slopeMin slopeMax", "slope", 0.03,
         [PINE | {"slopeMax": "20deg"}, {"category": "boulder", "slopeMin": "35deg"}], (60, 90, 130), (160, 0, 30)),
    Rule("Altitude", "altMin altMax", "altitude", 0.06, [PINE | {"altMin": "30%", "altMax": "45%"}], *MOUNTAINS),
    Rule("Soft edges", "slopeFade altFade", "slopeEdge altitudeEdge", 0.04,
         [PINE | {"altMax": "75%", "altFade": "50%"}], *MOUNTAINS),
    Rule("Water", "aboveWaterMin aboveWaterMax", "water", 2,
         [{"category": "reed", "aboveWaterMin": -0.6, "aboveWaterMax": 0.4}], (-95, 12, 128), (-120, 0, 105)),
    Rule("Biomes", "biomes", "biome", 0.04,
         [PINE | {"biomes": ["forest"]}, {"category": "boulder", "biomes": ["beach"]}], (-40, 130, 230), (-70, 0, 50)),
    Rule("Masks", "mask maskChannel maskInvert", "mask", 0.05,
         [PINE | {"mask": "rings.png"}], (0, 330, 330), (0, 0, 40)),
    Rule("Clumps", "clumpSize clumpCoverage clumpPattern clumpInvert", "clump", 0.1,
         [PINE | {"clumpSize": 35, "clumpCoverage": 0.3}], *PLAIN),
    Rule("Curvature", "curvatureMin curvatureMax curvatureRadius", "curvature", 0.1,
         [PINE | {"curvatureMax": -1.2, "curvatureRadius": 12}], *MOUNTAINS),
    Rule("Sun", "sunMin sunMax", "sun", 0.06, [PINE | {"sunMax": 0.62}], (125, 75, 45), (15, 0, 30)),
    Rule("Near and away", "near nearDistance away awayDistance", "near away", 1.5,
         [{"category": "birch", "minSpacing": 22},
          {"category": "fern", "weight": 20, "near": "birch", "nearDistance": 4}],
         (0, 16, 165), (0, 0, 135)),
    Rule("Spacing", "minSpacing family footprint", "spacing", 2,
         [{"category": "boulder", "minSpacing": 12, "footprint": 3}, {"category": "grass", "weight": 20}],
         (0, 14, 158), (0, 0, 138)),
    Rule("Looks", "alignToSlope scale tilt sink tint", "", 0.01,
         [{"category": "pine", "alignToSlope": 0.5, "scale": [0.4, 1.4], "tilt": 8, "tint": 0.9}],
         (20, 16, 135), (15, 4, 70)),
]  # fmt: skip

INTRODUCTION = """\
<!-- Written by `python -m docs.generate` from the preset's schema. Edit the docstrings in scatter/presets.py. -->

# Preset reference

[Writing presets](presets.md) explains how the fields work together. Each picture shows the preset under it,
filled over the demo terrain. Limits are inclusive, and one that is left out is open. `description` is allowed on
any object.
"""


def table(schema, names):
    yield from ("| Field | Default | Meaning |", "|---|---|---|")
    for name in names:
        field = schema["properties"][name]
        default = "" if field.get("default") is None else f"`{json.dumps(field['default'])}`"
        text = " ".join(field["description"].split())
        if choices := field.get("enum") or field.get("items", {}).get("enum"):
            text += f" From: {', '.join(f'`{choice}`' for choice in choices)}."
        yield f"| `{name}` | {'required' if name in schema['required'] else default} | {text} |"


def reference():
    preset = json.loads(schema_text("preset"))
    pick = preset["$defs"]["Pick"]
    own = [name for name in preset["properties"] if name not in ("$schema", "description")]
    forgotten = pick["properties"].keys() - {
        "$schema",
        "description",
        *" ".join(rule.fields for rule in RULES).split(),
    }
    assert not forgotten, f"Add {forgotten} to RULES."
    lines = [INTRODUCTION, "## The preset", "", *table(preset, own)]
    for rule in RULES:
        lines += ["", f"## {rule.title}", "", *table(pick, rule.fields.split()), ""]
        if rule.reasons:
            lines += [f"Rejects as {' or '.join(f'`{reason}`' for reason in rule.reasons.split())}.", ""]
        picks = ",\n".join(f"  {json.dumps(pick)}" for pick in rule.picks)
        example = f'{{"densityPerM2": {rule.density}, "picks": [\n{picks}\n]}}'
        lines += [f"![{rule.title}]({rule.picture})", "", "```json", example, "```"]
    return "\n".join(lines) + "\n"


def texts():
    """Each generated file's content, by path."""
    schemas = {
        ROOT / "schemas" / f"{kind}.schema.json": schema_text(kind) + "\n"
        for kind in ("preset", "catalog", "session")
    }
    return schemas | {ROOT / "docs" / "preset-reference.md": reference()}


if __name__ == "__main__":
    for path, text in texts().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")
