"""Trackings as graphs, and the stitchers that make the baseline's."""
