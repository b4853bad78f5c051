"""What links objects over time: the stitcher, and outside trackers."""
