"""The world's seed and its terrain."""

import secrets
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from scatter_studio.editor.document import Document
from scatter_studio.editor.widgets import button, column, form, icon_button, label, row, scrolling, tooltip
from scatter_studio.naming import seed_from
from scatter_studio.terrain import Terrain


def random_seed() -> int:
    return secrets.randbelow(1_000_000)


def describe(terrain: Terrain) -> str:
    (rows, columns), (width, depth), (low, high) = terrain.heights.shape, terrain.size, terrain.height_range
    water = "no water" if terrain.water_level is None else f"water at {terrain.water_level:,.1f} m"
    size = f"{width:,.0f} × {depth:,.0f} m, {columns:,} × {rows:,} samples"
    return f"{size}\nHeights {low:,.1f} to {high:,.1f} m, {water}"


def _origin(terrain: Terrain) -> str:
    source = terrain.source
    if source and source.file:
        return Path(source.file).name
    if source and source.generate:
        return f'{source.generate.capitalize()} from the seed "{source.seed}"'
    return "The demo terrain" if source else "Made by a script"


class WorldPanel(QWidget):
    def __init__(self, document: Document, run: Callable[[str], object]) -> None:
        """`run` carries out the command with an id."""
        super().__init__()
        self._document = document
        self.seed = QLineEdit()
        self.seed.setToolTip(tooltip("Any text. Another seed regrows every stroke; hand edits stay."))
        self.seed.editingFinished.connect(self._set_seed)
        self.origin, self.figures, self.range = (
            label(wrap=True),
            label(role="dim", wrap=True),
            label(role="dim", wrap=True),
        )
        self.adjust = button("Adjust…", lambda: run("terrain.adjust"), "Its size, heights and water level")
        self.refit = button(
            "Fit presets to this terrain", lambda: run("terrain.refit"), "Make 100% its summit, and regrow"
        )
        body = column(
            form(("Seed", row(self.seed, icon_button("dice", "Re-roll the world", lambda: run("reroll"))))),
            label("Terrain", "heading"),
            self.origin,
            self.figures,
            row(
                self.adjust,
                button(
                    "Import…", lambda: run("terrain.import"), "Swap in a heightmap. Everything regrows on it."
                ),
                button("Generate…", lambda: run("terrain.generate"), "Swap in an island, hills or mountains"),
            ),
            self.range,
            self.refit,
            None,
            margin=8,
        )
        body.insertSpacing(1, 8)
        self.setLayout(column(scrolling(body)))
        document.changed.connect(self._refresh)

    def _refresh(self) -> None:
        state = self._document.state
        terrain, (low, high) = state.terrain, state.altitude_range
        self.seed.setText(str(state.seed))
        self.origin.setText(_origin(terrain))
        self.figures.setText(describe(terrain))
        self.range.setText(f"In presets, 0% is {low:,.1f} m and 100% is {high:,.1f} m.")
        self.adjust.setEnabled(state.adjustable)
        self.refit.setVisible(tuple(state.altitude_range) != terrain.altitude_range)

    def _set_seed(self) -> None:
        text = self.seed.text().strip()
        if text and self.seed.isModified() and text != str(self._document.state.seed):
            self.seed.setModified(False)
            self._document.edit("Regrowing", lambda session: session.set_seed(seed_from(text)))
