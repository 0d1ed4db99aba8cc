"""Undo and redo, as changes to the session."""

from dataclasses import dataclass

from scatter_studio.session.events import AnyEvent
from scatter_studio.session.setup import Setup


@dataclass(frozen=True, eq=False)
class Change:
    """One undo step: another setup, and a run of events swapped for another."""

    label: str
    before: Setup
    after: Setup
    start: int
    removed: tuple[AnyEvent, ...] = ()
    added: tuple[AnyEvent, ...] = ()

    def inverse(self) -> Change:
        return Change(self.label, self.after, self.before, self.start, self.added, self.removed)

    def then(self, later: Change) -> Change | None:
        """Both as one change, if the later one rewrites just what this one added."""
        if (later.start, len(later.removed)) != (self.start, len(self.added)):
            return None
        return Change(later.label, self.before, later.after, self.start, self.removed, later.added)

    @property
    def is_empty(self) -> bool:
        return self.removed == self.added and (
            self.before is self.after or vars(self.before) == vars(self.after)
        )


class History:
    def __init__(self) -> None:
        self.done: list[Change] = []
        self.undone: list[Change] = []
        self.merge_key: object = None
        """While this is set, a change joins the last one if that had the same key."""
        self._last_key: object = None
        self._saved: object = None

    @property
    def modified(self) -> bool:
        return self._saved is not (self.done[-1] if self.done else None)

    def mark_saved(self) -> None:
        self._saved, self._last_key = self.done[-1] if self.done else None, None

    def mark_unsaved(self) -> None:
        self._saved = object()

    def record(self, change: Change) -> None:
        self.undone.clear()
        joins = self.merge_key is not None and self.merge_key == self._last_key
        self._last_key = self.merge_key
        if joins and (both := self.done[-1].then(change)):
            self.done.pop()
            change = both
            if both.is_empty:  # A slider that ends where it began leaves no step.
                self._last_key = None
                return
        self.done.append(change)

    def step_back(self) -> None:
        self.undone.append(self.done.pop())
        self._last_key = None

    def step_forward(self) -> None:
        self.done.append(self.undone.pop())
