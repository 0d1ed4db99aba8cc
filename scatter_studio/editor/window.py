"""The main window. It makes the parts and joins them; what they do is in their own modules."""

from pathlib import Path
from typing import override

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QMainWindow

from scatter_studio.editor.commands import TOOL_STRIP, TOOLBAR
from scatter_studio.editor.dialogs.prompts import tell
from scatter_studio.editor.docks import Docks
from scatter_studio.editor.document import Document
from scatter_studio.editor.flows.assets import AssetFlows
from scatter_studio.editor.flows.crashes import CrashReporter
from scatter_studio.editor.flows.edits import EditFlows
from scatter_studio.editor.flows.exports import ExportFlows
from scatter_studio.editor.flows.files import FileFlows
from scatter_studio.editor.flows.terrains import TerrainFlows
from scatter_studio.editor.flows.views import ViewFlows
from scatter_studio.editor.menus import Menus
from scatter_studio.editor.panels.catalog import CatalogPanel
from scatter_studio.editor.panels.history import HistoryPanel
from scatter_studio.editor.panels.hud import Hud
from scatter_studio.editor.panels.inspector import Inspector
from scatter_studio.editor.panels.layers import LayersPanel
from scatter_studio.editor.panels.options_bar import OptionsBar
from scatter_studio.editor.panels.palette import Palette
from scatter_studio.editor.panels.status import StatusBar
from scatter_studio.editor.panels.view_controls import ViewControls
from scatter_studio.editor.panels.world import WorldPanel
from scatter_studio.editor.preferences import Preferences
from scatter_studio.editor.shelf import PresetShelf
from scatter_studio.editor.suitability import Suitability
from scatter_studio.editor.thumbnails import Thumbnails
from scatter_studio.editor.tools.bench import Bench
from scatter_studio.editor.tools.paint import PaintTool
from scatter_studio.editor.tools.place import PlaceTool
from scatter_studio.editor.tools.toolbox import Toolbox
from scatter_studio.editor.viewport import Viewport
from scatter_studio.editor.viewport_input import ViewportInput
from scatter_studio.editor.widgets import focus_on_click, line_in_focus
from scatter_studio.props import Entry


class MainWindow(QMainWindow):
    """It opens on nothing, which takes no kernel. `files.launch` then loads the first world."""

    released = Signal()

    # What the commands reach for.
    preferences: Preferences
    document: Document
    toolbox: Toolbox
    suitability: Suitability
    inspector: Inspector
    docks: Docks
    files: FileFlows
    terrains: TerrainFlows
    assets: AssetFlows
    exports: ExportFlows
    edits: EditFlows
    views: ViewFlows

    def __init__(self) -> None:
        super().__init__()
        self.preferences = preferences = Preferences.load()
        self.document = document = Document(self)
        self.shelf = shelf = PresetShelf(document, preferences.preset_folders)
        self.bench = Bench(document, shelf)
        self.toolbox = Toolbox(self.bench)
        self.suitability = Suitability(self.bench)
        self.thumbnails = Thumbnails(self)
        self._released = False

        self.viewport = Viewport(self.toolbox)
        self.input = ViewportInput(self.viewport)
        self.hud = Hud(self.viewport, self.suitability)
        self.status = StatusBar(self.toolbox)
        self.options = OptionsBar(self.toolbox)
        self.view_controls = ViewControls(self.viewport, preferences)
        self.presets = Palette(document, shelf, self.thumbnails)
        self.inspector = Inspector(document, shelf)
        self.layers = LayersPanel(self.bench)
        self.history = HistoryPanel(document, shelf)
        self.models = CatalogPanel(document, shelf, self.thumbnails, self.run)
        self.world = WorldPanel(document, self.run)

        self.files = FileFlows(self, document, preferences)
        self.terrains = TerrainFlows(self, document, self.files)
        self.assets = AssetFlows(
            self,
            document,
            shelf,
            preferences,
            self.files,
            self.terrains,
            lambda: self.docks.bring_up("Models"),
        )
        self.exports = ExportFlows(self, document, preferences, self.files)
        self.edits = EditFlows(self.viewport, self.history, self.hud)
        self.views = ViewFlows(self.viewport, self.input, self.hud, preferences)
        self.crashes = CrashReporter(self, self.files)

        self._lay_out()
        self._connect()
        self._show_title()

    def run(self, command: str) -> None:
        """Carry out one of `commands.COMMANDS`."""
        self.menus.run(command)

    def finish_typing(self) -> None:
        """Enter what a field holds, as Enter would."""
        if line_in_focus():
            self.viewport.setFocus()

    def release(self) -> None:
        """Close without asking: stop the background work, drop the journal and free the GPU."""
        if not self._released:
            self._released = True
            self.docks.remember(self.preferences)
            self.preferences.save()
            self.hide()
            for part in self.shelf.watch, self.terrains.watch, self.thumbnails, self.document:
                part.close()
            self.viewport.release()
            self.released.emit()

    @override
    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()
        self.finish_typing()
        self.files.quit(self.shelf, self.release)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):  # A field is done, and hands the keys back.
            self.viewport.setFocus()
        else:
            super().keyPressEvent(event)

    @override
    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self.document.ready and any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(
                Qt.DropAction.CopyAction
            )  # A move would let the file manager delete the files.
            event.accept()

    @override
    def dropEvent(self, event: QDropEvent) -> None:
        if paths := [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]:
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.assets.take(paths)

    def _lay_out(self) -> None:
        self.setCentralWidget(self.viewport)
        focus_on_click(self, self.viewport)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.docks = Docks(
            self,
            {
                "Presets": self.presets,
                "Layers": self.layers,
                "History": self.history,
                "Inspector": self.inspector,
                "Models": self.models,
                "World": self.world,
            },
        )
        self.menus = Menus(self)
        main, self.tool_strip = (
            self.menus.toolbar("main", TOOLBAR, 18),
            self.menus.toolbar("tools", TOOL_STRIP, 26),
        )
        main.addWidget(self.view_controls)
        self.addToolBar(main)
        self.addToolBarBreak()
        self.addToolBar(self.options)
        self.addToolBar(Qt.ToolBarArea.LeftToolBarArea, self.tool_strip)
        for bar in main, self.options, self.tool_strip:
            bar.setMovable(False)
        self.docks.restore(self.preferences)
        self.viewport.setFocus()

    def _connect(self) -> None:
        document = self.document
        document.changed.connect(self._show_title)
        document.worker.failed.connect(lambda text: tell(self, "Scatter Studio", text))
        document.worker.cancelled.connect(lambda: document.noticed.emit("Cancelled. Nothing has changed."))
        self.viewport.broken.connect(
            lambda text: tell(self, "Cannot draw", text), Qt.ConnectionType.QueuedConnection
        )
        self.input.pointed.connect(self.status.point)
        self.suitability.changed.connect(lambda: self.viewport.set_ground_image(self.suitability.image))
        self.presets.chosen.connect(self._take_brush)
        self.presets.opened.connect(lambda: self.docks.bring_up("Inspector"))
        self.history.highlighted.connect(self.viewport.set_highlight)
        self.docks.all["History"].visibilityChanged.connect(self.history.set_showing)
        self.history.opened.connect(self.views.frame)
        self.models.opened.connect(self._place)

    def _take_brush(self) -> None:
        if not self.toolbox.tool.uses_preset:
            self.toolbox.use(PaintTool)

    def _place(self, entry: Entry) -> None:
        tool = self.toolbox[PlaceTool]
        tool.category.chosen, tool.model.chosen = entry.category, entry.id
        self.toolbox.use(PlaceTool)

    def _show_title(self) -> None:
        state = self.document.state
        self.setWindowTitle(f"{state.title.replace('[*]', '[*][*]')}[*] – Scatter Studio")
        self.setWindowModified(state.modified)
