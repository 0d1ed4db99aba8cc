"""The time of day and the quality of the picture."""

from typing import cast

from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from scatter_studio.editor.number_field import Slider
from scatter_studio.editor.preferences import Preferences
from scatter_studio.editor.theme import icon
from scatter_studio.editor.viewport import Viewport
from scatter_studio.editor.widgets import Choice, label, row, tooltip
from scatter_studio.render import Settings
from scatter_studio.render.settings import QUALITIES, QualityName

_STEPS_AN_HOUR = 12


class ViewControls(QWidget):
    def __init__(self, viewport: Viewport, preferences: Preferences) -> None:
        super().__init__()
        self._viewport, self._preferences = viewport, preferences
        self.hour, self.clock = Slider(), label(role="dim")
        self.hour.setRange(5 * _STEPS_AN_HOUR, 20 * _STEPS_AN_HOUR)
        self.hour.setFixedWidth(130)
        self.hour.setToolTip(tooltip("Time of day. It changes the picture, never the placement."))
        self.hour.setValue(round(preferences.hour * _STEPS_AN_HOUR))
        self.clock.setFixedWidth(44)
        self.quality = Choice(((name.capitalize(), name) for name in QUALITIES), width=6)
        self.quality.setToolTip(tooltip("Auto follows the frame time. It never affects placement."))
        self.quality.set_value(preferences.quality)
        sun = QLabel()
        sun.setPixmap(icon("sun").pixmap(16))
        self.setLayout(row(None, sun, self.hour, self.clock, label("Quality", "dim"), self.quality))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.hour.valueChanged.connect(self._apply)
        self.quality.chosen.connect(self._apply)
        self._apply()

    def _apply(self) -> None:
        preferences = self._preferences
        preferences.quality, preferences.hour = (
            cast(QualityName, self.quality.value()),
            self.hour.value() / _STEPS_AN_HOUR,
        )
        self.clock.setText("{}:{:02}".format(*divmod(round(preferences.hour * 60), 60)))
        self._viewport.set_settings(Settings(preferences.quality, preferences.hour))
