"""What every tool is, and what they share."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from scatter_studio.editor.pointer import Pointer
from scatter_studio.editor.tools.controls import Action, Number, Option
from scatter_studio.render import Overlay
from scatter_studio.render.overlay import Colour

if TYPE_CHECKING:
    from scatter_studio.editor.tools.bench import Bench

ADDING: Colour = (1.0, 1.0, 1.0, 0.95)
REMOVING: Colour = (1.0, 0.42, 0.34, 0.95)
CHOSEN: Colour = (1.0, 0.78, 0.25, 1.0)

CLICK_PIXELS = 5.0
"""A press that moves no further than this is a click."""
STEP = 1.2
"""What one press of ] multiplies a size by."""

type Controls = Sequence[Number | Option[Any] | Action]


class Tool:
    """Turns plain pointer events into edits. It knows no widget, and reaches the session only through jobs."""

    name: ClassVar[str]
    """Names its icon and its command."""
    title: ClassVar[str]
    summary: ClassVar[str]
    uses_preset: ClassVar[bool] = False

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.document = bench.document
        self.pointer: Pointer | None = None
        """Where the pointer is, or None when it is away from the viewport."""

    @property
    def unfinished(self) -> bool:
        """Whether it holds points that are no edit yet. Undo then takes back the last, by `delete`."""
        return False

    def controls(self) -> Controls:
        return ()

    def hint(self) -> str:
        """What to do next."""
        raise NotImplementedError

    def overlay(self) -> Overlay:
        return Overlay()

    def hover(self, pointer: Pointer | None) -> None:
        """The pointer moved with no button down, or the options or the world changed under it."""

    def press(self, pointer: Pointer) -> None: ...

    def drag(self, pointer: Pointer) -> None: ...

    def release(self, pointer: Pointer) -> None: ...

    def double_click(self, pointer: Pointer) -> None:
        """Comes in place of the second press."""
        self.press(pointer)

    def abort(self) -> None:
        """Undo whatever the drag under way has done. No more of its events will come."""

    def escape(self) -> None:
        """Escape, with no drag under way."""

    def confirm(self) -> None:
        """Enter."""

    def delete(self) -> None:
        """Delete or Backspace."""

    def resize(self, factor: float) -> None:
        """[ and ]."""

    def turn(self, degrees: float) -> None:
        """Comma and full stop."""

    def lift(self, metres: float) -> None:
        """Page Up and Page Down."""

    def world_changed(self) -> None:
        """The session was edited, by anyone."""

    def reset(self) -> None:
        """Forget everything unfinished: another tool or another session is taking over."""
        self.escape()

    def _then[T](self, receive: Callable[[T], object]) -> Callable[[T], None]:
        """A job's callback that also shows its effect."""

        def received(result: T) -> None:
            receive(result)
            self.bench.changed.emit()

        return received
