"""A module for each format. `layouts.read` picks among them."""
