"""One terrain as the viewport knows it so far: its tiles' errors and its maps arrive from the background."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from scatter_studio.arrays import U8
from scatter_studio.props.jobs import Job
from scatter_studio.render import ground_maps, tiles
from scatter_studio.render.daylight import Triple

if TYPE_CHECKING:
    from scatter_studio.terrain import Terrain

_SURVEYED_AT_ONCE = 300 * 300  # Samples. So few take a few milliseconds.


class Ground:
    def __init__(self, terrain: Terrain) -> None:
        self.terrain = terrain
        self.coastal = ground_maps.is_coastal(terrain)
        self.revision = 0
        self.relief: U8 | None = None
        self.biomes: U8 = np.array([[(112, 134, 84)]], np.uint8)
        self.sunlit: U8 = np.full((1, 1, 1), 255, np.uint8)
        self._jobs: dict[str, Job[Any]] = {}
        self._made_for: dict[str, object] = {}
        if terrain.heights.size <= _SURVEYED_AT_ONCE:
            self.levels, self.relief = tiles.survey(terrain), ground_maps.relief(terrain)
        else:
            self.levels = tiles.guess(terrain)
            self._want("relief", ground_maps.relief)

    @property
    def loading(self) -> bool:
        return bool(self._jobs)

    def update(self, altitude_range: tuple[float, float], sun: Triple, wait: bool = False) -> None:
        """Take in what has been finished, and start on what is out of date."""
        self._collect(wait)
        self._want("biomes", ground_maps.colours, altitude_range)
        if self.terrain.heights.size > _SURVEYED_AT_ONCE:
            self._want("levels", tiles.survey)
        self._want("sunlit", ground_maps.sunlit, sun)
        self._collect(wait)

    def _want(self, name: str, make: Callable[..., object], *arguments: object) -> None:
        """Have the attribute `name` made. A slider's values in between are skipped."""
        if name not in self._jobs and self._made_for.get(name) != arguments:
            self._made_for[name] = arguments
            self._jobs[name] = Job(partial(make, self.terrain, *arguments))
            self._jobs[name].start()

    def _collect(self, wait: bool) -> None:
        for name in [name for name, job in self._jobs.items() if wait or job.future.done()]:
            setattr(self, name, self._jobs.pop(name).result())
            self.revision += 1
