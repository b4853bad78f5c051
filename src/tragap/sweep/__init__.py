"""The workflow's logic: config, plan, jobs, and the merging and comparing of their rows."""
