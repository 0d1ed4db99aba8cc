"""The catalog: which models each category has, which one an instance takes, and loading them."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from functools import cache, partial
from itertools import count
from pathlib import Path

import numpy as np

from scatter_studio import folders
from scatter_studio.arrays import I32, U64
from scatter_studio.errors import ScatterError, suggestion
from scatter_studio.files import PathLike, fold, read_model, relative_path
from scatter_studio.props import choice, scanning
from scatter_studio.props.entries import CatalogFile, Entry
from scatter_studio.props.jobs import Job
from scatter_studio.props.model import Prop
from scatter_studio.props.placeholder import placeholder
from scatter_studio.streams import stream_key

_MISSING = "missing-"


class Catalog:
    """Models by category. A user's entries lie over the starter kit's, category by category. Immutable.

    Get one from `starter`, `load`, `from_file` or `with_entries`. Any thread may use it.
    """

    def __init__(self, own: Iterable[Entry] = (), source: Path | None = None) -> None:
        self.source = source
        """The folder or file that it came from. None for the starter kit and for one edited in memory."""
        self.own = _with_unique_ids(own)
        """The user's entries, with absolute paths."""
        covered = {entry.category for entry in self.own}
        beneath = [entry for entry in _starter_jobs() if entry.category not in covered]
        merged = _with_unique_ids([*self.own, *beneath])
        self.entries = tuple(sorted(merged, key=lambda entry: (entry.category, entry.id)))
        """Every model in use, the starter kit's too, by category and id."""
        self.ids = tuple(entry.id for entry in self.entries)

        self._spans: dict[str, tuple[int, int]] = {}
        for index, entry in enumerate(self.entries):
            self._spans[entry.category] = (self._spans.get(entry.category, (index,))[0], index + 1)
        self.categories = tuple(self._spans)
        self._keys = np.array([stream_key("model", name) for name in self.ids], np.int64)
        weighted = {entry.category for entry in self.entries if entry.weight > 0}
        weights = [entry.weight if entry.category in weighted else 1.0 for entry in self.entries]
        self._slowness = np.array([1 / weight if weight else np.inf for weight in weights])
        # A folder called Rocks fills "rock", and still answers to its own name.
        for plural, singular in scanning.SINGULAR.items():
            if singular in covered:
                self._spans.setdefault(plural, self._spans[singular])

        self._tables: dict[tuple[str, ...], tuple[I32, tuple[str, ...]]] = {}
        self._jobs = {
            entry.id: _starter_jobs().get(entry) or Job(partial(_load, entry)) for entry in self.entries
        }

    @staticmethod
    @cache
    def starter() -> Catalog:
        """The built-in kit."""
        return Catalog()

    @staticmethod
    def load(path: PathLike) -> Catalog:
        """A catalog file, a folder of models, or a single model. No model is read yet."""
        path = Path(os.path.realpath(path))
        if path.is_dir() or path.suffix.lower() in scanning.MODEL_SUFFIXES or not path.exists():
            return Catalog(scanning.scan(path), path)
        return Catalog(_read(path), path)

    @staticmethod
    def scan(path: PathLike) -> tuple[Entry, ...]:
        """Entries for a model or a folder of them, for `with_entries`."""
        return scanning.scan(Path(path))

    @staticmethod
    def from_file(file: CatalogFile, folder: Path) -> Catalog:
        """The catalog that a session in `folder` holds."""
        return Catalog(_located(entry, folder, entry.root) for entry in file.props)

    def to_file(self, folder: Path) -> CatalogFile:
        """The user's entries, with paths relative to `folder`."""

        def relative(entry: Entry) -> Entry:
            root = entry.root and relative_path(Path(entry.root), folder)
            return entry.model_copy(update={"file": relative_path(Path(entry.file), folder), "root": root})

        return CatalogFile(props=tuple(map(relative, self.own)))

    def with_entries(self, entries: Iterable[Entry]) -> Catalog:
        """A catalog whose own entries are these. Models that are loaded and have not changed are kept.

        Unchanged starter entries may be among them, and stay underneath. A repeated entry counts once,
        and an id that is taken gets a number.
        """
        entries, starter = list(entries), _starter_jobs()
        homes = {entry.file: entry.category for entry in starter}
        # Changing one starter model must not hide its siblings, so they become the user's with it.
        changed = [entry for entry in entries if entry.file in homes and entry not in starter]
        adopted = {category for entry in changed for category in (entry.category, homes[entry.file])}
        edited = Catalog(entry for entry in entries if entry not in starter or entry.category in adopted)
        loaded = {_shape(entry): self._jobs[entry.id] for entry in self.own}
        for entry in edited.own:
            if (job := loaded.get(_shape(entry))) and not _problem(job):
                edited._jobs[entry.id] = job
        return edited

    def has(self, category: str) -> bool:
        """Whether a category has models. Case does not matter."""
        return fold(category) in self._spans

    def variants(self, category: str) -> tuple[Entry, ...]:
        """The models of a category; none if it is unknown."""
        return self.entries[slice(*self._spans.get(fold(category), (0, 0)))]

    def choose(self, categories: Sequence[str], category_index: I32, ids: U64) -> tuple[I32, tuple[str, ...]]:
        """The model of each instance, as indices into the names that come with them.

        Instance i is a `categories[category_index[i]]`. The names are `ids`, and then a placeholder's
        for each unknown category. The choice depends only on the instance's id, and on the ids and
        weights of its category's models.
        """
        categories = tuple(categories)
        if categories not in self._tables:
            self._tables[categories] = self._table(categories)
        spans, names = self._tables[categories]
        return choice.choose(category_index, ids, spans, self._keys, self._slowness), names

    def _table(self, categories: tuple[str, ...]) -> tuple[I32, tuple[str, ...]]:
        spans, names = dict(self._spans), list(self.ids)
        for category in map(fold, categories):
            if category not in spans:
                spans[category] = (len(names), len(names) + 1)
                names.append(_MISSING + category)
        return np.array([spans[fold(name)] for name in categories], np.int32).reshape(-1, 2), tuple(names)

    def prop(self, id: str) -> Prop:
        """A model, joining its background load if there is one. A missing or broken one gives a placeholder."""
        return self._job(id).result()

    def request(self, id: str) -> Future[Prop]:
        """Start loading a model in the background, unless that has begun."""
        return self._job(id).start()

    @property
    def problems(self) -> dict[str, str]:
        """What is wrong with each of the models loaded so far, by id."""
        return {name: problem for name, job in self._jobs.copy().items() if (problem := _problem(job))}

    def _job(self, name: str) -> Job[Prop]:
        if job := self._jobs.get(name):
            return job
        if name.startswith(_MISSING):
            category = name.removeprefix(_MISSING)
            problem = f'The catalog has no category "{category}". {suggestion(category, self.categories)}'
        else:
            problem = f'The catalog has no model "{name}". Add it, or give the prop another model.'
        return self._jobs.setdefault(name, Job(partial(placeholder, name, problem)))


def _load(entry: Entry) -> Prop:
    from scatter_studio.props.loading import load_entry

    try:
        return load_entry(entry)
    except ScatterError as error:
        return placeholder(entry.id, str(error))


def _problem(job: Job[Prop]) -> str:
    if not job.future.done():
        return ""
    return repr(error) if (error := job.future.exception()) else "\n".join(job.future.result().warnings)


def _shape(entry: Entry) -> tuple[object, ...]:
    """All that a loaded prop depends on."""
    return entry.id, entry.file, entry.root, entry.scale, entry.units, entry.up, entry.pivot


@cache
def _starter_jobs() -> dict[Entry, Job[Prop]]:
    """The starter kit, which every catalog shares."""
    return {entry: Job(partial(_load, entry)) for entry in _read(folders.bundled("assets") / "catalog.json")}


def _read(path: Path) -> list[Entry]:
    # A catalog file may have been downloaded with its models, so it cannot widen their reach with `root`.
    return [_located(entry, path.parent, ".") for entry in read_model(CatalogFile, path).props]


def _located(entry: Entry, folder: Path, root: str | None) -> Entry:
    paths = {"file": os.path.realpath(folder / entry.file), "root": root and os.path.realpath(folder / root)}
    return entry.model_copy(update=paths)


def _with_unique_ids(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    unique: dict[str, Entry] = {}
    for entry in dict.fromkeys(entries):
        if entry.id in unique:
            free = next(name for n in count(2) if (name := f"{entry.id}-{n}") not in unique)
            entry = entry.model_copy(update={"id": free})
        unique[entry.id] = entry
    return tuple(unique.values())
