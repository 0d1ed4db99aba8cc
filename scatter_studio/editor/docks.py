"""The docked panels, and their remembered layout."""

from collections.abc import Iterable, Mapping
from itertools import pairwise

from PySide6.QtCore import QByteArray, QObject, QSize, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabBar, QTabWidget, QWidget
from shiboken6 import isValid

from scatter_studio.editor.preferences import Preferences

_LARGEST = QSize(1920, 1200)
_FRAME = QSize(16, 48)
"""Room for the title bar and borders, whose size is not known until the window shows."""
_WIDTH, _LEAST_WIDTH = 364, 320
_PALETTE_HEIGHT, _BARS_HEIGHT = 184, 156


class Docks(QObject):
    """The first panel has the top of the right side, and the others share the rest as tabs."""

    def __init__(self, window: QMainWindow, panels: Mapping[str, QWidget]) -> None:
        super().__init__(window)
        self._window = window
        self.all: dict[str, QDockWidget] = {}
        window.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        window.setDockOptions(
            QMainWindow.DockOption.AllowTabbedDocks | QMainWindow.DockOption.GroupedDragging
        )
        for title, panel in panels.items():
            dock = self.all[title] = QDockWidget(title, window)
            dock.setObjectName(title)
            dock.setWidget(panel)
            dock.setFeatures(
                QDockWidget.DockWidgetFeature.DockWidgetMovable
                | QDockWidget.DockWidgetFeature.DockWidgetClosable
            )
            dock.setAllowedAreas(Qt.DockWidgetArea.LeftDockWidgetArea | Qt.DockWidgetArea.RightDockWidgetArea)
            panel.setAutoFillBackground(True)
            panel.setMinimumWidth(_LEAST_WIDTH)
            dock.dockLocationChanged.connect(self._tidy_titles)
            dock.visibilityChanged.connect(self._tidy_titles)
        self.reset()

    def reset(self) -> None:
        first, *tabbed = self.all.values()
        for dock in self.all.values():
            dock.hide()  # Stacked for a moment, they would stretch the window.
            self._window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, dock)
        for under, over in pairwise(tabbed):
            self._window.tabifyDockWidget(under, over)
        for dock in self.all.values():
            dock.show()
        tabbed[0].raise_()
        rest = self._window.height() - _BARS_HEIGHT - _PALETTE_HEIGHT
        self._window.resizeDocks([first], [_WIDTH], Qt.Orientation.Horizontal)
        self._window.resizeDocks([first, tabbed[0]], [_PALETTE_HEIGHT, rest], Qt.Orientation.Vertical)
        self._tidy_titles()

    def bring_up(self, title: str) -> None:
        self.all[title].show()
        self.all[title].raise_()

    def restore(self, preferences: Preferences) -> None:
        if not self._window.restoreGeometry(QByteArray.fromBase64(preferences.geometry.encode())):
            room = self._window.screen().availableSize()
            self._window.resize((room - _FRAME).boundedTo(_LARGEST))
            if room.boundedTo(_LARGEST) == room:
                self._window.setWindowState(Qt.WindowState.WindowMaximized)
        self.reset()
        self._window.restoreState(QByteArray.fromBase64(preferences.layout.encode()))

    def remember(self, preferences: Preferences) -> None:
        preferences.geometry = bytes(self._window.saveGeometry().toBase64().data()).decode()
        preferences.layout = bytes(self._window.saveState().toBase64().data()).decode()

    def _tidy_titles(self) -> None:
        """A tab already names its panel, so a title bar would only take room."""
        if not isValid(self._window):  # Docks also signal as the window is destroyed.
            return
        bars: Iterable[QTabBar] = self._window.findChildren(QTabBar)
        for bar in bars:
            bar.setDrawBase(False)
        for dock in self.all.values():
            tabbed, blank = bool(self._window.tabifiedDockWidgets(dock)), dock.titleBarWidget()
            if tabbed and blank is None:
                dock.setTitleBarWidget(QWidget())
            elif blank is not None and not tabbed:
                dock.setTitleBarWidget(None)  # type: ignore[arg-type]
                blank.deleteLater()
