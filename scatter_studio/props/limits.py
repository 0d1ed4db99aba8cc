"""How large a model may be. Readers check these before they allocate."""

from scatter_studio.errors import ScatterError

MAX_TRIANGLES = 2_000_000
"""With instances and the artist's LODs counted."""
MAX_VERTICES = 3 * MAX_TRIANGLES
MAX_BYTES = 1 << 30
"""For a model's files together, again for the geometry that they decompress to, and again for its textures."""
MAX_NODES = 100_000
MAX_MATERIALS = 256
MAX_COORDINATE = 1e9


def within(count: int, limit: int, what: str, where: object) -> None:
    """Refuse a model that has more than `limit` of `what`."""
    if count > limit:
        raise ScatterError(
            f"{where}: has {count:,} {what}, and the limit for a prop is {limit:,}. "
            "Reduce it in a modelling tool, or split it into several props."
        )
