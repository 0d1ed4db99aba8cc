"""What the viewport needs of the system, in words."""

from collections.abc import Iterator
from contextlib import contextmanager

from scatter_studio.errors import ScatterError


def missing_opengl(found: str) -> ScatterError:
    """The error for a system that cannot draw. `found` says what is there instead."""
    return ScatterError(
        f"Drawing needs desktop OpenGL 3.3, or 2.1 with instancing and framebuffers, but {found.strip()}. "
        "Update the graphics driver, or install Mesa (on Debian: libgl1 libegl1 libegl-mesa0 libgl1-mesa-dri). "
        "`scatter-studio map` draws a picture without OpenGL."
    )


@contextmanager
def opengl_library() -> Iterator[None]:
    """Put this around the import of a module that loads OpenGL."""
    try:
        yield
    except (ImportError, AttributeError, OSError) as error:  # Which one depends on what is missing.
        raise missing_opengl(f"its library cannot be loaded ({error})") from error
