"""Judges a change: the page must be sound, and must have lost nothing."""
