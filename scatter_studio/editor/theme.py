"""The editor's dark theme and its icons."""

from functools import cache
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette
from PySide6.QtWidgets import QApplication

_HERE = Path(__file__).parent
_BUTTON_SIDES = 16, 18

COLOURS = {
    "back": "#17191c",
    "field": "#1c1e22",
    "panel": "#25282d",
    "raised": "#31353c",
    "line": "#3e434b",
    "faint": "#666e79",
    "dim": "#9aa2ad",
    "text": "#dde1e6",
    "accent": "#66c285",
    "accent_dim": "#2f4f3d",
    "warning": "#e8b04b",
}

_ROLES = {
    QPalette.ColorRole.Window: "panel",
    QPalette.ColorRole.WindowText: "text",
    QPalette.ColorRole.Base: "field",
    QPalette.ColorRole.AlternateBase: "panel",
    QPalette.ColorRole.Text: "text",
    QPalette.ColorRole.PlaceholderText: "faint",
    QPalette.ColorRole.ButtonText: "text",
    QPalette.ColorRole.Highlight: "accent_dim",
    QPalette.ColorRole.HighlightedText: "text",
    QPalette.ColorRole.ToolTipBase: "raised",
    QPalette.ColorRole.ToolTipText: "text",
    QPalette.ColorRole.Link: "accent",
}


@cache
def icon(name: str) -> QIcon:
    """One of the drawings in `icons/`, sharp at any size."""
    drawing = QIcon(str(_HERE / "icons" / f"{name}.svg"))
    for side in _BUTTON_SIDES:  # Qt's own greying hardly changes a light line on a dark ground.
        faded = drawing.pixmap(side)
        with QPainter(faded) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationIn)
            painter.fillRect(faded.rect(), QColor(0, 0, 0, 75))
        drawing.addPixmap(faded, QIcon.Mode.Disabled)
    return drawing


def apply_theme(app: QApplication) -> None:
    """Give every window the same look on every platform."""
    app.setStyle("Fusion")
    app.styleHints().setColorScheme(Qt.ColorScheme.Dark)
    palette = QPalette(QColor(COLOURS["raised"]), QColor(COLOURS["panel"]))
    for role, name in _ROLES.items():
        palette.setColor(role, QColor(COLOURS[name]))
        if name == "text":
            palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(COLOURS["faint"]))
    app.setPalette(palette)
    font = app.font()
    font.setPixelSize(12)
    app.setFont(font)
    sheet = Template((_HERE / "theme.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(COLOURS, icons=(_HERE / "icons").as_posix()))
    app.setWindowIcon(icon("logo"))
