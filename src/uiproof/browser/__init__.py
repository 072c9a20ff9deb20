"""Drives Chromium and gathers facts; it judges nothing."""
