"""Bakes the two coarser LODs of a model. They only index its own vertices, so normals never change."""
