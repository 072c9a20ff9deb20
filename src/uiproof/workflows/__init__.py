"""Loops that change files, each standing on the judge."""
