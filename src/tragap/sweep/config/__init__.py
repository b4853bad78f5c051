"""The config: read, checked in all that needs no look at the data, and filled in."""
