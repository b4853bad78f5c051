"""The names by which a table of scores is read."""

KEYS = ["dataset", "segmentation", "tracker"]
SETTING = [*KEYS, "params"]
ROW = ["dataset", "movie", "segmentation", "tracker", "params"]

# A saved scores.csv comes with no table of movies, so this in a note is all that tells marker truth.
MARKERS = "the truth holds markers"
