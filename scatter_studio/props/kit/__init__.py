"""Builds the starter kit's models from `assets/recipes.json`. Run `python -m scatter_studio.props.kit`.

The editor never imports this package: it loads the finished files like anybody else's models.
"""
