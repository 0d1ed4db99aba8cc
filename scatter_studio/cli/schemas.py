"""The JSON Schemas of the three kinds of file, generated from the models that validate them."""

import json
from importlib import import_module

from scatter_studio.errors import ScatterError, suggestion

_MODELS = {
    "preset": ("scatter", "Preset"),
    "catalog": ("props", "CatalogFile"),
    "session": ("session", "SessionFile"),
}


def schema_text(kind: str) -> str:
    if kind.lower() not in _MODELS:
        raise ScatterError(f'There is no schema "{kind}". {suggestion(kind, _MODELS)}')
    package, name = _MODELS[kind.lower()]
    schema = getattr(import_module(f"scatter_studio.{package}"), name).model_json_schema()
    head = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"Scatter Studio {kind.lower()}",
    }
    return json.dumps(head | schema | head, indent=2)
