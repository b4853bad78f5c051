"""Errors grouped into incidents, and what the page needs to list and draw them."""
