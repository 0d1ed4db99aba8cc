"""scatter."""
