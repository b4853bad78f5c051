"""What the Snakefile sees, and the commands that its rules run."""
