"""The tools. They take plain pointer events, so they work without a window."""
