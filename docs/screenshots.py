"""Takes the manual's screenshots, following the tutorial in the real window.

Run `python -m docs.screenshots` on a screen of at least 1600 x 1000.
"""

import os
from tempfile import TemporaryDirectory

from docs.generate import ROOT
from scatter_studio.editor.app import application, editor_window
from scatter_studio.render import Camera
from tests.editor.driver import SHIFT, Driver, pause, wait_until


def shoot(user, name, hovering=None):
    if hovering:
        user.hover(hovering)
    user.viewport.setFocus()
    pause(1)
    user.rest()
    user.window.grab().save(str(ROOT / "docs" / "images" / f"{name}.jpg"), quality=86)


def look(user, eye, target):
    user.viewport.navigator.camera = Camera(eye, target)
    user.viewport.redraw()


def demo_world(user):
    look(user, (-62, 52, 250), (-66, 26, 60))
    user.click((20, 110))
    shoot(user, "editor", hovering=(-88, 152))
    user.window.shelf.choose("alpine")
    user.panel("Inspector")
    user.keys("Home", "V")
    shoot(user, "editor-suitability", hovering=(60, 100))
    user.keys("V")


def tutorial(user):
    window = user.window
    user.keys("Ctrl+Z", "Ctrl+N")
    user.panel("Layers")
    look(user, (-120, 105, 250), (-105, 0, 85))
    window.shelf.choose("mixed-forest")
    user.type_into(user.option("Radius"), "35")
    user.drag((-215, -5), (-140, -15), (-60, 10), (-35, 70), (-50, 125))
    shoot(user, "tutorial-paint", hovering=(-110, 150))

    window.shelf.choose("wetland")
    user.keys("3", "V")
    user.click((-205, 95), (-200, 35), (-120, 18), (-72, 55), (-88, 120), (-150, 135))
    shoot(user, "tutorial-shore", hovering=(-185, 122))
    user.keys("Return", "V", "6")
    user.click((-160, 160), (-95, 140), (-55, 100), (-45, 40), (-25, -10))
    user.keys("Return")
    user.type_into(user.option("Width"), "14")
    shoot(user, "tutorial-road")

    window.shelf.choose("meadow")
    user.keys("Esc", "1")
    user.type_into(user.option("Radius"), "18")
    user.click((-90, 0), held=SHIFT)
    user.keys("3")
    user.click((-205, 115), (-80, 115), (-45, 150), (-70, 185), (-150, 180), (-195, 150))
    user.keys("Return", "7")
    user.type_into(user.option("Scale"), "1.5")
    user.click((-140, 140), (-92, 160))
    user.keys("8")
    user.click((-92, 160))
    user.panel("History")
    shoot(user, "tutorial-level")


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        os.environ["SCATTER_STUDIO_HOME"] = home
        application()
        with editor_window(None) as (window, warming):
            user = Driver(window)
            window.showNormal()
            window.resize(1500, 860)
            user.focus()
            wait_until(warming.done, 600)
            user.rest()
            user.keys("H")  # A software renderer's frame times would mislead.
            demo_world(user)
            tutorial(user)
            window.release()
