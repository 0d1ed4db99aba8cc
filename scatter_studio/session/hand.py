"""The tools that place, select and edit single props."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from pydantic import Field

from scatter_studio.arrays import I32, I64, U64
from scatter_studio.errors import ScatterError, suggestion
from scatter_studio.files import FileModel, fold, validate
from scatter_studio.scatter import Placements, Preset, Report, regions
from scatter_studio.scatter.gather import Labels, gather
from scatter_studio.scatter.regions import Points
from scatter_studio.scatter.store import ANY_STATE, Kind, chunks_of
from scatter_studio.scatter.trig import turn_about_y
from scatter_studio.session import pins
from scatter_studio.session.brushes import Brushes
from scatter_studio.session.events import DEFAULT_LAYER, MAX_PINS, Coordinate, Place, Polygon


class _Gesture(FileModel):
    """Validates the arguments of the tools here."""

    category: str = ""
    model: str | None = None
    at: Place = (0, 0)
    polygon: Polygon | None = None
    move: tuple[Coordinate, Coordinate] = (0, 0)
    lift: Coordinate = 0
    turn: float = 0
    scale: float = Field(1, gt=0)


class Hand(Brushes):
    """Hand edits are pins: they outlive any regrow, pass every filter, and block later props."""

    def place(
        self,
        category: str,
        at: Sequence[float],
        model: str | None = None,
        yaw: float = 0,
        scale: float = 1,
        layer: str = DEFAULT_LAYER,
    ) -> int:
        """Stand one prop on the ground, turned by `yaw` degrees, and return its id."""
        gesture = validate(
            _Gesture, {"at": at, "turn": yaw, "scale": scale, "category": category, "model": model}, "place"
        )
        self._need_models([category])
        if model is not None and model not in (
            models := [entry.id for entry in self.catalog.variants(category)]
        ):
            raise ScatterError(
                f'place: the category "{category}" has no model "{model}". {suggestion(model, models)}'
            )
        pick = pins.usual_pick(fold(category), self._usual_presets())
        x, z = gesture.at
        self._need_ground([x], [z], "place")
        offset = round(-pick.footprint * float(self.terrain.slope(x, z)), 3) + 0.0
        prop: dict[str, Any] = {
            "category": category,
            "model": model,
            "x": x,
            "z": z,
            "offset": offset,
            "scale": scale,
        }
        prop |= {
            "rotation": tuple(round(part, 8) for part in turn_about_y(gesture.turn)),
            **pins.room_of(pick),
        }
        prop["id"] = pins.new_id(fold(category), x, z, self._next_id)
        self.apply({"tool": "pin", "layer": layer, "props": [prop]}, "Place")
        return int(prop["id"])

    def _usual_presets(self) -> Iterable[Preset]:
        yield from self.presets.values()
        yield from map(Preset.load, sorted(self.library.built_in_folder.glob("*.json")))

    def _need_ground(self, x: Any, z: Any, tool: str) -> None:
        if len(bare := np.flatnonzero(np.isnan(self.terrain.height(np.float32(x), np.float32(z))))):
            raise ScatterError(
                f"{tool}: there is no ground at ({x[bare[0]]:g}, {z[bare[0]]:g}). Stay on the terrain."
            )

    def select(self, polygon: Points) -> U64:
        """The ids of the props that stand in a polygon, without those of hidden and locked layers."""
        region = regions.polygon(validate(_Gesture, {"polygon": polygon}, "select").polygon or ())
        world = self.settled()
        world.refresh()
        chunks = regions.touched(region, self.terrain.size)
        rows = world.store.rows(chunks, ANY_STATE)
        closed = {layer.name for layer in self.layers if layer.hidden or layer.locked}
        free = np.array([kind.layer not in closed for kind in world.store.kinds], np.bool_)
        inside = regions.coverage(region, chunks, rows.bounds, rows.x, rows.z) > 0
        return rows.id[inside & free[rows.kind]].view(np.uint64)

    def find(self, ids: Iterable[int]) -> Placements:
        """The placements with these ids. Ids that are not in the world are left out."""
        return self._found(_ids(ids))[0]

    def placements_of(self, event_id: int) -> Placements:
        """What is left of the props that one event placed."""
        store = self._world.store
        self._world.refresh()
        nearby = self._everything_in(chunks_of(store.runs[store.runs["event"] == event_id]))
        return nearby[nearby.event == event_id]

    def _everything_in(self, chunks: I32) -> Placements:
        store = self._world.store
        return gather(store, chunks, Labels(store, store.kinds, self.catalog))[0]

    def _found(self, ids: I64) -> tuple[Placements, I32]:
        """Some placements, and the number of each one's kind."""
        world, store = self._world, self._world.store
        world.refresh()
        chunks = chunks_of(store.runs[store.records["run"][world.locate(ids)]])
        nearby = self._everything_in(chunks)
        wanted = np.isin(nearby.id.view(np.int64), ids)
        return nearby[wanted], store.rows(chunks, ANY_STATE).kind[wanted]

    def _all_found(self, ids: Iterable[int], tool: str) -> tuple[Placements, list[Kind]]:
        kinds, wanted = list(self.settled().store.kinds), np.unique(_ids(ids))
        if len(wanted) > MAX_PINS:
            raise ScatterError(
                f"{tool}: takes up to {MAX_PINS:,} props at once, not {len(wanted):,}. Use a brush."
            )
        props, numbers = self._found(wanted)
        if len(props) < len(wanted):
            missing = np.setdiff1d(wanted.view(np.uint64), props.id)[0]
            raise ScatterError(
                f"{tool}: no prop has the id {missing}. Take ids from `placements` or `select`."
            )
        self._need_unlocked({kinds[number].layer for number in np.unique(numbers)})
        return props, [kinds[number] for number in numbers.tolist()]

    def edit(
        self,
        ids: Iterable[int],
        move: Sequence[float] = (0, 0),
        lift: float = 0,
        turn: float = 0,
        scale: float = 1,
        model: str | None = None,
    ) -> None:
        """Move props by (x, z) and `lift` metres, `turn` each by degrees, `scale` each, or swap their model."""
        gesture = validate(
            _Gesture, {"move": move, "lift": lift, "turn": turn, "scale": scale, "model": model}, "edit"
        )
        props, kinds = self._all_found(ids, "edit")
        if not len(props):
            return
        records = pins.edited(
            props, kinds, self.terrain, gesture.move, gesture.lift, gesture.turn, gesture.scale
        )
        self._need_ground([record["x"] for record in records], [record["z"] for record in records], "edit")
        if model is not None:
            if model not in self.catalog.ids:
                raise ScatterError(
                    f'edit: the catalog has no model "{model}". {suggestion(model, self.catalog.ids)}'
                )
            category = self.catalog.entries[self.catalog.ids.index(model)].category
            room = pins.room_of(pins.usual_pick(category, self._usual_presets()))
            for record in records:
                record |= {"model": model} | (
                    {} if record["category"] == category else {"category": category, **room}
                )
        layer = kinds[0].layer
        for record in records:
            if record["layer"] == layer:
                del record["layer"]
        self.apply({"tool": "pin", "layer": layer, "props": records})

    def delete(self, ids: Iterable[int]) -> Report:
        """Delete props. Unlike erased ones, they do not come back when painted again."""
        props, kinds = self._all_found(ids, "delete")
        if not len(props):
            return Report()
        layers = {kind.layer for kind in kinds}
        return self.apply(
            {"tool": "delete", "ids": props.id, "layer": layers.pop() if len(layers) == 1 else None}
        )


def _ids(ids: Iterable[int]) -> I64:
    try:
        listed = ids if isinstance(ids, np.ndarray | np.integer | int) else list(ids)
        return np.array(listed, np.uint64).reshape(-1).view(np.int64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ScatterError(
            f"ids: should be placement ids, which are whole numbers from 0 up ({error})."
        ) from error
