"""The user's files: which are pages, what may be served, and their bytes."""
