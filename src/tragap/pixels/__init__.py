"""The only code that scans pixels: frames become runs, and runs become tables."""
