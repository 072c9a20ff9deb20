"""The gate between a coding agent and "done"."""
