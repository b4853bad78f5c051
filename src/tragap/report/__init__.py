"""The page, its plots and pictures, and the summary on the terminal."""
