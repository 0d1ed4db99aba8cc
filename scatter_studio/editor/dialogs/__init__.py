"""The dialogs. None of them blocks: each opens over the window and calls back."""
