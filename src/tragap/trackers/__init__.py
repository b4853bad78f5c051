"""Runs outside programs: trackers and segmenters."""
