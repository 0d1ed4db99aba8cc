"""Reads glTF 2.0, as text or binary, the way real packs write it."""

from scatter_studio.props.gltf.scene import read_gltf

__all__ = ["read_gltf"]
