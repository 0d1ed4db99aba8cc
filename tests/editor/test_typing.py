"""What is typed into a field counts without Enter, and its keys are no shortcuts."""

from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from scatter_studio import Session
from tests.editor.driver import LEFT, pause


def click_on(editor, widget):
    """Through the window, which is what moves the focus."""
    pause(0.01)
    QTest.mouseClick(
        editor.window.windowHandle(), LEFT, pos=widget.mapTo(editor.window, widget.rect().center())
    )
    editor.settle()


def type_over(editor, widget, text):
    click_on(editor, widget)
    pause(0.01)
    editor.keys("Ctrl+A", *text)


def test_a_button_acts_on_the_number_that_was_just_typed(editor):
    editor.click((0, 0))
    inspector = editor.panel("Inspector")
    type_over(editor, inspector.density.box, "0.5")
    click_on(editor, inspector.apply)
    assert editor.session.presets[editor.session.events[0].preset].density_per_m2 == 0.5

    editor.keys("3")
    type_over(editor, editor.option("Strength").box, "5")
    click_on(editor, editor.option("Fill the whole terrain"))
    assert editor.session.events[1].strength == 0.05


def test_saving_and_closing_take_in_the_number_that_was_just_typed(editor, tmp_path):
    path = tmp_path / "typed.scatter.json"
    editor.document.read(lambda session: session.save(path))
    layers = editor.panel("Layers")
    type_over(editor, layers.density.box, "40")
    editor.keys("Ctrl+S")
    assert Session.load(path).layers[0].density == 0.4

    type_over(editor, layers.density.box, "30")
    editor.window.close()
    assert "not saved" in editor.answer("Cancel")


def test_a_new_category_can_be_typed_for_a_model(editor):
    editor.window.resize(900, 700)
    editor.click((0, 0))
    panel, events = editor.panel("Models"), editor.session.events
    editor.click_row(panel.list, panel.models.index(0))
    model = panel.models.entries[0].id
    type_over(editor, panel.category, "he")
    editor.hover(QPoint(50, 50))
    editor.keys(*"ro", "Return")
    assert [entry.id for entry in editor.session.catalog.variants("hero")] == [model]
    assert editor.session.events == events

    type_over(editor, panel.category, "oops")
    editor.keys("Esc")
    assert not editor.session.catalog.has("oops")
    assert panel.category.currentText() == "hero"
