"""Rewrites the models and the catalog beside a recipes file, by default the starter kit's."""

from pathlib import Path
from typing import Annotated

import typer

from scatter_studio.errors import ScatterError
from scatter_studio.folders import bundled
from scatter_studio.props.kit.recipes import write_kit


def main(recipes: Annotated[Path | None, typer.Argument(help="A recipes file.")] = None) -> None:
    """Build the models and catalog.json beside a recipes file, by default the starter kit's."""
    try:
        for path in write_kit(recipes or bundled("assets") / "recipes.json"):
            typer.echo(path)
    except ScatterError as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    typer.run(main)
