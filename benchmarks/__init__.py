"""Timings against rivals and across sizes. Run `scripts/benchmark`."""
