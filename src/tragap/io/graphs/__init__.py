"""Formats that hold detections and their links."""
