"""Questions, messages and file choosers."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QWidget,
)

from scatter_studio.editor.theme import icon
from scatter_studio.editor.widgets import column, form, menu_text

type Answer = Callable[[], object] | None


def present(dialog: QDialog) -> None:
    """Open a dialog over its parent, and delete it when it is done."""
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def dialog_buttons(dialog: QDialog, verb: str) -> tuple[QDialogButtonBox, QPushButton]:
    """Cancel, and a default button that accepts the dialog."""
    box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    accept = box.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
    accept.setDefault(True)
    box.accepted.connect(dialog.accept)
    box.rejected.connect(dialog.reject)
    return box, accept


def ask(parent: QWidget, title: str, text: str, answers: Mapping[str, Answer], details: str = "") -> None:
    """Offer some answers and call the chosen one. Enter gives the first, and Escape the last."""
    box = QMessageBox(parent)
    box.setWindowTitle(title)
    box.setIconPixmap(icon("warning").pixmap(32))
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText(text)
    box.setDetailedText(details)
    roles = QMessageBox.ButtonRole
    order = [roles.AcceptRole, *[roles.DestructiveRole] * (len(answers) - 2), roles.RejectRole]
    buttons = [box.addButton(menu_text(answer), role) for answer, role in zip(answers, order, strict=False)]
    box.setDefaultButton(buttons[0])
    box.setEscapeButton(buttons[-1])

    def answered() -> None:
        clicked = box.clickedButton()
        if clicked in buttons and (run := list(answers.values())[buttons.index(clicked)]):
            run()

    box.finished.connect(answered)
    present(box)


def tell(parent: QWidget, title: str, text: str, details: str = "") -> None:
    ask(parent, title, text, {"OK": None}, details)


def _choose(dialog: QFileDialog, then: Callable[[Path], object]) -> None:
    dialog.accepted.connect(lambda: then(Path(dialog.selectedFiles()[0])))
    present(dialog)


def choose_file(
    parent: QWidget, title: str, folder: Path, kinds: str, then: Callable[[Path], object]
) -> None:
    dialog = QFileDialog(parent, title, str(folder), f"{kinds};;All files (*)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    _choose(dialog, then)


def choose_files(
    parent: QWidget, title: str, folder: Path, kinds: str, then: Callable[[list[Path]], object]
) -> None:
    dialog = QFileDialog(parent, title, str(folder), f"{kinds};;All files (*)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    _choose(dialog, lambda _: then([Path(name) for name in dialog.selectedFiles()]))


def choose_folder(parent: QWidget, title: str, folder: Path, then: Callable[[Path], object]) -> None:
    dialog = QFileDialog(parent, title, str(folder))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    _choose(dialog, then)


def choose_target(
    parent: QWidget, title: str, start: Path, suffix: str, then: Callable[[Path], object]
) -> None:
    """Ask where to write a file. The name gets the suffix if it lacks it, and nothing is replaced unasked."""
    dialog = QFileDialog(parent, title, str(start.parent), f"*{suffix}")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.selectFile(start.name)

    def chosen(path: Path) -> None:
        last = Path(f"name{suffix}").suffix
        whole = path if path.name.lower().endswith(last) else path.with_name(path.name + suffix)
        if whole != path and whole.exists():  # The chooser asked only about the name as it was typed.
            ask(parent, title, f"{whole} already exists.", {"Replace": lambda: then(whole), "Cancel": None})
        else:
            then(whole)

    _choose(dialog, chosen)


def ask_text(parent: QWidget, title: str, caption: str, text: str, then: Callable[[str], object]) -> None:
    """Ask for a name, which may not be blank."""
    dialog, line = QDialog(parent), QLineEdit(text)
    dialog.setWindowTitle(title)
    buttons, accept = dialog_buttons(dialog, "OK")
    line.setMinimumWidth(260)
    line.selectAll()
    line.textChanged.connect(lambda: accept.setEnabled(bool(line.text().strip())))
    dialog.setLayout(column(form((caption, line)), buttons, margin=14))
    dialog.accepted.connect(lambda: then(line.text().strip()))
    present(dialog)
