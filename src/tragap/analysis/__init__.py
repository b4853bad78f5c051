"""What the tidy table of scores says: gaps, held-out settings, verdicts and the leaderboard."""
