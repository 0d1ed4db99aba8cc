"""Models and their LODs, and the catalog that gives each category its models.

The readers and the LOD bake are imported when the first model is loaded: a replay needs neither.
"""

from scatter_studio.props import choice
from scatter_studio.props.catalog import Catalog
from scatter_studio.props.entries import STARTER_CATEGORIES, CatalogFile, Entry
from scatter_studio.props.model import Material, Part, Prop
from scatter_studio.props.scanning import MODEL_SUFFIXES
from scatter_studio.props.textures import Texture

__all__ = [
    "MODEL_SUFFIXES",
    "STARTER_CATEGORIES",
    "Catalog",
    "CatalogFile",
    "Entry",
    "Material",
    "Part",
    "Prop",
    "Texture",
    "warm_up",
]


def warm_up() -> None:
    """Compile this package's kernels, or load them from the cache."""
    choice.warm_up()
    from scatter_studio.props.lods import bake  # After the kernel that the first stroke needs.

    bake.warm_up()
