"""The outline of an event on the ground."""

import numpy as np

from scatter_studio.editor.tools.outline import verges
from scatter_studio.render.overlay import Colour, Line
from scatter_studio.session.events import AnyEvent


def footprint(event: AnyEvent, colour: Colour) -> list[Line]:
    """No lines for an event that has no shape, such as a fill of the whole terrain."""
    if polygon := getattr(event, "polygon", None):
        return [Line(polygon, colour, closed=True)]
    path = [event.at] if hasattr(event, "at") else getattr(event, "path", None)
    if not path:
        return []
    points = np.array([point[:2] for point in path])
    lines = [Line(points, colour)] if len(points) > 1 else []
    if reach := getattr(event, "radius", 0) or getattr(event, "width", 0) / 2:
        lines.append(Line(verges(points, reach), colour, 1.2, closed=True))
    return lines
