"""A result beside its truth in napari. Nothing here imports napari until a window is opened."""
