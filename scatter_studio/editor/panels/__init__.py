"""The panels and bars. Each observes the document and calls it."""
