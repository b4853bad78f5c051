"""Formats that hold frames of labels."""
