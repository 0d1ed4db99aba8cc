"""Presets, the brush, and the store of placed props."""

from scatter_studio.scatter.explain import Explanation, PickAccount
from scatter_studio.scatter.library import PresetLibrary
from scatter_studio.scatter.placements import CHUNK, Placements
from scatter_studio.scatter.presets import Pick, Preset
from scatter_studio.scatter.reasons import REASONS, Report

__all__ = [
    "CHUNK",
    "REASONS",
    "Explanation",
    "Pick",
    "PickAccount",
    "Placements",
    "Preset",
    "PresetLibrary",
    "Report",
]
