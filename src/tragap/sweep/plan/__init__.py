"""Turns a config into tasks, and packs those into jobs. No pixel is read for it."""
