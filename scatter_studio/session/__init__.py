"""Sessions: events, undo, layers, the session file and the recovery journal."""

from scatter_studio.session import events
from scatter_studio.session.demo import demo_session, warm_up
from scatter_studio.session.file import FileChanged, SessionFile
from scatter_studio.session.journal import Journal, Recovery
from scatter_studio.session.live import Draft, Preview
from scatter_studio.session.opening import MissingHeightmap
from scatter_studio.session.regrowth import Regrowth
from scatter_studio.session.session import Session
from scatter_studio.session.setup import Layer
from scatter_studio.session.view import Watcher

__all__ = [
    "Draft",
    "FileChanged",
    "Journal",
    "Layer",
    "MissingHeightmap",
    "Preview",
    "Recovery",
    "Regrowth",
    "Session",
    "SessionFile",
    "Watcher",
    "demo_session",
    "events",
    "warm_up",
]
