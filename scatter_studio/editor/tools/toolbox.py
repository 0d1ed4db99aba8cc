"""Holds the tools, and passes the pointer to the one in hand."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from scatter_studio.editor.pointer import Pointer
from scatter_studio.editor.tools.along import AlongTool
from scatter_studio.editor.tools.base import Tool
from scatter_studio.editor.tools.bench import Bench
from scatter_studio.editor.tools.erase import EraseTool
from scatter_studio.editor.tools.fill import FillTool
from scatter_studio.editor.tools.grow import GrowTool
from scatter_studio.editor.tools.keep_out import KeepOutTool
from scatter_studio.editor.tools.paint import PaintTool
from scatter_studio.editor.tools.place import PlaceTool
from scatter_studio.editor.tools.select import SelectTool

TOOLS: tuple[type[Tool], ...] = (
    PaintTool,
    EraseTool,
    FillTool,
    AlongTool,
    GrowTool,
    KeepOutTool,
    PlaceTool,
    SelectTool,
)


class Toolbox(QObject):
    switched = Signal()
    """Another tool is in hand, or `unfinished` has changed."""

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.bench = bench
        self._tools = {kind: kind(bench) for kind in TOOLS}
        self.tool = self._tools[PaintTool]
        self.dragging = False
        self.unfinished = False
        """Whether there is a drag or an outline under way, which Undo takes back before any edit."""
        document = bench.document
        document.editing.connect(self.abort)
        document.replaced.connect(lambda: self.act(lambda tool: tool.reset()))
        document.changed.connect(lambda: self.act(lambda tool: tool.world_changed()))
        bench.shelf.changed.connect(self.refresh)

    def __getitem__[T: Tool](self, kind: type[T]) -> T:
        tool = self._tools[kind]
        assert isinstance(tool, kind)
        return tool

    def use(self, kind: type[Tool]) -> None:
        if (tool := self._tools[kind]) is not self.tool:
            self.abort()
            self.tool.reset()
            tool.pointer, self.tool.pointer, self.tool = self.tool.pointer, None, tool
        self.switched.emit()
        self.refresh()

    def act(self, action: Callable[[Tool], object]) -> None:
        """Do something with the tool in hand, and show the result."""
        action(self.tool)
        self.refresh()

    def refresh(self) -> None:
        """Show the effect of a changed option."""
        if not self.dragging:
            self.tool.hover(self.tool.pointer)
        if self.unfinished != (self.dragging or self.tool.unfinished):
            self.unfinished = not self.unfinished
            self.switched.emit()
        self.bench.changed.emit()

    def move(self, pointer: Pointer | None) -> None:
        """None is a pointer that has left the viewport."""
        self.tool.pointer = pointer
        if self.dragging and pointer:
            self.tool.drag(pointer)
        self.refresh()

    def press(self, pointer: Pointer, double: bool = False) -> None:
        self.abort()
        self.tool.pointer, self.dragging = pointer, True
        self.act(lambda tool: tool.double_click(pointer) if double else tool.press(pointer))

    def release(self, pointer: Pointer) -> None:
        if self.dragging:
            self.tool.pointer, self.dragging = pointer, False
            self.act(lambda tool: tool.release(pointer))

    def abort(self) -> None:
        """Give up the drag under way, if there is one."""
        if self.dragging:
            self.dragging = False
            self.act(lambda tool: tool.abort())

    def take_back(self) -> None:
        """Undo the latest part of what is `unfinished`."""
        if self.dragging:
            self.abort()
        else:
            self.act(lambda tool: tool.delete())

    def escape(self) -> None:
        if self.dragging:
            self.abort()
        else:
            self.act(lambda tool: tool.escape())
