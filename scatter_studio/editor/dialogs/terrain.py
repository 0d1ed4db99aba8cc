"""Imports a heightmap or generates a terrain, with a shaded preview."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLineEdit, QWidget

from scatter_studio.arrays import U8
from scatter_studio.editor.dialogs.prompts import dialog_buttons
from scatter_studio.editor.document import State, prepare
from scatter_studio.editor.number_field import NumberField
from scatter_studio.editor.panels.world import describe, random_seed
from scatter_studio.editor.quantity import ALTITUDE, SIDE, Quantity
from scatter_studio.editor.widgets import (
    Choice,
    column,
    described,
    form,
    icon_button,
    label,
    pixmap,
    row,
    tooltip,
)
from scatter_studio.editor.worker import Job, Worker
from scatter_studio.errors import ScatterError
from scatter_studio.files import validate
from scatter_studio.naming import seed_from
from scatter_studio.terrain import RAW_SUFFIXES, Terrain, TerrainSource, inspect_heightmap
from scatter_studio.terrain.limits import MAX_SAMPLES
from scatter_studio.terrain.source import ByteOrder, Encoding, Kind, RawType

_PICTURE = 320
_SAMPLES = Quantity(2, MAX_SAMPLES, decimals=0)
_USUAL_SLOPE = 0.5
_TILES = ("terrarium", "mapbox")


@dataclass(frozen=True)
class TerrainChoice:
    terrain: Terrain
    keep_strokes: bool
    refit: bool


def _words(literal: object, automatic: bool = True) -> Choice:
    return Choice(
        [("Automatic", None)] * automatic + [(word.capitalize(), word) for word in get_args(literal)]
    )


class TerrainDialog(QDialog):
    """The fields show the terrain in the preview, so whatever the user has not set shows its default."""

    def __init__(
        self, parent: QWidget, source: TerrainSource, state: State, then: Callable[[TerrainChoice], object]
    ) -> None:
        super().__init__(parent)
        self.terrain: Terrain | None = None
        self.worker = Worker(self)
        self._early_width: float | None = None
        self._values = source.model_dump(by_alias=False, exclude_defaults=True, exclude={"hash"})
        self._state, self._then = state, then
        self._accepting = self._depth_set = self._refit_set = False
        self.picture, self.figures = label(role="picture", wrap=True), label(role="dim")
        self.picture.setFixedSize(_PICTURE, _PICTURE)
        self.picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.figures.setFixedSize(_PICTURE, 34)
        self.problem = label(role="warning", wrap=True)
        self.wide, self.deep = (NumberField(SIDE, 1024, slider=False) for _ in range(2))
        self.low, self.high, self.water = (NumberField(ALTITUDE, slider=False) for _ in range(3))
        self.ranged, self.wet = QCheckBox(), QCheckBox()
        self.keep = QCheckBox("Keep the strokes, and regrow them on it")
        self.keep.setToolTip(tooltip("Unticked, it starts a new, empty world."))
        self.refit = QCheckBox("Fit the presets' altitudes to it")
        self.refit.setToolTip(tooltip("Unticked, a preset's 60% stays at the height that it means now."))
        self.keep.setChecked(bool(state.events) and (state.modified or state.path is not None))
        self.keep.setEnabled(bool(state.events))
        self.refit.setEnabled(self.keep.isChecked())

        fields = self._file_rows(Path(source.file)) if source.file else self._recipe_rows()
        for caption, line in (
            ("Size", row(self.wide, label("by", "dim"), self.deep)),
            ("Heights", row(self.ranged, self.low, label("to", "dim"), self.high)),
            ("Water level", row(self.wet, self.water)),
        ):
            fields.addRow(label(caption, "dim"), line)
        self.ranged.setVisible(bool(source.file))
        for field in self.ranged, self.low, self.high:
            field.setToolTip(
                tooltip("The metres at black and at white" if source.file else "Lowest and highest")
            )
        buttons, self.use = dialog_buttons(self, "Import" if source.file else "Generate")
        right = column(fields, self.problem, None, self.keep, self.refit)
        top = row(column(self.picture, self.figures, None), right)
        top.setSpacing(18)
        self.setLayout(column(top, buttons, margin=16))
        self.setMinimumWidth(740)

        self.keep.toggled.connect(self.refit.setEnabled)
        self.refit.clicked.connect(lambda: setattr(self, "_refit_set", True))
        self.wide.edited.connect(self._set_width)
        self.deep.edited.connect(self._set_depth)
        for signal in self.ranged.clicked, self.low.edited, self.high.edited:
            signal.connect(self._set_range)
        for signal in self.wet.clicked, self.water.edited:
            signal.connect(
                lambda: self._set(water_level=self.water.value() if self.wet.isChecked() else None)
            )
        self.worker.idle.connect(lambda: self.accept() if self._accepting else None)
        self.finished.connect(lambda: self.worker.close(wait=False))
        self._set()

    def accept(self) -> None:
        self.use.setFocus()  # Commits a number that is still being typed.
        self._accepting = self.worker.busy
        if self.terrain and not self._accepting:
            super().accept()
            self._then(TerrainChoice(self.terrain, self.keep.isChecked(), self.refit.isChecked()))

    def _bound(self, name: str, widget: QWidget, **resets: Any) -> QWidget:
        """Make a tick box or a list stand for a field of the source."""
        if isinstance(widget, QCheckBox):
            widget.setChecked(self._values.get(name, False))
            widget.clicked.connect(lambda: self._set(**{name: widget.isChecked()}))
        elif isinstance(widget, Choice):
            widget.set_value(self._values.get(name))
            widget.chosen.connect(lambda value: self._set(**{name: value}, **resets))
        widget.setToolTip(described(TerrainSource.model_fields[name].description))
        return widget

    def _file_rows(self, path: Path) -> QFormLayout:
        self.setWindowTitle("Import a heightmap")
        self.encoding = _words(Encoding)
        fields = form(("File", label(path.name, wrap=True)))
        if path.suffix.lower() in RAW_SUFFIXES:
            self.oblong = QCheckBox()
            self.oblong.setToolTip(tooltip("Tick it for a file that is not square"))
            self.oblong.setChecked("raw_size" in self._values)
            self.samples = [
                NumberField(_SAMPLES, n, slider=False) for n in self._values.get("raw_size", (1025, 1025))
            ]
            for signal in self.oblong.clicked, *(field.edited for field in self.samples):
                signal.connect(self._set_raw_size)
            layout = row(
                self._bound("raw_type", _words(RawType), height_range=None),
                self._bound("byte_order", _words(ByteOrder)),
            )
            fields.addRow(label("Type, order", "dim"), layout)
            fields.addRow(
                label("Samples", "dim"),
                row(self.oblong, self.samples[0], label("by", "dim"), self.samples[1]),
            )
        else:
            fields.addRow(label("Encoding", "dim"), self._bound("encoding", self.encoding, height_range=None))
        flips = self._bound("flip_x", QCheckBox("East–west")), self._bound("flip_z", QCheckBox("North–south"))
        fields.addRow(label("Flip", "dim"), row(*flips, None))
        return fields

    def _recipe_rows(self) -> QFormLayout:
        self.setWindowTitle("Generate a terrain")
        self.kind, self.seed = (
            _words(Kind, automatic=False),
            QLineEdit(str(self._values.get("seed", 0))),
        )
        self.seed.setToolTip(tooltip("Any text. The same seed always gives the same land."))
        self.seed.textChanged.connect(lambda text: self._set(seed=seed_from(text.strip())))
        dice = icon_button("dice", "Another seed", lambda: self.seed.setText(str(random_seed())))
        sides = sorted({257, 513, 1025, 2049, 4097, self._values.setdefault("resolution", 513)})
        return form(
            ("Kind", self._bound("generate", self.kind, height_range=None, water_level=None)),
            ("Seed", row(self.seed, dice)),
            ("Resolution", self._bound("resolution", Choice((f"{side:,} samples", side) for side in sides))),
            ("", self._bound("tile", QCheckBox("Tile seamlessly"))),
        )

    def _set_width(self, width: float) -> None:
        """The depth keeps its proportion until it is set too."""
        if not self._depth_set:
            self._early_width = None if self.terrain else width
            if not self.terrain:
                return  # The next preview tells the proportion.
            self.deep.set_value(width * self.terrain.size[1] / self.terrain.size[0])
        self._set(size=(width, self.deep.value()))

    def _set_depth(self, depth: float) -> None:
        self._depth_set, self._early_width = True, None
        self._set(size=(self.wide.value(), depth))

    def _set_range(self) -> None:
        ranged = self.ranged.isChecked() or self.ranged.isHidden()
        self._set(height_range=(self.low.value(), self.high.value()) if ranged else None)

    def _set_raw_size(self) -> None:
        self.oblong.setChecked(self.oblong.isChecked() or self.sender() is not self.oblong)
        self._set(
            raw_size=[round(field.value()) for field in self.samples] if self.oblong.isChecked() else None
        )

    def _set(self, **values: Any) -> None:
        self._values = {name: value for name, value in (self._values | values).items() if value is not None}
        asked, side = self._values, round(_PICTURE * self.devicePixelRatioF())
        self.figures.setText("Reading…" if "file" in asked else "Shaping the land…")
        self.use.setEnabled(True)
        self.worker.submit(Job(lambda _: _preview(asked, side), self._show, self._refuse, key=self))

    def _show(self, preview: tuple[Terrain, U8]) -> None:
        terrain, picture = preview[0], pixmap(preview[1])
        assert terrain.source is not None
        if not self._refit_set:  # The old percentages would leave much of the new land bare.
            self.refit.setChecked(not terrain.is_covered_by(self._state.altitude_range))
        self.terrain = terrain
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        self.picture.setPixmap(picture)
        self.figures.setText(describe(terrain))
        self.problem.clear()
        self.use.setEnabled(True)
        if self._early_width:
            self._set_width(self._early_width)
        if self.worker.waiting:
            return  # The fields are ahead of this preview.
        heights = terrain.source.height_range
        if heights and terrain.source.file:  # A guess must not change again under the user's hands.
            self._values = self._values | {"height_range": heights}
        low, high = heights or terrain.height_range
        water = low + (high - low) / 10 if terrain.water_level is None else terrain.water_level
        for field, value in zip(
            (self.wide, self.deep, self.low, self.high, self.water),
            (*terrain.size, low, high, water),
            strict=True,
        ):
            field.set_value(value)
        self.ranged.setChecked(heights is not None)
        self.low.setEnabled(heights is not None)
        self.high.setEnabled(heights is not None)
        self.wet.setChecked(terrain.water_level is not None)
        self.water.setEnabled(terrain.water_level is not None)

    def _refuse(self, error: ScatterError) -> None:
        self.terrain = None
        self.picture.setText("No preview")
        self.figures.clear()
        self.problem.setText(str(error))
        self.use.setEnabled(False)


def _preview(values: dict[str, Any], side: int) -> tuple[Terrain, U8]:
    source = validate(TerrainSource, values, "The terrain")
    if source.file and source.height_range is None and source.encoding not in _TILES:
        options = {name: value for name, value in values.items() if name != "file"}
        if inspect_heightmap(source.file, **options).needs_height_range:
            source = source.model_copy(update={"height_range": (0.0, _likely_height(source))})
    terrain = prepare(source.open(Path()))
    return terrain, terrain.shaded(side)


def _likely_height(source: TerrainSource) -> float:
    """A first guess at the metres for white: a round number that leaves most of the ground fit for trees."""
    terrain = source.model_copy(update={"height_range": (0.0, 1.0)}).open(Path())
    slopes = terrain.slope(*np.meshgrid(*(np.linspace(-side / 2, side / 2, 97) for side in terrain.size)))
    slopes = slopes[slopes > 0]
    height = _USUAL_SLOPE / np.quantile(slopes, 0.75) if len(slopes) else 100
    return float(f"{min(max(height, 1), 9000):.1g}")
