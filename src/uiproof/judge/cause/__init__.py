"""Finds the place in the source that a finding comes from, by experiment where the fault is one of layout."""
