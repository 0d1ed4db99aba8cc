"""Seeded random input, as a hurried user gives it. Any error in a slot fails the test."""

import random

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QComboBox, QSlider

from scatter_studio import Session
from tests.editor.driver import CTRL, LEFT, MIDDLE, PLAIN, RIGHT, SHIFT, pause

KEYS = [*"12345678[],.RFTVP", "Home", "Return", "Esc", "Del", "PgUp", "Ctrl+Z", "Ctrl+Y", "Ctrl+Shift+R"]


def use_at_random(editor, seed, steps):
    dice, window = random.Random(seed), editor.window

    def spot():
        return QPoint(dice.randrange(editor.viewport.width()), dice.randrange(editor.viewport.height()))

    def any_of(kind):
        holders = [*window.docks.all.values(), window.options]
        shown = [widget for holder in holders for widget in holder.findChildren(kind) if widget.isVisible()]
        return dice.choice([widget for widget in shown if widget.isEnabled()] or [None])

    def drag():
        button, held = dice.choice([LEFT] * 8 + [RIGHT, MIDDLE]), dice.choice([PLAIN] * 4 + [SHIFT, CTRL])
        editor.press(at := spot(), button, held)
        for _ in range(dice.randrange(4)):
            editor.hover(at := spot())
            if dice.random() < 0.15:
                editor.keys(dice.choice(KEYS))
        editor.release(at, button, held)

    def push():
        button = any_of(QAbstractButton)
        if (
            button
            and not getattr(button, "menu", lambda: None)()
            and not button.objectName().startswith("qt_")
        ):
            button.click()

    def slide():
        if slider := any_of(QSlider):
            editor.slide(slider, dice.random() * 0.6, dice.random() * 0.6)

    def choose():
        if (choice := any_of(QComboBox)) and choice.count():
            editor.choose(choice, choice.itemText(dice.randrange(choice.count())))

    def click_row():
        if (view := any_of(QAbstractItemView)) and (rows := view.model().rowCount(view.rootIndex())):
            editor.click_row(view, view.model().index(dice.randrange(rows), 0), dice.choice([12, 38, 70]))

    actions = {
        drag: 8,
        lambda: editor.keys(dice.choice(KEYS)): 6,
        lambda: editor.double_click(spot()): 1,
        lambda: editor.panel(dice.choice(list(window.docks.all))): 1,
        push: 2,
        slide: 1,
        choose: 1,
        click_row: 2,
    }
    for action in dice.choices(list(actions), list(actions.values()), k=steps):
        action()
        if dice.random() < 0.2:
            pause(0.001)
        while dialog := QApplication.activeModalWidget():
            dialog.close()
            editor.focus()


@pytest.mark.parametrize("seed", [1])
def test_whatever_is_done_the_world_equals_its_replay(editor, tmp_path, seed):
    use_at_random(editor, seed, 150)
    session = editor.session
    session.save(tmp_path / "random.scatter.json")
    assert session.history.done or session.history.undone
    assert Session.load(tmp_path / "random.scatter.json").digest() == session.digest()
