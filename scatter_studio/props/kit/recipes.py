"""The recipes file: a palette, and models that are each a list of shapes."""

import json
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from scatter_studio.errors import ScatterError
from scatter_studio.files import FileModel, atomic_write, read_model
from scatter_studio.props.kit.glb import encode
from scatter_studio.props.kit.mesh import Mesh
from scatter_studio.props.kit.paint import Palette, Ramp, occluded
from scatter_studio.props.kit.plants import Blades, Blooms, Fronds, Mushrooms, Spikes
from scatter_studio.props.kit.shape import Share
from scatter_studio.props.kit.stones import Pebbles, Stone
from scatter_studio.props.kit.trees import Broadleaf, Bush, Conifer
from scatter_studio.props.kit.wood import Driftwood, Log, Snag

AnyShape = Annotated[
    Conifer | Broadleaf | Bush | Snag | Log | Driftwood | Stone | Pebbles
    | Blades | Fronds | Blooms | Spikes | Mushrooms,
    Field(discriminator="shape"),
]  # fmt: skip


class Recipe(FileModel):
    """One model."""

    id: str = Field(pattern=r"^[a-z]+-[a-z0-9]+$")
    """Its category, a hyphen and its variant. Saved worlds refer to it, so it should never change."""
    seed: int = Field(0, ge=0)
    weight: float = Field(1, gt=0)
    """Its share among the models of its category."""
    occlusion: Share = 0.5
    """How dark its most sheltered corners are."""
    double_sided: bool = False
    shapes: tuple[AnyShape, ...] = Field(min_length=1)

    def build(self, palette: Palette) -> Mesh:
        """The finished model. Each shape has its own random stream, so that editing one leaves the rest alone."""
        shapes = (
            shape.build(np.random.default_rng([self.seed, n]), palette).placed(shape.at)
            for n, shape in enumerate(self.shapes)
        )
        return occluded(Mesh.joined(shapes), self.occlusion)


class Kit(FileModel):
    """A whole recipes file."""

    palette: dict[str, Ramp]
    models: tuple[Recipe, ...]

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        ids = [model.id for model in self.models]
        if twice := [name for name in ids if ids.count(name) > 1]:
            raise ValueError(f'two models have the id "{twice[0]}". Rename one')
        return self


def write_kit(recipes: Path) -> list[Path]:
    """Write a `.glb` for each recipe, and `catalog.json`, beside the recipes file. A bad recipe writes nothing."""
    kit = read_model(Kit, recipes)
    files, lines = {}, []
    for model in kit.models:
        try:
            mesh = model.build(Palette(kit.palette))
        except ScatterError as error:
            raise ScatterError(f"{recipes}: {model.id}: {error}") from error
        files[f"{model.id}.glb"] = encode(mesh, model.id, model.double_sided)
        entry = {"id": model.id, "category": model.id.partition("-")[0], "file": f"{model.id}.glb"}
        lines.append(json.dumps(entry if model.weight == 1 else {**entry, "weight": model.weight}))
    files["catalog.json"] = ('{"props": [\n  ' + ",\n  ".join(lines) + "\n]}\n").encode()
    for name, data in files.items():
        with atomic_write(recipes.with_name(name)) as stream:
            stream.write(data)
    return [recipes.with_name(name) for name in files]
