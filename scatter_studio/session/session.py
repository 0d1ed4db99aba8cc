"""The session: a world as a list of events, with its history, layers and file."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from scatter_studio.errors import ScatterError
from scatter_studio.files import PathLike, atomic_write, file_hash, read_json, validate
from scatter_studio.progress import Progress, silent
from scatter_studio.props import Catalog
from scatter_studio.scatter import PresetLibrary
from scatter_studio.session import file, regrowth, script
from scatter_studio.session.events import AnyEvent, Erase, Pin, Scatter, layers_of
from scatter_studio.session.file import FileChanged, SessionFile
from scatter_studio.session.hand import Hand
from scatter_studio.session.opening import PresetLike, Substitutes, open_catalog, resolve
from scatter_studio.session.regrowth import Regrowth, Snapshot
from scatter_studio.session.setup import Layer, Setup
from scatter_studio.streams import Seed
from scatter_studio.terrain import Terrain


class Session(Hand):
    """A seed, a terrain, a catalog and a list of events. The forest is a pure function of them.

    The defaults are the demo terrain and the starter kit. Only one thread may use a session at a time.
    """

    def __init__(
        self,
        seed: Seed = 0,
        terrain: Terrain | None = None,
        catalog: Catalog | PathLike | None = None,
        *,
        altitude_range: tuple[float, float] | None = None,
        library: PresetLibrary | None = None,
    ) -> None:
        terrain = Terrain.demo() if terrain is None else _checked_terrain(terrain)
        if altitude_range is not None:
            altitude_range = validate(
                SessionFile, {"altitudeRange": altitude_range, "events": []}, "Session"
            ).altitude_range
        super().__init__(
            Setup(
                _checked_seed(seed),
                terrain,
                altitude_range or terrain.altitude_range,
                open_catalog(catalog),
            )
        )
        self.library = library or PresetLibrary()
        self.path: Path | None = None
        """The file that it was loaded from or last saved to."""
        self.saved_digest: str | None = None
        """The digest in that file. None if it has none, or if anything was substituted."""
        self.warnings = []
        self.file_hash: str | None = None
        """The SHA-256 of that file, by which a save notices someone else's changes."""
        self._notes: dict[str, str] = {}

    @staticmethod
    def load(
        path: PathLike,
        *,
        seed: Seed | None = None,
        terrain: Terrain | PathLike | None = None,
        catalog: Catalog | PathLike | None = None,
        presets: Mapping[str, PresetLike] | None = None,
        refit: bool = False,
        library: PresetLibrary | None = None,
        progress: Progress = silent,
    ) -> Session:
        """Read a session file and replay it, with anything given here in place of the file's own.

        A path as `terrain` is read with the file's terrain settings, which relocates a heightmap that has moved.
        `presets` maps the id of a preset in the file to its substitute. With `refit`, presets' percentages follow
        the terrain's heights, and not the saved range.
        """
        path = Path(path)
        content = file_hash(path)  # Before reading, so that a change in between is noticed too.
        data, text = read_json(path)
        substitutes = Substitutes(
            None if seed is None else _checked_seed(seed), terrain, catalog, presets or None, refit
        )
        session = Session.from_file(file.parse(data, str(path), text), path, library, substitutes, progress)
        session.path, session.file_hash = path.absolute(), content
        if substitutes != Substitutes():
            session.saved_digest = None
            session.history.mark_unsaved()
        return session

    @staticmethod
    def from_file(
        content: SessionFile,
        path: Path,
        library: PresetLibrary | None = None,
        substitutes: Substitutes | None = None,
        progress: Progress = silent,
        recovered: bool = False,
    ) -> Session:
        """Replay a parsed file, whose references start from the folder of `path`."""
        library, was_saved = library or PresetLibrary(), recovered or content.digest is not None
        setup, events, warnings = resolve(content, path, library, substitutes or Substitutes(), was_saved)
        session = Session(terrain=setup.terrain, library=library)
        session._start(setup, events, progress, path)
        session.saved_digest, session.warnings = content.digest, warnings
        notes = {"$schema": content.json_schema, "description": content.description}
        session._notes = {key: note for key, note in notes.items() if note}
        return session

    def _start(self, setup: Setup, events: list[AnyEvent], progress: Progress, path: Path) -> None:
        world = self._world
        world.setup, self._events = setup, events
        self._next_id = max((event.id for event in events), default=0) + 1
        try:
            world.advance(events, progress)
        except ScatterError as error:
            raise ScatterError(f"{path}: events[{len(world.reports)}]: {error}") from error
        world.set_filters(events)
        self._view.show(world)

    def save(self, path: PathLike | None = None, overwrite: bool = False) -> None:
        """Write the session atomically, by default to its own file.

        Raises `FileChanged`, unless `overwrite` is set, if someone else has changed that file meanwhile.
        """
        if (path := path or self.path) is None:
            raise ScatterError('the session has no file yet. Give a path, such as "valley.scatter.json".')
        path = Path(path).absolute()
        own = self.path is not None and path.is_file() and path.resolve() == self.path.resolve()
        if own and not overwrite and file_hash(path) != self.file_hash:
            raise FileChanged(
                f"{path}: was changed by someone else. Save under another name, or overwrite it on purpose."
            )
        content = file.encode(self.setup, self._events, self.digest(), path, self._notes)
        with atomic_write(path) as stream:
            stream.write(content)
        self.path, self.saved_digest, self.file_hash = (
            path,
            self.digest(),
            hashlib.sha256(content).hexdigest(),
        )
        self.history.mark_saved()
        for listener in self.listeners:
            listener(None)

    def as_python(self) -> str:
        """A script that makes this world again, with the same digest."""
        return script.as_python(self.setup, self._events, self.path)

    def update_event(self, event_id: int, /, **fields: Any) -> None:
        """Change fields of an event, such as `enabled`, `preset`, `radius` or `path`, and regrow from there."""
        position = self._position(event_id)
        old = self._events[position]
        self._need_unlocked(layers_of(old))
        setup, new = self._checked(
            {**vars(old), **fields, "id": old.id, "tool": old.tool}, "preset" in fields
        )
        self._commit(
            "Re-roll" if fields.keys() == {"variation"} else "Change event", setup, position, 1, [new]
        )

    def remove_event(self, event_id: int) -> None:
        position = self._position(event_id)
        self._need_unlocked(layers_of(self._events[position]))
        self._commit("Remove event", self.setup, position, 1)

    def reroll(self, event_id: int) -> None:
        """Give an event a variation that no other has."""
        event = self._events[self._position(event_id)]
        if not isinstance(event, Scatter | Erase):
            raise ScatterError(
                f"event {event_id} has nothing random to roll again. Choose a stroke or a fill."
            )
        taken = [other.variation or 0 for other in self._events if isinstance(other, Scatter | Erase)]
        self.update_event(event_id, variation=max(taken) + 1)

    def set_seed(self, seed: Seed) -> None:
        """Re-roll the whole world. Pinned props stay."""
        self._commit("Change seed", replace(self.setup, seed=_checked_seed(seed)))

    def set_catalog(self, catalog: Catalog | PathLike | None) -> None:
        """Use other models. Nothing moves."""
        self._commit("Change catalog", replace(self.setup, catalog=open_catalog(catalog)))

    def set_terrain(self, terrain: Terrain, refit: bool = False) -> Regrowth:
        """Regrow everything on other ground. With `refit`, presets' percentages follow its heights too."""
        terrain = _checked_terrain(terrain)
        altitude_range = terrain.altitude_range if refit else self.altitude_range
        setup = replace(self.setup, terrain=terrain, altitude_range=altitude_range)
        return self._summarised(lambda: self._commit("Change terrain", setup))

    def apply_preset(self, preset: PresetLike) -> Regrowth:
        """Regrow the events that use any revision of a preset with it, and its masks, as they are now.

        Locked layers keep their revision.
        """
        found = self.find_preset(preset)
        setup, key = self.setup.with_masks(found, afresh=True).with_revision(found)
        locked = {layer.name for layer in self.layers if layer.locked}

        older = {name for name, known in self.presets.items() if known.id == found.id and name != key}

        def updated(event: AnyEvent) -> AnyEvent:
            stale = isinstance(event, Scatter) and event.preset in older and event.layer not in locked
            return event.model_copy(update={"preset": key}) if stale else event

        if not any(preset.id == found.id for preset in self.presets.values()):
            return Regrowth(self.count, {}, {})
        return self._summarised(lambda: self._rewrite("Apply preset", setup, [*map(updated, self._events)]))

    def _summarised(self, edit: Callable[[], None]) -> Regrowth:
        before = Snapshot(self.setup, self.events, self.placements)
        edit()
        return regrowth.compare(before, Snapshot(self.setup, self.events, self.placements))

    def _rewrite(self, label: str, setup: Setup, events: Sequence[AnyEvent]) -> None:
        """Swap the whole list of events, regrowing from the first that differs."""
        pairs = enumerate(zip(self._events, events, strict=False))
        start = next((n for n, (old, new) in pairs if old is not new), min(len(events), len(self._events)))
        self._commit(label, setup, start, len(self._events) - start, events[start:])

    def add_layer(self, name: str) -> None:
        self._commit("Add layer", replace(self.setup, layers=(*self.layers, self._new_layer({"name": name}))))

    def _new_layer(self, data: Mapping[str, Any], old: Layer | None = None) -> Layer:
        layer = validate(Layer, data, "layer")
        if any(other.name == layer.name and other is not old for other in self.layers):
            raise ScatterError(f'there is a layer "{layer.name}" already. Choose another name.')
        return layer

    def update_layer(self, layer: str, /, **fields: Any) -> None:
        """Change a layer's `name`, `hidden`, `locked`, `density` or `budget`."""
        old = self.setup.layer(layer)
        new = self._new_layer({**vars(old), **fields}, old)
        setup = replace(self.setup, layers=tuple(new if other is old else other for other in self.layers))
        if new.name == old.name:
            self._commit("Change layer", setup)
        else:
            self._rewrite(
                "Rename layer", setup, [_renamed(event, old.name, new.name) for event in self._events]
            )

    def remove_layer(self, name: str) -> None:
        """Remove a layer with its events."""
        old = self.setup.layer(name)
        self._need_unlocked({name})
        if len(self.layers) == 1:
            raise ScatterError(f'"{name}" is the only layer. Add another first.')
        setup = replace(self.setup, layers=tuple(layer for layer in self.layers if layer is not old))
        self._rewrite(
            "Remove layer", setup, [kept for event in self._events if (kept := _without(event, name))]
        )


def _renamed(event: AnyEvent, old: str, new: str) -> AnyEvent:
    update: dict[str, Any] = {"layer": new} if event.layer == old else {}
    if isinstance(event, Erase) and old in event.spare:
        update["spare"] = tuple(new if name == old else name for name in event.spare)
    if isinstance(event, Pin) and any(prop.layer == old for prop in event.props):
        update["props"] = tuple(
            p.model_copy(update={"layer": new}) if p.layer == old else p for p in event.props
        )
    return event.model_copy(update=update) if update else event


def _without(event: AnyEvent, layer: str) -> AnyEvent | None:
    """What is left of an event when a layer goes."""
    if layer not in layers_of(event):
        return event
    props = (
        [prop for prop in event.props if (prop.layer or event.layer) != layer]
        if isinstance(event, Pin)
        else []
    )
    return event.model_copy(update={"props": tuple(props)}) if props else None


def _checked_seed(seed: object) -> Seed:
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer | str):
        raise ScatterError(f"seed: should be a whole number or text, not {seed!r:.60}.")
    return (
        seed.encode(errors="replace").decode() if isinstance(seed, str) else int(seed)
    )  # As a file can hold it.


def _checked_terrain(terrain: object) -> Terrain:
    if not isinstance(terrain, Terrain):
        raise ScatterError(
            f"terrain: should be a Terrain, not {terrain!r:.60}. Use Terrain.load for a heightmap."
        )
    return terrain
