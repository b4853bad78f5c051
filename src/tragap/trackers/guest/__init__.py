"""What runs in a tracker's own Python, which may be an older one without tragap.

These files import each other by bare name, so each bears one that no user's module would.
"""
