"""From tables to scores: graphs, their matching, the errors, and every measure."""
