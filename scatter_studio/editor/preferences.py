"""What the editor remembers between runs."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field

from scatter_studio import folders
from scatter_studio.errors import ScatterError
from scatter_studio.files import atomic_write, read_model
from scatter_studio.render.settings import DEFAULT_HOUR, QualityName

_RECENT = 10


class Preferences(BaseModel):
    """Conveniences only, so a file that cannot be read or written is no reason to stop."""

    recent: list[Path] = []
    preset_folders: list[Path] = []
    folder: Path | None = None
    """Where the last file dialog was."""
    geometry: str = ""
    layout: str = ""
    """Qt's own records of the window and its docks, in base 64."""
    quality: QualityName = "auto"
    hour: float = Field(DEFAULT_HOUR, ge=0, le=24)
    preview: bool = True
    figures: bool = True
    export_format: str = ""

    @classmethod
    def load(cls) -> Preferences:
        try:
            return read_model(cls, folders.user_data("editor.json"))
        except ScatterError:
            return cls()

    def save(self) -> None:
        with suppress(ScatterError), atomic_write(folders.user_data("editor.json")) as stream:
            stream.write(self.model_dump_json(indent=2).encode())

    def remember(self, path: Path) -> None:
        """Put a session at the top of the recent files."""
        path = path.resolve()
        self.recent = [path, *(other for other in self.recent if other != path)][:_RECENT]
        self.folder = path.parent
        self.save()
