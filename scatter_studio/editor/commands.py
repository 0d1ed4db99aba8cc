"""Everything that the user can ask for. The menus, toolbars, tooltips and shortcut sheet are made from this."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from scatter_studio.editor.tools.base import STEP, Tool
from scatter_studio.editor.tools.toolbox import TOOLS

if TYPE_CHECKING:
    from scatter_studio.editor.window import MainWindow

type Run = Callable[[MainWindow], object]
type Test = Callable[[MainWindow], bool]


def _ready(window: MainWindow) -> bool:
    return window.document.ready


def _always(window: MainWindow) -> bool:
    return True


@dataclass(frozen=True)
class Command:
    id: str
    text: str
    run: Run
    keys: tuple[str, ...] = ()
    """W, A, S, D, Q, E, the arrows and Space belong to the camera. On macOS, Ctrl stands for Command."""
    icon: str = ""
    tip: str = ""
    enabled: Test = _ready
    checked: Test | None = None
    label: Callable[[MainWindow], str | None] | None = None
    """Words to add to the text, such as what Undo would undo."""

    @property
    def title(self) -> str:
        return self.text.replace("&", "").removesuffix("…")

    @property
    def key_names(self) -> list[str]:
        return [QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText) for key in self.keys]


def _tool(kind: type[Tool], number: int) -> Command:
    return Command(
        f"tool.{kind.name}", kind.title, lambda w: w.toolbox.use(kind), (str(number),), kind.name, kind.summary,
        _always, lambda w: isinstance(w.toolbox.tool, kind),
    )  # fmt: skip


def _with_tool(id: str, text: str, action: Callable[[Tool], object], *keys: str) -> Command:
    return Command(id, text, lambda w: w.toolbox.act(action), keys)


RECENT = Command("recent", "Open &recent", lambda w: None)
PANELS = Command("panels", "&Panels", lambda w: None, enabled=_always)
"""These two stand for sub-menus."""

# fmt: off
MENUS: dict[str, tuple[Command | None, ...]] = {
    "&File": (
        Command("new", "&New", lambda w: w.files.new(), ("Ctrl+N",), "new", "An empty world on the demo terrain"),
        Command("open", "&Open…", lambda w: w.files.open(), ("Ctrl+O",), "open"),
        RECENT,
        Command("demo", "Open the &demo world", lambda w: w.files.open_demo()),
        None,
        Command("save", "&Save", lambda w: w.files.save(), ("Ctrl+S",), "save"),
        Command("save-as", "Save &as…", lambda w: w.files.save_as(), ("Ctrl+Shift+S",)),
        None,
        Command("export", "&Export…", lambda w: w.exports.ask(), ("Ctrl+E",), "export", "For an engine or a pipeline"),
        Command("export-again", "Export a&gain", lambda w: w.exports.again(), ("Ctrl+Shift+E",),
                enabled=lambda w: w.exports.last is not None),
        None,
        Command("quit", "&Quit", lambda w: w.close(), ("Ctrl+Q",), enabled=_always),
    ),
    "&Edit": (
        Command("undo", "&Undo", lambda w: w.edits.undo(), ("Ctrl+Z",), "undo",
                enabled=lambda w: bool(w.document.state.undo_label) or w.document.worker.busy or w.toolbox.unfinished,
                label=lambda w: None if w.toolbox.unfinished else w.document.state.undo_label),
        Command("redo", "&Redo", lambda w: w.edits.redo(), ("Ctrl+Shift+Z", "Ctrl+Y"), "redo",
                enabled=lambda w: bool(w.document.state.redo_label), label=lambda w: w.document.state.redo_label),
        None,
        Command("reroll-stroke", "Re-roll the last &stroke", lambda w: w.edits.reroll_stroke(), ("R",), "dice"),
        Command("reroll", "Re-roll the &world", lambda w: w.edits.reroll_world(), ("Ctrl+Shift+R",)),
        None,
        Command("python", "Copy as &Python", lambda w: w.exports.copy_python(), ("Ctrl+Shift+C",), "code"),
    ),
    "&Tools": (
        *(_tool(kind, number) for number, kind in enumerate(TOOLS, 1)),
        None,
        _with_tool("larger", "Larger", lambda tool: tool.resize(STEP), "]", "=", "+"),
        _with_tool("smaller", "Smaller", lambda tool: tool.resize(1 / STEP), "[", "-"),
        _with_tool("turn-left", "Turn left", lambda tool: tool.turn(15), ","),
        _with_tool("turn-right", "Turn right", lambda tool: tool.turn(-15), "."),
        _with_tool("raise", "Raise the selection", lambda tool: tool.lift(0.1), "PgUp"),
        _with_tool("lower", "Lower the selection", lambda tool: tool.lift(-0.1), "PgDown"),
        Command("delete", "Delete", lambda w: w.edits.delete(), ("Del", "Backspace")),
        Command("cancel", "Cancel or deselect", lambda w: w.edits.escape(), ("Esc",)),
    ),
    "&World": (
        Command("terrain.import", "&Import a heightmap…", lambda w: w.terrains.choose_heightmap(), ("Ctrl+I",),
                "terrain"),
        Command("terrain.generate", "&Generate a terrain…", lambda w: w.terrains.generate(), ("Ctrl+G",)),
        Command("terrain.adjust", "&Adjust the terrain…", lambda w: w.terrains.adjust(),
                enabled=lambda w: w.document.state.adjustable),
        Command("terrain.refit", "&Fit presets to this terrain", lambda w: w.terrains.refit()),
        None,
        Command("models.add", "Add &models…", lambda w: w.assets.choose_models(), icon="add"),
        Command("models.folder", "Add a folder of m&odels…", lambda w: w.assets.choose_model_folder()),
        Command("models.catalog", "Use a &catalog file…", lambda w: w.assets.choose_catalog()),
        Command("models.starter", "Use only the &starter kit", lambda w: w.assets.use_starter_kit(),
                enabled=lambda w: bool(w.document.state.catalog.own)),
        None,
        Command("preset.new", "&New preset…", lambda w: w.inspector.new_preset()),
        Command("preset.folder", "Add a folder of &presets…", lambda w: w.assets.choose_preset_folder()),
        Command("preset.forget", "Forget the a&dded preset folders", lambda w: w.assets.set_preset_folders([]),
                enabled=lambda w: bool(w.preferences.preset_folders)),
    ),
    "&View": (
        Command("frame", "&Frame the selection", lambda w: w.views.frame(), ("F",), "frame", "Or the whole terrain"),
        Command("frame-all", "Frame the &terrain", lambda w: w.views.frame_terrain(), ("Home",)),
        Command("top", "Look straight &down", lambda w: w.views.look_down(), ("T",)),
        None,
        Command("suitability", "&Suitability", lambda w: w.suitability.show(not w.suitability.shown), ("V",),
                "suitability", "Colour the terrain by where the preset will take, or by the rule that blocks it",
                checked=lambda w: w.suitability.shown),
        Command("preview", "&Hover preview", lambda w: w.views.toggle_preview(), ("P",), "preview",
                "Show what a click would place, and the rejected candidates as dots",
                _always, lambda w: w.preferences.preview),
        Command("figures", "F&igures", lambda w: w.views.toggle_figures(), ("H",), "figures",
                "Instances per LOD, draw calls, triangles and frame time", _always, lambda w: w.preferences.figures),
        None,
        PANELS,
        Command("layout", "&Reset the layout", lambda w: w.docks.reset(), enabled=_always),
    ),
    "&Help": (
        Command("shortcuts", "&Shortcuts", lambda w: w.views.show_shortcuts(), ("F1", "?"), "keyboard",
                enabled=_always),
    ),
}
# fmt: on

COMMANDS = {command.id: command for commands in MENUS.values() for command in commands if command}

TOOLBAR = (
    "new", "open", "save", "export", None, "undo", "redo", None, "terrain.import", "reroll-stroke", None,
    "frame", "suitability", "preview", "figures", None, "shortcuts",
)  # fmt: skip
TOOL_STRIP = tuple(f"tool.{kind.name}" for kind in TOOLS)

GESTURES = {
    "Camera": [
        ("Orbit", "Right-drag, or Alt+drag"),
        ("Pan", "Middle-drag, or Space+drag"),
        ("Pan, with two buttons", "Shift+right-drag"),
        ("Look around", "Ctrl+right-drag"),
        ("Zoom to the cursor", "Wheel, two fingers or pinch"),
        ("Fly", "W A S D, or the arrows"),
        ("Down and up", "Q E"),
        ("Fly faster", "Shift"),
    ],
    "In the viewport": [
        ("Erase with the brush", "Shift+drag"),
        ("Resize the brush", "Alt+wheel"),
        ("Finish a path or a polygon", "Enter, or double-click"),
        ("Add to the selection", "Shift+click"),
        ("Take from the selection", "Ctrl+click"),
    ],
}
"""What the viewport does by itself."""
