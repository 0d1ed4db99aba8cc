"""Scatter Studio: paint props on terrain, and replay the world bit for bit.

The public names load on first use, so that importing the package (and `--help`) stays instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from scatter_studio.errors import Cancelled, ScatterError

if TYPE_CHECKING:
    from scatter_studio.exporters import export
    from scatter_studio.props import Catalog, Entry, Prop
    from scatter_studio.scatter import Placements, Preset, Report
    from scatter_studio.session import Session
    from scatter_studio.terrain import Terrain, TerrainSource

__all__ = [
    "Cancelled",
    "Catalog",
    "Entry",
    "Placements",
    "Preset",
    "Prop",
    "Report",
    "ScatterError",
    "Session",
    "Terrain",
    "TerrainSource",
    "export",
]

_HOMES = {
    "Catalog": "props",
    "Entry": "props",
    "Placements": "scatter",
    "Preset": "scatter",
    "Prop": "props",
    "Report": "scatter",
    "Session": "session",
    "Terrain": "terrain",
    "TerrainSource": "terrain",
    "export": "exporters",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
